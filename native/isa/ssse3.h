// SSSE3, for x86 processors from before AVX2.
#include <immintrin.h>

enum { LANES = 4, TILE_VECTORS = 2 };
VECTOR_TYPES;

#include "fused_in_doubles.h"

INLINE Floats larger(Floats a, Floats b) { return _mm_max_ps(a, b); }
INLINE Floats smaller(Floats a, Floats b) { return _mm_min_ps(a, b); }

INLINE float largest(Floats v) {
    __m128 two = _mm_max_ps(v, _mm_movehl_ps(v, v));
    return _mm_cvtss_f32(_mm_max_ss(two, _mm_movehdup_ps(two)));
}

INLINE void store_bytes(uint8_t *out, Ints v) {
    int32_t bytes = _mm_cvtsi128_si32(_mm_shuffle_epi8((__m128i)v, _mm_set1_epi32(0x0c080400)));
    memcpy(out, &bytes, LANES);
}

INLINE Ints add_pairs(Ints run, Ints u, Ints s) {
    return (Ints)_mm_add_epi16((__m128i)run, _mm_maddubs_epi16((__m128i)u, (__m128i)s));
}

INLINE Ints widened(Ints run) { return (Ints)_mm_madd_epi16((__m128i)run, _mm_set1_epi16(1)); }

#include "short_runs.h"
