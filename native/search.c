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

// One row of the lattice.
typedef struct {
    float blank, chances[MAX_KEPT];
    Piece words[MAX_KEPT];  // the pieces that write something
    Index count;
} Position;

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

static void read_position(const Scorer *scorer, const Piece *pieces, const float *scores, Index keep,
                          Position *out) {
    out->blank = 0;
    out->count = 0;
    for (Index rank = 0; rank < keep && scores[rank] > -INFINITY; rank++) {
        out->words[out->count] = pieces[rank];
        out->chances[out->count] = expf(scores[rank]);
        if (scorer->marks[pieces[rank]])
            out->blank += out->chances[out->count];
        else
            out->count++;
    }
}

// Where only a blank is on offer, the hypotheses keep their order and their shares.
static void pass_blank(Beam *beam) {
    for (Hypothesis *one = beam->best; one < beam->best + beam->count; one++) {
        one->ends_blank = mass(one);
        one->ends_piece = 0;
    }
}

static void advance(const Scorer *scorer, const Beam *beam, const Position *position, Beam *next) {
    const float blank = position->blank, *chances = position->chances;
    const Piece *words = position->words;
    Index count = position->count;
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
        for (const Hypothesis *one = beam->best; one < beam->best + beam->count; one++)
            if (mass(one) * chances[word] * at_most > bar(next)) expect(scorer, &one->context, piece);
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
            longer.word = spelt(scorer, parent->word, piece);
            longer.is_new = 1;
            __builtin_prefetch(cell_of(scorer, longer.word));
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
        Beam beams[2], *beam = beams, *next = beams + 1;
        beam->width = next->width = width;
        beam->least_share = next->least_share = expf(-scorer->nats);
        beam->count = 1;
        beam->best[0] = (Hypothesis){.name = MIXER, .ends_blank = 1};
        follow(scorer, &beam->best[0].context, (Piece)scorer->end);
        int32_t used = 0;
        float scale = 0;
        for (Index row = 0; row < lengths[sequence]; row++, pieces += keep, scores += keep) {
            Position position;
            read_position(scorer, pieces, scores, keep, &position);
            if (!position.count && position.blank > 0) {
                pass_blank(beam);
                scale += logf(position.blank);
                continue;
            }
            advance(scorer, beam, &position, next);
            scale += settle(scorer, next, nodes, &used);
            Beam *spare = beam;
            beam = next;
            next = spare;
        }
        Beam *ended = next;
        finish(scorer, beam, ended);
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
