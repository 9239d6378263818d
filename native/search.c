// CTC prefix beam search. Scores are kept as probabilities, scaled at each position so that the best is 1.
#include "words.h"

typedef struct {
    int32_t parent;
    Piece piece;
} Node;

typedef struct {
    uint64_t name, parent_name;  // hashes of its pieces, with and without the last
    Context context;
    float ends_blank, ends_piece;  // of its alignments so far
    float factor, added;           // what the scorer gave its last piece; the log of that for all of them
    int32_t node, length;          // a new hypothesis still has its parent's node
    uint32_t word;
    Piece last;
    uint8_t is_new, owes;  // it owes the cost of an unknown word, if its last one ends here
} Hypothesis;

typedef struct {
    Hypothesis best[MAX_BEAM];
    Index count, width;
    float least_share;
} Beam;

INLINE float mass(const Hypothesis *one) { return one->ends_blank + one->ends_piece; }

// A repeated piece counts twice only across a blank.
INLINE float mass_before(const Hypothesis *one, Piece piece) {
    return one->last == piece ? one->ends_blank : mass(one);
}

// What a hypothesis must exceed to be admitted.
INLINE float bar(const Beam *beam) {
    float least_mass = beam->count ? mass(beam->best) * beam->least_share : 1e-25f;
    return beam->count < beam->width ? least_mass : mass(beam->best + beam->count - 1);
}

INLINE void admit(Beam *beam, const Hypothesis *one) {
    if (!(mass(one) > bar(beam))) return;
    Index at = beam->count < beam->width ? beam->count++ : beam->count - 1;
    for (; at && mass(beam->best + at - 1) < mass(one); at--) beam->best[at] = beam->best[at - 1];
    beam->best[at] = *one;
    if (!at)
        while (mass(beam->best + beam->count - 1) < mass(one) * beam->least_share) beam->count--;
}

static void advance(const Scorer *scorer, const Beam *beam, const Piece *pieces, const float *scores,
                    Index keep, Beam *next) {
    float blank = 0, chances[MAX_KEPT];
    Piece words[MAX_KEPT];
    Index count = 0;
    for (Index rank = 0; rank < keep && scores[rank] > -INFINITY; rank++) {
        words[count] = pieces[rank];
        chances[count] = expf(scores[rank]);
        if (scorer->marks[pieces[rank]])
            blank += chances[count];
        else
            count++;
    }
    uint32_t merged[MAX_BEAM];  // the extensions of each hypothesis that are in the beam already
    memset(merged, 0, (size_t)beam->count * sizeof *merged);
    next->count = 0;
    for (const Hypothesis *one = beam->best; one < beam->best + beam->count; one++) {
        Hypothesis same = *one;
        same.ends_blank = mass(one) * blank;
        same.ends_piece = 0;
        for (Index word = 0; word < count; word++) {
            if (words[word] != one->last) continue;
            same.ends_piece = one->ends_piece * chances[word];
            for (Index parent = 0; parent < beam->count; parent++) {
                if (beam->best[parent].name != one->parent_name) continue;
                same.ends_piece += mass_before(beam->best + parent, one->last) * chances[word] * one->factor;
                merged[parent] |= 1u << word;
            }
        }
        admit(next, &same);
    }
    for (Index word = 0; word < count; word++) {
        Piece piece = words[word];
        float bonus = scorer->bonuses[piece], at_most = expf(bonus);
        float cost = ends_word(scorer, piece) ? scorer->word_cost : 0;
        for (Index at = 0; at < beam->count; at++) {
            const Hypothesis *parent = beam->best + at;
            float chance = mass_before(parent, piece) * chances[word];
            if (merged[at] >> word & 1 || !(chance * at_most > bar(next))) continue;
            Hypothesis longer = *parent;
            float added =
                scorer->weight * follow(scorer, &longer.context, piece) + bonus - cost * parent->owes;
            longer.parent_name = parent->name;
            longer.name = (parent->name ^ parent->name >> 29 ^ piece) * MIXER;
            longer.factor = expf(added);
            longer.added += added;
            longer.ends_blank = 0;
            longer.ends_piece = chance * longer.factor;
            longer.length++;
            longer.last = piece;
            longer.is_new = 1;
            admit(next, &longer);
        }
    }
}

// Returns the log of the scale that it took out.
static float settle(const Scorer *scorer, Beam *beam, Node *nodes, int32_t *used) {
    float top = beam->count ? mass(beam->best) : 1;
    for (Hypothesis *one = beam->best; one < beam->best + beam->count; one++) {
        one->ends_blank /= top;
        one->ends_piece /= top;
        if (!one->is_new) continue;
        nodes[*used] = (Node){one->node, one->last};
        one->node = (*used)++;
        one->word = spelt(scorer, one->word, one->last);
        one->owes = (uint8_t)is_unknown(scorer, one->word);
        one->is_new = 0;
    }
    return logf(top);
}

static void finish(const Scorer *scorer, const Beam *beam, Beam *ended) {
    ended->count = 0;
    for (Index at = 0; at < beam->count; at++) {
        Hypothesis one = beam->best[at];
        float added = scorer->weight * follow(scorer, &one.context, (Piece)scorer->end);
        added -= scorer->word_cost * one.owes;
        one.ends_blank = mass(&one) * expf(added);
        one.ends_piece = 0;
        one.added += added;
        admit(ended, &one);
    }
}

Index search(const Workspace *workspace, const Scorer *scorer, const Piece *pieces, const float *scores,
             Index keep, const Index *lengths, Index count, Index width, Found *found, Piece *out) {
    Space space = {*workspace, 0};
    Node *nodes = take(&space, longest_of(lengths, count) * width * (Index)sizeof(Node));
    if (is_short(space)) return space.used;
    Index written = 0;
    for (Index sequence = 0; sequence < count; sequence++) {
        Beam beams[2];
        beams[0].width = beams[1].width = width;
        beams[0].least_share = beams[1].least_share = expf(-scorer->nats);
        beams[0].count = 1;
        beams[0].best[0] = (Hypothesis){.name = MIXER, .ends_blank = 1};
        follow(scorer, &beams[0].best[0].context, (Piece)scorer->end);
        Index row = 0;
        int32_t used = 0;
        float scale = 0;
        for (; row < lengths[sequence]; row++, pieces += keep, scores += keep) {
            advance(scorer, beams + row % 2, pieces, scores, keep, beams + (row + 1) % 2);
            scale += settle(scorer, beams + (row + 1) % 2, nodes, &used);
        }
        Beam *ended = beams + (row + 1) % 2;
        finish(scorer, beams + row % 2, ended);
        for (Index rank = 0; rank < width; rank++, found++) {
            *found = (Found){-1, 0, 0};
            if (rank >= ended->count) continue;
            const Hypothesis *one = ended->best + rank;
            float score = scale + logf(mass(one));
            *found = (Found){(float)one->length, score - one->added, score};
            for (int32_t at = one->length, node = one->node; at--; node = nodes[node].parent)
                out[written + at] = nodes[node].piece;
            written += one->length;
        }
    }
    return space.used;
}
