// Attention in a decoder that adds a few positions at a time.
//
// Each step reads every sequence's whole cache, and a batch's caches outgrow the processor's. So keys and
// values are cut to the upper 16 bits of their floats, and a word holds two: of neighbouring channels in a
// key, and of neighbouring positions in the values. Those are the two that a sum takes one after the other.
#include "softmax.h"

typedef uint32_t Words __attribute__((vector_size(4 * LANES)));
enum { HEADS_AT_ONCE = PARTS < 4 ? 8 / PARTS : 2, PAGE_PAIRS = PAGE / 2 };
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

// For each head, a row of floats times GROUP columns of words. One query has too few sums to keep the
// processor busy, so several heads go side by side.
typedef struct {
    View factors;        // a row for each head
    const float *words;  // the first head's, in the first page
    Index head_step, pair_step, page_step, pairs;
    float *out;
    Index out_step;
} Products;

INLINE void multiply_heads(const Products *products, Index first, const int heads) {
    Sum sums[HEADS_AT_ONCE] = {0};
    Index factor_step = products->factors.stride, head_step = products->head_step;
    const float *factors = products->factors.at + first * factor_step;
    for (Index done = 0; done < products->pairs; done += PAGE_PAIRS) {
        const float *words = products->words + first * head_step + done / PAGE_PAIRS * products->page_step;
        for (Index left = least(PAGE_PAIRS, products->pairs - done); left--; factors += 2) {
            UNROLLED for (int head = 0; head < heads; head++) {
                Floats early = all(factors[head * factor_step]), late = all(factors[head * factor_step + 1]);
                UNROLLED for (int part = 0; part < PARTS; part++) {
                    Words both = (Words)load(words + head * head_step + part * LANES);
                    Floats sum = fused(early, (Floats)(both << 16), sums[head].parts[part]);
                    sums[head].parts[part] = fused(late, (Floats)(both & UPPER), sum);
                }
            }
            words += products->pair_step;
        }
    }
    UNROLLED for (int head = 0; head < heads; head++) {
        UNROLLED for (int part = 0; part < PARTS; part++) {
            store(products->out + (first + head) * products->out_step + part * LANES, sums[head].parts[part]);
        }
    }
}

static __attribute__((noinline)) void multiply_all_heads(const Products *products, Index heads) {
    Index first = 0;
    for (; first + HEADS_AT_ONCE <= heads; first += HEADS_AT_ONCE)
        multiply_heads(products, first, HEADS_AT_ONCE);
    for (; first + 2 <= heads; first += 2) multiply_heads(products, first, 2);
    if (first < heads) multiply_heads(products, first, 1);
}

static void attend_once(const Stack *stack, const Attention *attention, const float *query, Index keys,
                        float *out) {
    Index inner = inner_width(stack), stride = padded(inner), size = stack->head_size, span = padded(keys);
    Pages pages = attention->pages;
    float *weights = attention->weights;
    for (Index first = 0; first < keys; first += PAGE) {
        const float *page_keys = pages.first + first / PAGE * pages.step + PAGE_PAIRS * stride;
        Products scores = {{query, size},     page_keys, size / 2 * PAGE, PAGE,
                           PAGE_PAIRS * PAGE, size / 2,  weights + first, span};
        multiply_all_heads(&scores, stack->heads);
    }
    for (Index head = 0; attention->is_own && stack->distances && head < stack->heads; head++)
        add_distances(stack, head, keys - 1, weights + head * span, keys);
    softmax(weights, stack->heads, span, keys, 1 / sqrtf((float)size));
    for (Index head = 0; keys % 2 && head < stack->heads; head++) weights[head * span + keys] = 0;
    // In this order, what a head writes past its end is replaced by the next.
    for (Index k = rounded_up(size, GROUP) - GROUP; k >= 0; k -= GROUP) {
        Products mixed = {{weights, span}, pages.first + k, size,    stride,
                          pages.step,      (keys + 1) / 2,  out + k, size};
        multiply_all_heads(&mixed, stack->heads);
    }
    for (Index k = inner; k < stride; k++) out[k] = 0;
}

void attend_causally(const Stack *stack, const Attention *attention) {
    for (Index row = 0; row < attention->rows; row++) {
        Index seen = attention->is_own ? attention->keys - attention->rows + row + 1 : attention->keys;
        attend_once(stack, attention, attention->queries.at + row * attention->queries.stride, seen,
                    attention->out + row * attended_stride(stack));
    }
}
