// Arm NEON with dot products, which multiply signed bytes by signed ones.
#include <arm_neon.h>

enum { LANES = 4, TILE_ROWS = 5, TILE_VECTORS = 4, BYTE_SHIFT = 128 };
VECTOR_TYPES;

INLINE Floats fused(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }
INLINE Floats larger(Floats a, Floats b) { return vmaxq_f32(a, b); }
INLINE Floats smaller(Floats a, Floats b) { return vminq_f32(a, b); }
INLINE float largest(Floats v) { return vmaxvq_f32(v); }
INLINE Ints dot(Ints sums, Ints x, Ints w) { return vdotq_s32(sums, (int8x16_t)x, (int8x16_t)w); }

INLINE void narrow(uint8_t *out, Ints v) {
    int8x8_t bytes = vqtbl1_s8((int8x16_t)v, (uint8x8_t){0, 4, 8, 12});
    memcpy(out, &bytes, LANES);
}
