// What a stack starts from: embeddings, or source vectors stretched to the output's length.
#include "softmax.h"

void embed(const Embedding *embedding, Index width, const Piece *pieces, Index rows, Index past,
           float *restrict out) {
    const Matrix *table = &embedding->table;
    Index stride = table->depth;
    for (Index row = 0; row < rows; row++, out += stride) {
        const int8_t *values = table->values + pieces[row] * stride;
        const float *position = embedding->positions + (past + row) * stride;
        float scale = table->scales[pieces[row]] * sqrtf((float)width);
        for (Index k = 0; k < stride; k++) out[k] = values[k] * scale + position[k];
    }
}

// out_j = sum_k softmax_k(-(k - centre_j)^2 / 2 s^2) u_k, with centre_j = (j + 1/2) n / m - 1/2.
void stretch(const Network *network, const float *u, Index n, Index m, float *out) {
    enum { ROWS = 8 };
    float weights[ROWS * MAX_POSITIONS], scale = 0.5f / (network->spread * network->spread);
    Index stride = padded(network->stack.width), span = padded(n);
    for (Index first = 0; first < m; first += ROWS) {
        Index rows = least(ROWS, m - first);
        for (Index row = 0; row < rows; row++) {
            float centre = ((float)(first + row) + 0.5f) * (float)n / (float)m - 0.5f;
            for (Index k = 0; k < span; k += LANES)
                store(weights + row * span + k, (places(k) - centre) * (centre - places(k)));
            softmax(weights + row * span, n, scale);
        }
        View positions = {network->embedding->positions + first * stride, stride};
        multiply((View){weights, span}, (View){u, stride}, positions, rows, n, stride, out + first * stride,
                 stride);
    }
}
