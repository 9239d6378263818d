// The parts that stay in float32: norms and small products.
#include "kernels.h"

enum { FLOAT_ROWS = 8 };

void normalise(Norm norm, const float *x, Index rows, Index width, float *out) {
    Index stride = padded(width);
    float share = 1 / (float)width;
    for (Index first = 0; first < rows; first += FLOAT_ROWS) {
        Index count = least(FLOAT_ROWS, rows - first);
        float means[FLOAT_ROWS], scales[FLOAT_ROWS];
        for (Index row = 0; row < count; row++) {
            Sum values = {0}, squares = {0};
            for (const float *at = x + (first + row) * stride, *end = at + stride; at < end; at += GROUP) {
                UNROLLED for (int part = 0; part < PARTS; part++) {
                    Floats v = load(at + part * LANES);
                    values.parts[part] += v;
                    squares.parts[part] = fused(v, v, squares.parts[part]);
                }
            }
            means[row] = norm.shifts ? total(values) * share : 0;
            float variance = total(squares) * share - means[row] * means[row];
            scales[row] = 1 / sqrtf(fabsf(variance) + norm.epsilon);
        }
        for (Index row = 0; row < count; row++) {
            for (Index k = 0, at = (first + row) * stride; k < stride; k += LANES, at += LANES) {
                Floats standard = (load(x + at) - means[row]) * scales[row];
                store(out + at,
                      fused(standard, load(norm.gains + k), norm.shifts ? load(norm.shifts + k) : all(0)));
            }
        }
    }
}

// From column `first`, for as long as `vectors` of them are left. Returns where it stopped.
INLINE Index float_tiles(View a, View b, View addend, const int rows, const int vectors, Index depth,
                         Index first, Index columns, float *out, Index stride) {
    for (; first + (vectors - 1) * LANES < columns; first += vectors * LANES) {
        Floats sums[FLOAT_ROWS];
        UNROLLED for (int at = 0; at < rows * vectors; at++) {
            Index column = first + at % vectors * LANES;
            sums[at] = addend.at ? load(addend.at + at / vectors * addend.stride + column) : all(0);
        }
        for (Index k = 0; k < depth; k++) {
            UNROLLED for (int at = 0; at < rows * vectors; at++) {
                Floats v = load(b.at + k * b.stride + first + at % vectors * LANES);
                sums[at] = fused(all(a.at[at / vectors * a.stride + k]), v, sums[at]);
            }
        }
        UNROLLED for (int at = 0; at < rows * vectors; at++) {
            store(out + at / vectors * stride + first + at % vectors * LANES, sums[at]);
        }
    }
    return first;
}

// A sum must wait for its last step, so a low tile is made wider.
INLINE void float_tile(View a, View b, View addend, const int rows, Index depth, Index columns, float *out,
                       Index stride) {
    Index done = 0;
    if (rows == 1) done = float_tiles(a, b, addend, 1, FLOAT_ROWS, depth, done, columns, out, stride);
    if (2 * rows <= FLOAT_ROWS) done = float_tiles(a, b, addend, rows, 2, depth, done, columns, out, stride);
    float_tiles(a, b, addend, rows, 1, depth, done, columns, out, stride);
}

// out = a b + addend, if there is one. It works on whole vectors, and so may pass `columns`.
void multiply(View a, View b, View addend, Index rows, Index depth, Index columns, float *out, Index stride) {
    for (Index first = 0; first < rows; first += FLOAT_ROWS) {
        View left = {a.at + first * a.stride, a.stride};
        View added = {addend.at ? addend.at + first * addend.stride : NULL, addend.stride};
#define TILE(height) float_tile(left, b, added, height, depth, columns, out + first * stride, stride)
        WITH_FIXED_HEIGHT(rows - first, TILE)
    }
}

// out = x weights + the addend or, without one, the biases.
void project(const Dense *dense, const float *x, Index rows, const float *addend, float *out) {
    Index depth = dense->depth, columns = dense->columns;
    View added = addend ? (View){addend, columns} : (View){dense->biases, 0};
    multiply((View){x, depth}, (View){dense->weights, columns}, added, rows, depth, columns, out, columns);
}
