// Attention in a decoder that adds a few positions at a time.
//
// Each step reads every sequence's whole cache, and a batch's caches outgrow the processor's. So keys and
// values are cut to the upper 16 bits of their floats, and a word holds two: of neighbouring channels in a
// key, and of neighbouring positions in the values. Those are the two that a sum takes one after the other.
#include "softmax.h"

typedef uint32_t Words __attribute__((vector_size(4 * LANES)));
enum { TILE_HEIGHT = PARTS < 4 ? 8 / PARTS : 2, PAGE_PAIRS = PAGE / 2 };
static const uint32_t UPPER = 0xffff0000u, HALF = 0x8000u;

INLINE Words rounded(const float *from) { return ((Words)load(from) + HALF) & UPPER; }

void write_causal_pages(const Stack *stack, View keys_values, Index rows, Index past, Pages pages) {
    Index stride = padded(inner_width(stack));
    for (Index row = 0; row < rows; row++) {
        const float *key = keys_values.at + row * keys_values.stride;
        Index place = (past + row) % PAGE;
        float *page = pages.first + (past + row) / PAGE * pages.step;
        float *values = page + place / 2 * stride, *keys = page + PAGE_PAIRS * stride;
        for (Index k = 0; k < stride; k += LANES) {
            Words value = rounded(key + stride + k);
            store(values + k, (Floats)(place % 2 ? value | ((Words)load(values + k) & ~UPPER) : value >> 16));
        }
        if (!place) memset(keys, 0, (size_t)(PAGE_PAIRS * stride) * sizeof(float));
        for (Index block = 0; block < stride; block += PADDING) {
            uint32_t bits[PADDING];
            uint16_t halves[PADDING];
            memcpy(bits, key + block, sizeof bits);
            for (int k = 0; k < PADDING; k++) halves[k] = (uint16_t)((bits[k] + HALF) >> 16);
            UNROLLED for (int k = 0; k < PADDING; k += 2) {
                memcpy(keys + (block + k) / 2 * PAGE + place, halves + k, sizeof(float));
            }
        }
    }
}

// Rows of floats, each times GROUP columns of words. The rows are one head's queries, which share the words,
// or the heads of one query: that has too few sums to keep the processor busy.
typedef struct {
    View factors;
    const float *words;  // the first row's, in the first page
    Index row_step, pair_step, page_step, pairs;
    float *out;
    Index out_step;
    uintptr_t ahead;  // from each word to one that is needed soon
} Products;

INLINE void multiply_tile(const Products *products, Index first, const int rows, const int share) {
    Sum sums[TILE_HEIGHT] = {0};
    Index factor_step = products->factors.stride, row_step = share ? 0 : products->row_step;
    const float *factors = products->factors.at + first * factor_step;
    for (Index done = 0; done < products->pairs; done += PAGE_PAIRS) {
        const float *words = products->words + first * row_step + done / PAGE_PAIRS * products->page_step;
        for (Index left = least(PAGE_PAIRS, products->pairs - done); left--; factors += 2) {
            UNROLLED for (int row = 0; row < rows; row++) {
                const float *own = words + row * row_step;
                if (!share || !row)
                    __builtin_prefetch((const void *)((uintptr_t)own + products->ahead), 0, 2);
                Floats early = all(factors[row * factor_step]), late = all(factors[row * factor_step + 1]);
                UNROLLED for (int part = 0; part < PARTS; part++) {
                    Words both = (Words)load(own + part * LANES);
                    Floats sum = fused(early, (Floats)(both << 16), sums[row].parts[part]);
                    sums[row].parts[part] = fused(late, (Floats)(both & UPPER), sum);
                }
            }
            words += products->pair_step;
        }
    }
    UNROLLED for (int row = 0; row < rows; row++) {
        UNROLLED for (int part = 0; part < PARTS; part++) {
            store(products->out + (first + row) * products->out_step + part * LANES, sums[row].parts[part]);
        }
    }
}

INLINE void multiply_tiles(const Products *products, Index rows, const int share) {
    Index first = 0;
    for (; first + TILE_HEIGHT <= rows; first += TILE_HEIGHT)
        multiply_tile(products, first, TILE_HEIGHT, share);
    for (; first + 2 <= rows; first += 2) multiply_tile(products, first, 2, share);
    if (first < rows) multiply_tile(products, first, 1, share);
}

static __attribute__((noinline)) void multiply_words(const Products *products, Index rows) {
    if (products->row_step)
        multiply_tiles(products, rows, 0);
    else
        multiply_tiles(products, rows, 1);
}

// From the scores of one head's queries, or of one query's heads, to their weights.
static void weigh(const Stack *stack, const Attention *attention, Index head, Index rows) {
    Index keys = attention->keys, span = padded(keys);
    int is_one_query = attention->rows == 1, sees_all = is_one_query || !attention->is_own;
    float scale = 1 / sqrtf((float)stack->head_size), *weights = attention->weights;
    for (Index row = 0; attention->is_own && stack->distances && row < rows; row++)
        add_distances(stack, is_one_query ? row : head, is_one_query ? keys - 1 : keys - rows + row,
                      weights + row * span, keys);
    if (sees_all) softmax(weights, rows, span, keys, scale);
    for (Index row = 0; row < rows; row++, weights += span) {
        Index seen = sees_all ? keys : keys - rows + row + 1;
        if (!sees_all) softmax(weights, 1, span, seen, scale);
        for (Index later = seen; later < keys + keys % 2; later++) weights[later] = 0;
    }
}

void attend_causally(const Stack *stack, const Attention *attention) {
    Index inner = inner_width(stack), stride = padded(inner), size = stack->head_size;
    Index keys = attention->keys, span = padded(keys), out_stride = attended_stride(stack);
    int is_one_query = attention->rows == 1;
    Index rows = is_one_query ? stack->heads : attention->rows, turns = is_one_query ? 1 : stack->heads;
    Pages pages = attention->pages;
    // Reading the keys fetches the values, and reading those fetches the next sequence's keys.
    uintptr_t half_page = (uintptr_t)(PAGE_PAIRS * stride) * sizeof(float);
    Products scores = {.factors.stride = is_one_query ? size : attention->queries.stride,
                       .row_step = is_one_query ? size / 2 * PAGE : 0,
                       .pair_step = PAGE,
                       .page_step = PAGE_PAIRS * PAGE,
                       .pairs = size / 2,
                       .out_step = span,
                       .ahead = -half_page};
    Products mixed = {.factors = {attention->weights, span},
                      .row_step = is_one_query ? size : 0,
                      .pair_step = stride,
                      .page_step = pages.step,
                      .pairs = (keys + 1) / 2,
                      .out_step = is_one_query ? size : out_stride,
                      .ahead = attention->next - (uintptr_t)pages.first + half_page};
    for (Index head = 0; head < turns; head++) {
        scores.factors.at = attention->queries.at + head * size;
        for (Index first = 0; first < keys; first += PAGE) {
            scores.words =
                pages.first + first / PAGE * pages.step + PAGE_PAIRS * stride + head * size / 2 * PAGE;
            scores.out = attention->weights + first;
            multiply_words(&scores, rows);
        }
        weigh(stack, attention, head, rows);
        // In this order, what a head writes past its end is replaced by the next.
        for (Index k = rounded_up(size, GROUP) - GROUP; k >= 0; k -= GROUP) {
            mixed.words = pages.first + head * size + k;
            mixed.out = attention->out + head * size + k;
            multiply_words(&mixed, rows);
        }
    }
    for (Index row = 0; row < attention->rows; row++)
        for (Index k = inner; k < stride; k++) attention->out[row * out_stride + k] = 0;
}
