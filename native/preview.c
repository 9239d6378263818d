// From an estimate of every piece's logit to the few pieces that are worth scoring exactly.
#include "kernels.h"

enum { BINS = 256, FINALISTS = 64, HALVINGS = 12 };
static const float DEEPEST = 32;  // nats below the best estimate

float exact_logit(const Output *output, const float *state, Index piece) {
    const Matrix *table = &output->table;
    const int8_t *values = table->values + piece * table->depth;
    int is_blank = output->blank_vector && piece == output->blank;
    Sum even = {0}, odd = {0};
    for (Index k = 0; k < table->depth; k += 2 * GROUP) {
        float weights[2 * GROUP];
        if (is_blank)
            memcpy(weights, output->blank_vector + k, sizeof weights);
        else
            for (int at = 0; at < 2 * GROUP; at++) weights[at] = values[k + at];
        UNROLLED for (int part = 0; part < PARTS; part++) {
            Index at = part * LANES;
            even.parts[part] = fused(load(weights + at), load(state + k + at), even.parts[part]);
            odd.parts[part] =
                fused(load(weights + GROUP + at), load(state + k + GROUP + at), odd.parts[part]);
        }
    }
    return (total(even) + total(odd)) * (is_blank ? 1 : table->scales[piece]) + table->biases[piece];
}

static Index count_from(const float *bins, float bar) {
    Ints counts = {0};
    for (Index at = 0; at < BINS; at += LANES) counts -= load(bins + at) >= bar;
    Index count = 0;
    for (int lane = 0; lane < LANES; lane++) count += counts[lane];
    return count;
}

// Sorting would cost more than the preview. So the pieces are dealt into bins, and the bar is set where the
// best pieces of about FINALISTS bins reach it. Only those bins need a second look.
Index take_finalists(const Output *output, float *estimates, Piece *finalists) {
    Index columns = output->preview.columns, count = 0;
    for (Index at = output->table.rows; at < columns; at++) estimates[at] = -INFINITY;
    if (output->blank_vector) estimates[finalists[count++] = (Piece)output->blank] = -INFINITY;
    float bins[BINS];
    for (Index at = 0; at < BINS; at++) bins[at] = -INFINITY;
    for (Index first = 0; first < columns; first += BINS)
        for (Index at = 0, end = least(BINS, columns - first); at < end; at += LANES)
            store(bins + at, larger(load(estimates + first + at), load(bins + at)));
    Floats tops = all(-INFINITY);
    for (Index at = 0; at < BINS; at += LANES) tops = larger(tops, load(bins + at));
    float top = largest(tops), bar = top - DEEPEST, step = DEEPEST / 2;
    for (int halving = 0; halving < HALVINGS; halving++, step /= 2)
        if (count_from(bins, bar + step) >= FINALISTS) bar += step;
    // Each bin may always add its best, so a crowd in the first bins cannot push out the best of all.
    Index spare = MOST_FINALISTS - count - count_from(bins, bar);
    for (Index bin = 0; bin < BINS; bin++) {
        if (!(bins[bin] >= bar)) continue;
        int has_best = 0;
        for (Index piece = bin; piece < output->table.rows && count < MOST_FINALISTS; piece += BINS) {
            if (!(estimates[piece] >= bar)) continue;
            if (!has_best && estimates[piece] == bins[bin])
                has_best = 1;
            else if (spare-- <= 0)
                continue;
            estimates[finalists[count++] = (Piece)piece] = -INFINITY;
            for (Index k = 0; k < output->table.depth; k += LINE)
                __builtin_prefetch(output->table.values + piece * output->table.depth + k);
        }
    }
    if (!count) finalists[count++] = 0;  // no estimate was a number
    return count;
}

// A float's bits are nearly its logarithm. That gives each term within 4%, which is better than its estimate.
float estimated_mass(const Output *output, const float *estimates, float top) {
    const float per_nat = 12102203.0f,
                one = 1064870816.0f;  // 2^23 / ln 2; the bits of 1, less the mean error
    Sum sum = {0};
    for (Index group = 0; group < output->preview.columns; group += GROUP) {
        UNROLLED for (int part = 0; part < PARTS; part++) {
            Floats nats = smaller(larger(load(estimates + group + part * LANES) - top, all(-60)), all(0));
            sum.parts[part] += (Floats) __builtin_convertvector(fused(nats, all(per_nat), all(one)), Ints);
        }
    }
    return total(sum);
}
