// What acts on each number by itself. A ReLU is part of its product.
#include "kernels.h"

INLINE Floats logistic(Floats x) {
    Floats small = exponential(smaller(x, -x));
    return pick(x < 0, small, all(1)) / (1 + small);
}

// The usual form with tanh, which is within 0.0005 of that with the error function.
INLINE Floats gelu(Floats x) { return x * logistic(x * fused(x * x, all(0.0713548163f), all(1.59576912f))); }

void activate(Index activation, float *x, Index rows, Index columns) {
    float *end = x + rows * columns;
    if (activation == ACTIVATION_SWISH)
        for (; x < end; x += LANES) store(x, load(x) * logistic(load(x)));
    else if (activation == ACTIVATION_GELU)
        for (; x < end; x += LANES) store(x, gelu(load(x)));
    else
        for (Index half = columns / 2; x < end; x += columns)
            for (Index k = 0; k < half; k += LANES) store(x + k, gelu(load(x + k)) * load(x + half + k));
}

void recur(const float *gate_input, const float *before, Index stride, float *cell, float *x) {
    for (Index k = 0; k < stride; k += LANES) {
        Floats kept = logistic(load(gate_input + k)), input = load(gate_input + stride + k);
        Floats now = fused(kept, (before ? load(before + k) : all(0)) - input, input);
        store(cell + k, now);
        store(x + k, load(x + k) + larger(now, all(0)));
    }
}
