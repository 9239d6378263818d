// From an estimate of every piece's logit to the few pieces that are worth scoring exactly.
#include "softmax.h"

enum { BINS = 1024, FINALISTS = 224, HALVINGS = 8, AHEAD = 4 };
static const float DEEPEST = 16;  // nats below the best estimate: no preview errs so far

float exact_logit(const Output *output, const float *state, Index piece) {
    const Matrix *table = &output->table;
    const int8_t *values = table->values + piece * table->depth;
    int is_blank = output->blank_vector && piece == output->blank;
    Sum even = {0}, odd = {0};
    for (Index k = 0; k < table->depth; k += 2 * GROUP) {
        UNROLLED for (int part = 0; part < PARTS; part++) {
            Index at = k + part * LANES, next = at + GROUP;
            Floats one = is_blank ? load(output->blank_vector + at) : load_bytes(values + at);
            Floats other = is_blank ? load(output->blank_vector + next) : load_bytes(values + next);
            even.parts[part] = fused(one, load(state + at), even.parts[part]);
            odd.parts[part] = fused(other, load(state + next), odd.parts[part]);
        }
    }
    return (total(even) + total(odd)) * (is_blank ? 1 : table->scales[piece]) + table->biases[piece];
}

void score_exactly(const Output *output, const float *state, const Piece *pieces, Index count,
                   float *logits) {
    Index depth = output->table.depth;
    for (Index at = -AHEAD; at < count; at++) {
        for (Index k = 0; at + AHEAD < count && k < depth; k += LINE)
            __builtin_prefetch(output->table.values + pieces[at + AHEAD] * depth + k);
        if (at >= 0) logits[at] = exact_logit(output, state, pieces[at]);
    }
    for (Index at = count; at % GROUP; at++) logits[at] = -INFINITY;
}

static Index count_from(const float *bins, float bar) {
    Ints counts = {0};
    for (Index at = 0; at < BINS; at += LANES) counts -= load(bins + at) >= bar;
    Index count = 0;
    for (int lane = 0; lane < LANES; lane++) count += counts[lane];
    return count;
}

// Those that reach the bar, or -1 if they are more than `room`.
static Index list_from(const float *estimates, Index columns, float bar, Piece *pieces, Index room) {
    Index count = 0;
    for (Index first = 0; first < columns; first += GROUP) {
        Floats tops = load(estimates + first);
        UNROLLED for (int part = 1; part < PARTS; part++) tops =
            larger(tops, load(estimates + first + part * LANES));
        if (!(largest(tops) >= bar)) continue;
        if (count + GROUP > room) return -1;
        UNROLLED for (int at = 0; at < GROUP; at++) {
            pieces[count] = (Piece)(first + at);
            count += estimates[first + at] >= bar;
        }
    }
    return count;
}

// Sorting would cost more than the preview. So the pieces are dealt into bins, and the bar is set where the
// best pieces of about FINALISTS bins reach it.
Index take_finalists(const Output *output, float *estimates, Piece *finalists) {
    Index columns = output->preview.columns, count = -1;
    for (Index at = output->table.rows; at < columns; at++) estimates[at] = -INFINITY;
    if (output->blank_vector) estimates[output->blank] = -INFINITY;
    float bins[BINS];
    for (Index at = 0; at < BINS; at++) bins[at] = -INFINITY;
    for (Index first = 0; first < columns; first += BINS)
        for (Index at = 0, end = least(BINS, columns - first); at < end; at += LANES)
            store(bins + at, larger(load(estimates + first + at), load(bins + at)));
    float top = largest_of(bins, BINS), bar = top - DEEPEST, step = DEEPEST / 2;
    for (int halving = 0; halving < HALVINGS; halving++, step /= 2)
        if (count_from(bins, bar + step) >= FINALISTS) bar += step;
    for (int tries = 0; isfinite(top) && count < 0 && tries < 4 * HALVINGS; tries++, bar += (top - bar) / 2)
        count = list_from(estimates, columns, bar, finalists, MOST_FINALISTS - 1);
    if (count <= 0) {  // hundreds of pieces are tied, or no estimate is a number
        finalists[0] = 0;
        for (Index at = output->table.rows; at--;)
            if (estimates[at] == top) finalists[0] = (Piece)at;
        count = 1;
    }
    if (output->blank_vector) finalists[count++] = (Piece)output->blank;
    for (Index at = 0; at < count; at++) estimates[finalists[at]] = -INFINITY;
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
