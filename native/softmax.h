// The softmax over a row's first `count` numbers. The row has room up to a multiple of GROUP.
#pragma once

#include "kernels.h"

INLINE Floats load_below(const float *row, Index at, Index count, float otherwise) {
    return pick(places(at) < (float)count, load(row + at), all(otherwise));
}

INLINE float largest_of(const float *row, Index count) {
    Floats top = all(-INFINITY);
    for (Index at = 0; at < count; at += LANES) top = larger(top, load_below(row, at, count, -INFINITY));
    return largest(top);
}

// The sum of exp(scale (x - top)). `out`, if given, gets its terms.
INLINE float exponentiate(const float *row, Index count, float top, float scale, float *out) {
    Sum sum = {0};
    for (Index group = 0; group < count; group += GROUP) {
        UNROLLED for (int part = 0; part < PARTS; part++) {
            Index at = group + part * LANES;
            Floats term = exponential((load_below(row, at, count, -INFINITY) - top) * scale);
            sum.parts[part] += term;
            if (out) store(out + at, term);
        }
    }
    return total(sum);
}

// Adds what each key's distance from the query at `position` is worth to one head.
INLINE void add_distances(const Stack *stack, Index head, Index position, float *row, Index count) {
    const float *scores = stack->distances + head * DISTANCES + MAX_POSITIONS - position;
    for (Index at = 0; at < count; at += LANES) store(row + at, load(row + at) + load(scores + at));
}

// Of several rows, `span` apart. A loop for each stage lets the processor overlap the rows' slow steps.
INLINE void softmax(float *x, Index rows, Index span, Index count, float scale) {
    enum { ROWS = 8 };
    for (Index first = 0; first < rows; first += ROWS, x += ROWS * span) {
        Index height = least(ROWS, rows - first);
        float tops[ROWS], shares[ROWS];
        for (Index row = 0; row < height; row++) tops[row] = largest_of(x + row * span, count);
        for (Index row = 0; row < height; row++)
            shares[row] = 1 / exponentiate(x + row * span, count, tops[row], scale, x + row * span);
        for (Index row = 0; row < height; row++)
            for (float *at = x + row * span, *end = at + count; at < end; at += LANES)
                store(at, load(at) * shares[row]);
    }
}
