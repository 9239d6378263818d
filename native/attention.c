// Attention within one sequence, in float32.
#include "softmax.h"

// Keys are stored transposed, so that one vector holds the scores of several.
void write_pages(View keys_values, Index rows, Index width, Index past, Pages pages) {
    Index stride = padded(width);
    for (Index row = 0; row < rows; row++) {
        const float *key = keys_values.at + row * keys_values.stride;
        Index place = (past + row) % PAGE;
        float *values = pages.first + (past + row) / PAGE * pages.step, *keys = values + PAGE * stride;
        if (!place) memset(keys, 0, (size_t)(PAGE * width) * sizeof(float));
        for (Index k = 0; k < stride; k += LANES) store(values + place * stride + k, load(key + stride + k));
        for (Index block = 0; block < stride; block += PAGE) {
            UNROLLED for (Index k = 0; k < PAGE; k++) keys[(block + k) * PAGE + place] = key[block + k];
        }
    }
}

// If `causal`, the queries are the last of the keys' positions. `weights` has padded(keys) for each.
void attend(const Stack *stack, View queries, Index rows, Pages pages, Index keys, int causal, float *weights,
            float *out) {
    Index width = stack->width, stride = padded(width), size = width / stack->heads, span = padded(keys);
    Index out_stride = attended_stride(width);
    float scale = 1 / sqrtf((float)size);
    View nothing = {NULL, 0};
    // In this order, what a head writes past its end is replaced by the next.
    for (Index head = 0; head < width; head += size) {
        View own = {queries.at + head, queries.stride};
        for (Index first = 0; first < keys; first += PAGE) {
            View page_keys = {pages.first + first / PAGE * pages.step + PAGE * (stride + head), PAGE};
            multiply(own, page_keys, nothing, rows, size, least(PAGE, keys - first), weights + first, span);
        }
        for (Index row = 0; row < rows; row++) {
            Index seen = causal ? keys - rows + row + 1 : keys;
            softmax(weights + row * span, seen, scale);
            for (Index later = seen; later < keys; later++) weights[row * span + later] = 0;
        }
        for (Index first = 0; first < keys; first += PAGE) {
            View values = {pages.first + first / PAGE * pages.step + head, stride};
            View so_far = first ? (View){out + head, out_stride} : nothing;
            multiply((View){weights + first, span}, values, so_far, rows, least(PAGE, keys - first), size,
                     out + head, out_stride);
        }
    }
    for (Index row = 0; row < rows; row++)
        for (Index k = width; k < stride; k++) out[row * out_stride + k] = 0;
}
