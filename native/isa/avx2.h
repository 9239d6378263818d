// AVX2, with or without VNNI.
#include <immintrin.h>

enum { LANES = 8, TILE_VECTORS = 2 };
VECTOR_TYPES;

#define HAS_LOAD_BYTES
INLINE Floats load_bytes(const int8_t *from) {
    return _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_loadl_epi64((const void *)from)));
}

INLINE Floats fused(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
INLINE Floats larger(Floats a, Floats b) { return _mm256_max_ps(a, b); }
INLINE Floats smaller(Floats a, Floats b) { return _mm256_min_ps(a, b); }

INLINE float largest(Floats v) {
    __m128 four = _mm_max_ps(_mm256_castps256_ps128(v), _mm256_extractf128_ps(v, 1));
    __m128 two = _mm_max_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_max_ss(two, _mm_movehdup_ps(two)));
}

INLINE void store_bytes(uint8_t *out, Ints v) {
    __m256i halves = _mm256_shuffle_epi8((__m256i)v, _mm256_set1_epi32(0x0c080400));
    __m128i both = _mm_unpacklo_epi32(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1));
    _mm_storel_epi64((void *)out, both);
}

#ifdef __AVXVNNI__
enum { TILE_ROWS = 6, BYTE_SHIFT = 0 };

INLINE Ints dot(Ints sums, Ints x, Ints w) {
    return (Ints)_mm256_dpbusd_avx_epi32((__m256i)sums, (__m256i)x, (__m256i)w);
}
#else
INLINE Ints add_pairs(Ints run, Ints u, Ints s) {
    return (Ints)_mm256_add_epi16((__m256i)run, _mm256_maddubs_epi16((__m256i)u, (__m256i)s));
}

INLINE Ints widened(Ints run) { return (Ints)_mm256_madd_epi16((__m256i)run, _mm256_set1_epi16(1)); }

#include "short_runs.h"
#endif
