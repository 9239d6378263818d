// AVX2, with or without VNNI.
#include <immintrin.h>

enum { LANES = 8, TILE_VECTORS = 2 };
VECTOR_TYPES;

INLINE Floats fused(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
INLINE Floats larger(Floats a, Floats b) { return _mm256_max_ps(a, b); }
INLINE Floats smaller(Floats a, Floats b) { return _mm256_min_ps(a, b); }

INLINE float largest(Floats v) {
    __m128 four = _mm_max_ps(_mm256_castps256_ps128(v), _mm256_extractf128_ps(v, 1));
    __m128 two = _mm_max_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_max_ss(two, _mm_movehdup_ps(two)));
}

INLINE void narrow(uint8_t *out, Ints v) {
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
// Widening to 32 bits costs as much as multiplying, so a run of steps is added up in 16 bits first. With x in
// [-62, 63] its eight products fit. The weights are shifted to be the unsigned side, and a run starts from
// minus that shift's effect: its sum may wrap on the way, and ends exact.
#define SHORT_RUNS
enum { TILE_ROWS = 4, BYTE_SHIFT = 62, WEIGHT_SHIFT = 64, RUN_STEPS = 4 };

INLINE Ints dot(Ints run, Ints x, Ints w) {
    __m256i sum = _mm256_add_epi16((__m256i)run, _mm256_maddubs_epi16((__m256i)w, (__m256i)x));
    __asm__("" : "+x"(sum));  // or GCC reorders the additions, and runs out of registers
    return (Ints)sum;
}

INLINE Ints run_start(Ints sums, const uint8_t *block, int run) {
    int32_t start;
    memcpy(&start, block + PADDING + 4 * run, sizeof start);
    return (void)sums, (Ints){0} + start;
}

INLINE Ints run_end(Ints sums, Ints run) {
    return sums + (Ints)_mm256_madd_epi16((__m256i)run, _mm256_set1_epi16(1));
}

// A block has two runs, whose starts follow its bytes.
INLINE void write_run_starts(uint8_t *block) {
    __m256i steps = _mm256_maddubs_epi16(_mm256_set1_epi8(WEIGHT_SHIFT), _mm256_loadu_si256((void *)block));
    __m128i low = _mm256_castsi256_si128(steps), high = _mm256_extracti128_si256(steps, 1);
    __m128i halves = _mm_add_epi16(_mm_unpacklo_epi32(low, high), _mm_unpackhi_epi32(low, high));
    __m128i runs = _mm_add_epi16(halves, _mm_unpackhi_epi64(halves, halves));
    _mm_storel_epi64((void *)(block + PADDING), _mm_sub_epi16(_mm_setzero_si128(), runs));
}
#endif
