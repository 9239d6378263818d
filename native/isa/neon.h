// Arm NEON, with or without dot products. Both multiply signed bytes by signed ones.
#include <arm_neon.h>

enum { LANES = 4 };
VECTOR_TYPES;

INLINE Floats fused(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }
INLINE Floats larger(Floats a, Floats b) { return vmaxq_f32(a, b); }
INLINE Floats smaller(Floats a, Floats b) { return vminq_f32(a, b); }
INLINE float largest(Floats v) { return vmaxvq_f32(v); }

INLINE void store_bytes(uint8_t *out, Ints v) {
    int8x8_t bytes = vqtbl1_s8((int8x16_t)v, (uint8x8_t){0, 4, 8, 12});
    memcpy(out, &bytes, LANES);
}

#ifdef __ARM_FEATURE_DOTPROD
enum { TILE_ROWS = 5, TILE_VECTORS = 4, BYTE_SHIFT = 128 };

INLINE Ints dot(Ints sums, Ints x, Ints w) { return vdotq_s32(sums, (int8x16_t)x, (int8x16_t)w); }
#else
// Each byte's products are added up in a 16-bit lane of its own. With x in [-62, 63], eight of them fit.
#define SHORT_RUNS
enum {
    TILE_ROWS = 4,
    TILE_VECTORS = 2,
    BYTE_SHIFT = 62,
    WEIGHT_SHIFT = 0,
    RUN_STEPS = 8,
    RUN_START_BYTES = 0
};

typedef struct {
    int16x8_t low, high;  // of the vector's first and last eight bytes
} Run;

INLINE Run dot(Run run, Ints x, Ints w) {
    return (Run){vmlal_s8(run.low, vget_low_s8((int8x16_t)x), vget_low_s8((int8x16_t)w)),
                 vmlal_high_s8(run.high, (int8x16_t)x, (int8x16_t)w)};
}

INLINE Run run_start(Ints sums, const uint8_t *block, int run) {
    return (void)sums, (void)block, (void)run, (Run){0};
}

INLINE Ints run_end(Ints sums, Run run) {
    return sums + vpaddq_s32(vpaddlq_s16(run.low), vpaddlq_s16(run.high));
}

INLINE void write_run_starts(uint8_t *block) { (void)block; }
#endif
