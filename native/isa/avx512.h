// AVX-512, with or without VNNI.
#include <immintrin.h>

enum { LANES = 16, TILE_ROWS = 8, TILE_VECTORS = 2, BYTE_SHIFT = 0 };
VECTOR_TYPES;

INLINE Floats fused(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
INLINE Floats larger(Floats a, Floats b) { return _mm512_max_ps(a, b); }
INLINE Floats smaller(Floats a, Floats b) { return _mm512_min_ps(a, b); }
INLINE float largest(Floats v) { return _mm512_reduce_max_ps(v); }
INLINE void store_bytes(uint8_t *out, Ints v) {
    _mm_storeu_si128((void *)out, _mm512_cvtepi32_epi8((__m512i)v));
}

#define HAS_LOAD_BYTES
INLINE Floats load_bytes(const int8_t *from) {
    return _mm512_cvtepi32_ps(_mm512_cvtepi8_epi32(_mm_loadu_si128((const void *)from)));
}

INLINE Ints dot(Ints sums, Ints x, Ints w) {
#ifdef __AVX512VNNI__
    return (Ints)_mm512_dpbusd_epi32((__m512i)sums, (__m512i)x, (__m512i)w);
#else
    return sums + (Ints)_mm512_madd_epi16(_mm512_maddubs_epi16((__m512i)x, (__m512i)w), _mm512_set1_epi16(1));
#endif
}
