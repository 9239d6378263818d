// The int8 product on x86 without VNNI, for vectors of either width. The including header gives:
//
//   add_pairs(run, u, s)   adds to each 16-bit lane the products of its two unsigned and two signed bytes
//   widened(run)           the sum of each two 16-bit lanes, in 32 bits
//
// Widening costs as much as multiplying, so a run of steps is added up in 16 bits first. With x in [-62, 63]
// its eight products fit. The weights are shifted to be the unsigned side, and a run starts from minus that
// shift's effect: its sum may wrap on the way, and ends exact.
#define SHORT_RUNS
enum { TILE_ROWS = 4, BYTE_SHIFT = 62, WEIGHT_SHIFT = 64, RUN_STEPS = 4, RUN_START_BYTES = 8 };
typedef Ints Run;

INLINE Run dot(Run run, Ints x, Ints w) {
    Run sum = add_pairs(run, w, x);
    __asm__("" : "+x"(sum));  // or GCC reorders the additions, and runs out of registers
    return sum;
}

INLINE Run run_start(Ints sums, const uint8_t *block, int run) {
    int32_t start;
    memcpy(&start, block + PADDING + 4 * run, sizeof start);
    return (void)sums, (Ints){0} + start;
}

INLINE Ints run_end(Ints sums, Run run) { return sums + widened(run); }

// A block has two runs, whose starts follow its bytes.
INLINE void write_run_starts(uint8_t *block) {
    __m128i shift = _mm_set1_epi8(WEIGHT_SHIFT);
    __m128i low = _mm_maddubs_epi16(shift, _mm_loadu_si128((void *)block));
    __m128i high = _mm_maddubs_epi16(shift, _mm_loadu_si128((void *)(block + 16)));
    __m128i halves = _mm_add_epi16(_mm_unpacklo_epi32(low, high), _mm_unpackhi_epi32(low, high));
    __m128i runs = _mm_add_epi16(halves, _mm_unpackhi_epi64(halves, halves));
    _mm_storel_epi64((void *)(block + PADDING), _mm_sub_epi16(_mm_setzero_si128(), runs));
}
