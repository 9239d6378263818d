// What a stack starts from: embeddings, or source vectors stretched to the output's length.
#include "softmax.h"

// `positions` has the codes from the first row's on, or is NULL.
void embed(const Matrix *table, Index width, const Piece *pieces, Index rows, const float *positions,
           float *restrict out) {
    Index stride = table->depth;
    for (Index row = 0; row < rows; row++, out += stride) {
        Index piece = pieces[row] == NO_PIECE ? 0 : pieces[row];
        const int8_t *values = table->values + piece * stride;
        float scale = pieces[row] == NO_PIECE ? 0 : table->scales[piece] * sqrtf((float)width);
        for (Index k = 0; k < stride; k++) out[k] = values[k] * scale;
        for (Index k = 0; positions && k < stride; k++) out[k] += positions[row * stride + k];
    }
}

// out_j = sum_k softmax_k(-(k - centre_j)^2 / 2 s^2) u_k, with centre_j = (j + 1/2) n / m - 1/2.
void stretch(const Network *network, const float *u, Index n, Index m, float *out) {
    enum { ROWS = 8 };
    float weights[ROWS * MAX_POSITIONS], scale = 0.5f / (network->spread * network->spread);
    Index stride = padded(network->stack.width), span = padded(n);
    const float *codes = network->embedding->positions;
    for (Index first = 0; first < m; first += ROWS) {
        Index rows = least(ROWS, m - first);
        for (Index row = 0; row < rows; row++) {
            float centre = centre_of(first + row, n, m);
            for (Index k = 0; k < span; k += LANES)
                store(weights + row * span + k, (places(k) - centre) * (centre - places(k)));
        }
        softmax(weights, rows, span, n, scale);
        View positions = {codes ? codes + first * stride : NULL, stride};
        multiply((View){weights, span}, (View){u, stride}, positions, rows, n, stride, out + first * stride,
                 stride);
    }
    for (Index j = 0; network->offset_code && j < m; j++) {
        Index nearest = (2 * j + 1) * n / (2 * m);  // in whole numbers, so that a half rounds up
        float offset = centre_of(j, n, m) - (float)nearest;
        for (Index k = 0; k < stride; k++) out[j * stride + k] += offset * network->offset_code[k];
    }
}
