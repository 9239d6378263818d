// Attention in a stack that sees all of a sequence's positions at once, in float32.
#include "softmax.h"

typedef float Four __attribute__((vector_size(16)));

// Four numbers of each of four rows become four columns of a page.
INLINE void transpose_four(const float *const rows[4], Index k, float *out) {
    Four a, b, c, d;
    memcpy(&a, rows[0] + k, sizeof a);
    memcpy(&b, rows[1] + k, sizeof b);
    memcpy(&c, rows[2] + k, sizeof c);
    memcpy(&d, rows[3] + k, sizeof d);
    Four ab = {a[0], b[0], a[1], b[1]}, cd = {c[0], d[0], c[1], d[1]};
    Four ab_late = {a[2], b[2], a[3], b[3]}, cd_late = {c[2], d[2], c[3], d[3]};
    memcpy(out, &(Four){ab[0], ab[1], cd[0], cd[1]}, sizeof a);
    memcpy(out + PAGE, &(Four){ab[2], ab[3], cd[2], cd[3]}, sizeof a);
    memcpy(out + 2 * PAGE, &(Four){ab_late[0], ab_late[1], cd_late[0], cd_late[1]}, sizeof a);
    memcpy(out + 3 * PAGE, &(Four){ab_late[2], ab_late[3], cd_late[2], cd_late[3]}, sizeof a);
}

// Keys are stored transposed, so that one vector holds the scores of several. The last key fills up its
// vector.
void write_pages(const Stack *stack, View keys_values, Index rows, Pages pages) {
    Index stride = padded(inner_width(stack));
    for (Index row = 0; row < rows; row++) {
        const float *value = keys_values.at + row * keys_values.stride + stride;
        float *to = pages.first + row / PAGE * pages.step + row % PAGE * stride;
        for (Index k = 0; k < stride; k += LANES) store(to + k, load(value + k));
    }
    for (Index row = 0; row < rounded_up(rows, LANES); row += 4) {
        const float *four[4];
        for (int at = 0; at < 4; at++)
            four[at] = keys_values.at + least(row + at, rows - 1) * keys_values.stride;
        float *keys = pages.first + row / PAGE * pages.step + PAGE * stride + row % PAGE;
        for (Index k = 0; k < stride; k += 4) transpose_four(four, k, keys + k * PAGE);
    }
}

// A key of the prompt costs nothing.
static void charge_distances(float penalty, Index prompt, float centre, float *row, Index keys) {
    for (Index at = 0; at < keys; at += LANES) {
        Floats place = places(at - prompt), distance = larger(place - centre, centre - place);
        store(row + at, load(row + at) - pick(place < 0, all(0), distance * penalty));
    }
}

void attend(const Stack *stack, const Attention *attention) {
    Index inner = inner_width(stack), stride = padded(inner), size = stack->head_size;
    Index rows = attention->rows, keys = attention->keys, span = padded(keys), prompt = stack->prompt_rows;
    Index out_stride = attended_stride(stack);
    Pages pages = attention->pages;
    float scale = 1 / sqrtf((float)size), *weights = attention->weights;
    View nothing = {NULL, 0};
    // In this order, what a head writes past its end is replaced by the next.
    for (Index head = 0; head < stack->heads; head++) {
        View queries = {attention->queries.at + head * size, attention->queries.stride};
        for (Index first = 0; first < keys; first += PAGE) {
            View page_keys = {pages.first + first / PAGE * pages.step + PAGE * (stride + head * size), PAGE};
            multiply(queries, page_keys, nothing, rows, size, least(PAGE, keys - first), weights + first,
                     span);
        }
        for (Index row = 0; row < rows; row++) {
            float *scores = weights + row * span;
            if (attention->is_own && stack->distances) add_distances(stack, head, row, scores, keys);
            if (attention->penalties)
                charge_distances(attention->penalties[head], prompt, centre_of(row, keys - prompt, rows),
                                 scores, keys);
        }
        softmax(weights, rows, span, keys, scale);
        float *out = attention->out + head * size;
        for (Index first = 0; first < keys; first += PAGE) {
            View values = {pages.first + first / PAGE * pages.step + head * size, stride};
            View so_far = first ? (View){out, out_stride} : nothing;
            multiply((View){weights + first, span}, values, so_far, rows, least(PAGE, keys - first), size,
                     out, out_stride);
        }
    }
    for (Index row = 0; row < rows; row++)
        for (Index k = inner; k < stride; k++) attention->out[row * out_stride + k] = 0;
}
