// The output layer, over the pieces that a sentence is offered.
#include "softmax.h"

struct Offer {
    Linear linear;  // a column for each of the pieces
    Piece *pieces;  // [count]
    Index count;
};

static Index most_offered(const Embedding *embedding, Index length) {
    return least(embedding->common_count + length * embedding->per_piece_count, embedding->table.rows);
}

// The rest of an offer's buffer: its pieces, a mark for each piece of the vocabulary, and its weights.
static char *take_offer(Space *space, const Embedding *embedding, Index length, Piece **pieces,
                        uint8_t **marks) {
    Index count = most_offered(embedding, length);
    take(space, sizeof(Offer));
    *pieces = take(space, (count + 1) * (Index)sizeof(Piece));
    *marks = take(space, embedding->table.rows);
    return take(space, packed_bytes(embedding->table.depth, count));
}

Index offer_bytes(const Embedding *embedding, Index length) {
    Space space = {0};
    take_offer(&space, embedding, length, &(Piece *){0}, &(uint8_t *){0});
    return space.used;
}

static void add_once(Offer *offer, uint8_t *marks, const Piece *pieces, Index count) {
    for (Index at = 0; at < count; at++) {
        offer->pieces[offer->count] = pieces[at];
        offer->count += !marks[pieces[at]];
        marks[pieces[at]] = 1;
    }
}

void make_offer(const Embedding *embedding, const Piece *source, Index length, Offer *out) {
    Offer offer = {0};
    uint8_t *marks;
    char *panels =
        take_offer(&(Space){{(char *)out, PTRDIFF_MAX}, 0}, embedding, length, &offer.pieces, &marks);
    memset(marks, 0, (size_t)embedding->table.rows);
    add_once(&offer, marks, embedding->common, embedding->common_count);
    for (Index at = 0, count = embedding->per_piece_count; at < length; at++)
        add_once(&offer, marks, embedding->per_piece + source[at] * count, count);
    pack(&embedding->table, offer.pieces, offer.count, panels);
    offer.linear = (Linear){panels, embedding->table.depth, padded(offer.count)};
    *out = offer;
}

OutputScratch take_output_scratch(Space *space, const Embedding *embedding, Index rows, Index length) {
    Quantised states = take_quantised(space, rows, embedding->table.depth);
    return (OutputScratch){states, take_floats(space, rows * padded(most_offered(embedding, length)))};
}

// The first place that holds `value`, or else the last.
static Index place_of(const float *row, Index count, float value) {
    Floats first = all((float)(count - 1));
    for (Index at = 0; at < count; at += LANES)
        first = smaller(first, pick(load(row + at) == value, places(at), first));
    return (Index)-largest(-first);
}

static void choose_in_row(const Offer *offer, float *logits, Index keep, Index nats, Piece *pieces,
                          float *scores) {
    float top = largest_of(logits, offer->count), best = top;
    float normaliser = top + logf(exponentiate(logits, offer->count, top, 1, NULL));
    if (!keep) {
        Index place = 0;
        while (place < offer->count && offer->pieces[place] != *pieces) place++;
        *scores = place < offer->count ? logits[place] - normaliser : -INFINITY;
    }
    for (Index rank = 0; rank < keep; rank++) {
        pieces[rank] = 0;
        scores[rank] = -INFINITY;
        if (!(best >= top - (float)nats)) continue;
        Index place = place_of(logits, offer->count, best);
        pieces[rank] = offer->pieces[place];
        scores[rank] = best - normaliser;
        logits[place] = -INFINITY;
        if (rank + 1 < keep) best = largest_of(logits, offer->count);
    }
}

void choose(const Offer *offer, const float *states, Index rows, const Choices *choices, Index first,
            OutputScratch scratch) {
    const Linear *linear = &offer->linear;
    quantise(states, linear->depth, rows, linear->depth, scratch.states);
    apply(linear, scratch.states, rows, STORE, scratch.logits);
    for (Index row = 0; row < rows; row++) {
        Index place = (first + row) * most(choices->keep, 1);
        choose_in_row(offer, scratch.logits + row * linear->columns, choices->keep, choices->nats,
                      choices->pieces + place, choices->scores + place);
    }
}
