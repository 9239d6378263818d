// Vector operations. An instruction set's header gives the few that C's operators do not:
//
//   fused(a, b, c)      a b + c, rounded once
//   larger, smaller     lane by lane; largest(v), across the lanes
//   dot(sums, x, w)     adds to each lane the products of its four bytes: of x, and the signed ones of w
//   store_bytes(out, v) stores each lane's lowest byte
//
// and LANES, the tile of a product that fits its registers, and BYTE_SHIFT, which is taken off x's bytes.
// That must be even, so that ties round alike.
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))
#ifdef __clang__
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif
#define VECTOR_TYPES                                              \
    typedef float Floats __attribute__((vector_size(4 * LANES))); \
    typedef int32_t Ints __attribute__((vector_size(4 * LANES)))

// The build names the header, so that a compiler's own defaults cannot choose another.
#include ISA_HEADER

// Without an instruction for dot products, a header adds up a run of RUN_STEPS calls of `dot` in 16 bits, and
// then widens that. Elsewhere a run is one step, and `dot` goes straight on from the sums.
#ifndef SHORT_RUNS
enum { WEIGHT_SHIFT = 0, RUN_STEPS = 1, RUN_START_BYTES = 0 };
typedef Ints Run;
INLINE Run run_start(Ints sums, const uint8_t *block, int run) { return (void)block, (void)run, sums; }
INLINE Ints run_end(Ints sums, Run run) { return (void)sums, run; }
INLINE void write_run_starts(uint8_t *block) { (void)block; }
#endif

// LANES signed bytes as floats. Compilers do it in several steps, where a header may know of one.
#ifndef HAS_LOAD_BYTES
INLINE Floats load_bytes(const int8_t *from) {
    Floats v = {0};
    UNROLLED for (int lane = 0; lane < LANES; lane++) v[lane] = from[lane];
    return v;
}
#endif

// Adding 1.5 * 2^23 rounds a small float to a whole number, which its lowest bits then hold.
#define ROUNDER 12582912.0f

INLINE Floats load(const void *from) {
    Floats v;
    memcpy(&v, from, sizeof v);
    return v;
}

INLINE void store(void *to, Floats v) { memcpy(to, &v, sizeof v); }
INLINE Floats all(float x) { return x - (Floats){0}; }
INLINE Floats to_floats(Ints v) { return __builtin_convertvector(v, Floats); }
INLINE Floats pick(Ints mask, Floats yes, Floats no) {
    return (Floats)((mask & (Ints)yes) | (~mask & (Ints)no));
}

// The numbers of the lanes of a row's vector that starts at `first`.
INLINE Floats places(ptrdiff_t first) {
    static const float counting[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load(counting) + (float)first;
}

// For x <= 0, to 2e-7. It stops at e^-40, because products of smaller numbers are slow.
INLINE Floats exponential(Floats x) {
    x = larger(x, all(-40));
    Floats shifted = fused(x, all(1.44269504f), all(ROUNDER));
    Floats r = fused(shifted - ROUNDER, all(-0.693147181f), x);
    Floats y = fused(r, all(0.00829031f), all(0.0418979f));
    y = fused(fused(y, r, all(0.166676f)), r, all(0.499991f));
    y = fused(fused(y, r, all(1)), r, all(1));
    return y * (Floats)((((Ints)shifted + 127) & 255) << 23);
}

// Sums are taken in GROUP lanes and one order, so that every instruction set rounds them alike.
enum { GROUP = 16, PARTS = GROUP / LANES };

typedef struct {
    Floats parts[PARTS];
} Sum;

INLINE float total(Sum sum) {
    typedef float Four __attribute__((vector_size(16)));
    union {
        Sum sum;
        Four fours[4];
    } split = {sum};
    Four v = (split.fours[0] + split.fours[2]) + (split.fours[1] + split.fours[3]);
    return (v[0] + v[2]) + (v[1] + v[3]);
}
