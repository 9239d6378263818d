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

INLINE void softmax(float *row, Index count, float scale) {
    float share = 1 / exponentiate(row, count, largest_of(row, count), scale, row);
    for (Index at = 0; at < count; at += LANES) store(row + at, load(row + at) * share);
}
