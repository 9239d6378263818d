// Plain C with GCC's and Clang's portable vector types, for any little-endian processor.
enum { LANES = 4, TILE_ROWS = 4, TILE_VECTORS = 2, BYTE_SHIFT = 0 };
VECTOR_TYPES;

#include "fused_in_doubles.h"

INLINE Floats larger(Floats a, Floats b) { return (Floats)(((a > b) & (Ints)a) | (~(a > b) & (Ints)b)); }
INLINE Floats smaller(Floats a, Floats b) { return -larger(-a, -b); }

INLINE float largest(Floats v) {
    v = larger(v, (Floats){v[2], v[3], v[0], v[1]});
    return v[0] > v[1] ? v[0] : v[1];
}

INLINE void store_bytes(uint8_t *out, Ints v) {
    for (int lane = 0; lane < LANES; lane++) out[lane] = (uint8_t)v[lane];
}

INLINE Ints dot(Ints sums, Ints x, Ints w) {
    typedef int16_t Shorts __attribute__((vector_size(4 * LANES)));
    typedef uint16_t UnsignedShorts __attribute__((vector_size(4 * LANES)));
    typedef uint32_t UnsignedInts __attribute__((vector_size(4 * LANES)));
    Shorts even = ((Shorts)x & 255) * ((Shorts)((UnsignedShorts)w << 8) >> 8);
    Ints pairs = (Ints)(even + (Shorts)((UnsignedShorts)x >> 8) * ((Shorts)w >> 8));
    return sums + (pairs >> 16) + ((Ints)((UnsignedInts)pairs << 16) >> 16);
}
