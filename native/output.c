// The output layer, over the pieces that a sentence is offered, or the best of a preview.
#include "softmax.h"

enum { PREVIEW_ROWS = 32 };  // in one product, since each has an estimate for every piece

struct Offer {
    Linear linear;  // a column for each of the pieces
    Piece *pieces;  // [count]
    Index count;
};

static Index most_offered(const Output *output, Index length) {
    return least(output->common_count + length * output->per_piece_count, output->table.rows);
}

// The rest of an offer's buffer: its pieces, a mark for each piece of the vocabulary, and its weights.
static char *take_offer(Space *space, const Output *output, Index length, Piece **pieces, uint8_t **marks) {
    Index count = most_offered(output, length);
    take(space, sizeof(Offer));
    *pieces = take(space, (count + 1) * (Index)sizeof(Piece));
    *marks = take(space, output->table.rows);
    return take(space, packed_bytes(output->table.depth, count));
}

Index offer_bytes(const Output *output, Index length) {
    if (!output->common_count) return 0;
    Space space = {0};
    take_offer(&space, output, length, &(Piece *){0}, &(uint8_t *){0});
    return space.used;
}

static void add_once(Offer *offer, uint8_t *marks, const Piece *pieces, Index count) {
    for (Index at = 0; at < count; at++) {
        offer->pieces[offer->count] = pieces[at];
        offer->count += !marks[pieces[at]];
        marks[pieces[at]] = 1;
    }
}

void make_offer(const Output *output, const Piece *source, Index length, Offer *out) {
    if (!output->common_count) return;
    Offer offer = {0};
    uint8_t *marks;
    char *panels = take_offer(&(Space){{(char *)out, PTRDIFF_MAX}, 0}, output, length, &offer.pieces, &marks);
    memset(marks, 0, (size_t)output->table.rows);
    add_once(&offer, marks, output->common, output->common_count);
    for (Index at = 0, count = output->per_piece_count; at < length; at++)
        add_once(&offer, marks, output->per_piece + source[at] * count, count);
    pack(&output->table, offer.pieces, offer.count, panels);
    offer.linear = (Linear){panels, output->table.depth, padded(offer.count)};
    *out = offer;
}

OutputScratch take_output_scratch(Space *space, const Output *output, Index rows, Index length) {
    Index columns = output->common_count ? padded(most_offered(output, length)) : output->preview.columns;
    if (!output->common_count) rows = least(rows, PREVIEW_ROWS);
    Quantised states = take_quantised(space, rows, most(output->table.depth, output->preview.depth));
    float *reduced = take_floats(space, rows * output->reduce.columns);
    return (OutputScratch){states, reduced, take_floats(space, rows * columns)};
}

// The first place that holds `value`, or else the last.
static Index place_of(const float *row, Index count, float value) {
    Floats first = all((float)(count - 1));
    for (Index at = 0; at < count; at += LANES)
        first = smaller(first, pick(load(row + at) == value, places(at), first));
    return (Index)-largest(-first);
}

// The pieces that one row chooses among.
typedef struct {
    const Piece *pieces;
    float *logits;
    Index count;
    float top, normaliser;  // the largest logit, and the log of the sum of all pieces' exponentials
} Field;

static void keep_best(Field field, const Choices *choices, Index row) {
    Piece *pieces = choices->pieces + row * choices->keep;
    float *scores = choices->scores + row * choices->keep, best = field.top;
    for (Index rank = 0; rank < choices->keep; rank++) {
        pieces[rank] = 0;
        scores[rank] = -INFINITY;
        if (!(best >= field.top - (float)choices->nats)) continue;
        Index place = place_of(field.logits, field.count, best);
        pieces[rank] = field.pieces[place];
        scores[rank] = best - field.normaliser;
        field.logits[place] = -INFINITY;
        if (rank + 1 < choices->keep) best = largest_of(field.logits, field.count);
    }
}

static void choose_offered(const Output *output, const Offer *offer, const float *states, Index rows,
                           const Choices *choices, Index first, OutputScratch scratch) {
    const Linear *linear = &offer->linear;
    quantise(states, linear->depth, rows, linear->depth, scratch.states);
    apply(linear, scratch.states, rows, STORE, scratch.logits);
    for (Index row = 0; row < rows; row++) {
        float *logits = scratch.logits + row * linear->columns;
        if (output->blank_vector)
            logits[0] = exact_logit(output, states + row * linear->depth, output->blank);
        float top = largest_of(logits, offer->count);
        float normaliser = top + logf(exponentiate(logits, offer->count, top, 1, NULL));
        if (choices->given) {
            Index place = 0;
            while (place < offer->count && offer->pieces[place] != choices->given[first + row]) place++;
            choices->given_scores[first + row] =
                place < offer->count ? logits[place] - normaliser : -INFINITY;
        }
        keep_best((Field){offer->pieces, logits, offer->count, top, normaliser}, choices, first + row);
    }
}

// The finalists are scored exactly. The other pieces count towards the normaliser with their estimates.
static void choose_finalist(const Output *output, const float *state, float *estimates, float offset,
                            const Choices *choices, Index row) {
    Piece finalists[MOST_FINALISTS];
    float logits[MOST_FINALISTS];
    Index count = take_finalists(output, estimates, finalists);
    score_exactly(output, state, finalists, count, logits);
    float top = largest_of(logits, count), sum = exponentiate(logits, count, top, 1, NULL);
    float normaliser = top + logf(sum + estimated_mass(output, estimates, top - offset));
    if (choices->given)
        choices->given_scores[row] = fminf(exact_logit(output, state, choices->given[row]) - normaliser, 0);
    keep_best((Field){finalists, logits, count, top, normaliser}, choices, row);
}

static int skips(const Choices *choices, Index row) {
    if (!choices->limits || !row) return 0;
    float shortfall = choices->scores[(row - 1) * choices->keep] - choices->given_scores[row - 1];
    if (!(shortfall > choices->limits[row])) return 0;
    choices->given_scores[row] = -INFINITY;
    return 1;
}

static void choose_previewed(const Output *output, const float *states, Index rows, const Choices *choices,
                             Index first, OutputScratch scratch) {
    const Dense *reduce = &output->reduce;
    Index stride = output->table.depth, rank = output->preview.depth;
    View input = {states, stride};
    if (reduce->outputs) {
        project(reduce, states, rows, NULL, scratch.reduced);
        input = (View){scratch.reduced, reduce->columns};
    }
    quantise(input.at, input.stride, rows, rank, scratch.states);
    apply(&output->preview, scratch.states, rows, STORE, scratch.logits);
    for (Index row = 0; row < rows; row++) {
        if (skips(choices, first + row)) continue;
        float offset = reduce->outputs ? input.at[row * input.stride + rank] : 0;
        choose_finalist(output, states + row * stride, scratch.logits + row * output->preview.columns, offset,
                        choices, first + row);
    }
}

void choose(const Output *output, const Offer *offer, const float *states, Index rows, const Choices *choices,
            Index first, OutputScratch scratch) {
    Index stride = output->table.depth;
    if (choices->states)
        memcpy(choices->states + first * stride, states, (size_t)(rows * stride) * sizeof(float));
    if (output->common_count) {
        choose_offered(output, offer, states, rows, choices, first, scratch);
        return;
    }
    for (Index done = 0; done < rows; done += PREVIEW_ROWS)
        choose_previewed(output, states + done * stride, least(PREVIEW_ROWS, rows - done), choices,
                         first + done, scratch);
}
