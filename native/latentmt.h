// The library's interface. src/latentmt/engines/native/library.py declares the same for Python.
//
// The caller owns all memory, and has checked every size and piece number. Nothing here keeps state.
// A batch is ragged: its sequences' rows follow each other, and `lengths` counts them. Rows of states are
// filled up with zeros to a multiple of PADDING. No result depends on a sequence's neighbours.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

typedef ptrdiff_t Index;
typedef uint16_t Piece;

enum { PADDING = 32, MAX_POSITIONS = 1024 };
enum { NO_PIECE = 65535 };  // its embedding is all zeros

// Weights as a model stores them: row r stands for values[r] * scales[r]. Values lie in [-64, 64].
typedef struct {
    const int8_t *values;          // [rows, depth]
    const float *scales, *biases;  // [rows]
    Index rows, depth;
} Matrix;

// Rows of a Matrix, packed as the columns of a product.
typedef struct {
    const char *panels;  // as `pack` lays them out for this instruction set
    Index depth, columns;
} Linear;

// A narrow map in float32. `weights` is [depth, columns]: `outputs`, and zeros up to a multiple of 16.
typedef struct {
    const float *weights, *biases;
    Index depth, columns, outputs;
} Dense;

typedef struct {
    const float *gains, *shifts;  // an RMS norm has no shifts, and subtracts no mean
    float epsilon;
} Norm;

// x += out(f(in(norm(x)))), or x = norm(x + out(f(in(x)))), where f is attention or an activation.
// An SSRU has no `out`, and its `in` gives the forget gate and then the input.
typedef struct {
    Norm norm;
    Linear in, out;
} Block;

typedef struct {
    Block attention, cross_attention, feed_forward;
    Linear key_value;        // of the memory
    const float *penalties;  // [heads] or NULL: cross-attention's cost for each piece of distance
} Layer;

// A gated feed-forward block's `in` gives the gate and then the values.
enum { ACTIVATION_RELU, ACTIVATION_SWISH, ACTIVATION_GELU, ACTIVATION_GATED_GELU };

// A row of `Stack.distances` has its distance 0 at MAX_POSITIONS.
enum { DISTANCES = 2 * MAX_POSITIONS + PADDING };

// Distances and penalties are added to the scores before those are divided by sqrt(head_size).
typedef struct {
    const Layer *layers;
    Norm norm;               // after the last layer, unless `norms_after`
    const float *distances;  // [heads, DISTANCES] or NULL: self-attention's score for key less query position
    Index depth, width;      // depth counts the layers
    Index heads, head_size;  // the size is even
    Index causal;            // a position sees no later one
    Index norms_after, activation;
    Index recurrent;    // an SSRU stands in place of self-attention
    Index prompt_rows;  // at the start of a student's source: they are attended to, and not stretched
} Stack;

typedef struct {
    Matrix table;            // a row for each piece
    const float *positions;  // [positions, table.depth] or NULL: the code that is added at each
} Embedding;

// The output layer scores a shortlist if it has common pieces, and otherwise the best of a preview.
typedef struct {
    Matrix table;  // a row for each piece
    // The shortlist. A translation may use the common pieces, and the rows of its source's pieces.
    const Piece *common;     // [common_count]
    const Piece *per_piece;  // [source pieces, per_piece_count]
    Index common_count, per_piece_count;
    // preview(reduce(state)) estimates every logit, less the one number that `reduce` gives last.
    // Without `reduce`, the preview is the table itself.
    Dense reduce;
    Linear preview;
    const float *blank_vector;  // [table.depth] or NULL: it stands in for the row of `blank`,
    Index blank;                // which is then the first of the common pieces, if there are any
} Output;

// A part that a network lacks is all zeros.
typedef struct {
    const Embedding *embedding;
    const Output *output;
    Dense latent_in;  // from a latent to the stack's width
    Stack stack;
    Dense head;  // from the stack's states to a latent's mean, deviation or move, or to lengths
    // A student on its teacher's encoder stretches its source's embeddings + input_map(u), in place of u.
    Linear input_map;
    const float *offset_code;  // [stride]: it says where a position lies within its source piece
    float spread;              // of the length transform
} Network;

// One sentence's output layer: the pieces that the shortlist offers it, and their weights, packed.
typedef struct Offer Offer;

// One sentence or hypothesis in a batch.
typedef struct {
    Index rows;         // the positions that this call computes
    Index past;         // those before them, which the cache holds. Whatever else it holds is written over.
    char *cache;        // its own keys and values, for every layer; NULL if one call sees all positions
    Index memory_rows;  // the positions that its cross-attention reads
    char *memory;       // their keys and values, for every layer
    Offer *offer;
} Sequence;

// For each row, the `keep` likeliest pieces within `nats` of the best, and their log-probabilities.
// Places that are left hold piece 0 and minus infinity. The last four may be NULL.
typedef struct {
    Piece *pieces;
    float *scores;
    Index keep, nats;
    const Piece *given;   // a piece for each row
    float *given_scores;  // its log-probability, which is minus infinity outside a shortlist
    float *states;        // [rows, stride]: what the output layer read
    // Nats for each row. Where the given piece of the row before it falls further short of the best, nobody
    // will read it. It may then be skipped, and its own given piece falls short without end.
    const float *limits;
} Choices;

// Scratch memory, aligned to 64 bytes. A function that takes it returns how many bytes it needs, and has
// done nothing if those are more than `size`.
typedef struct {
    char *start;
    Index size;
} Workspace;

// processor.c: whether this processor runs the library that was built for the named instruction set.
EXPORT Index supports(const char *name);

// linear.c: pack the first `count` rows, or those that `chosen` names.
EXPORT Index packed_bytes(Index depth, Index count);
EXPORT void pack(const Matrix *matrix, const Piece *chosen, Index count, char *panels);

// networks.c. Where there are latents, `lengths` repeats the `count` sentences' for each of the `copies`.
// states = stack(embedded pieces), and out = head(states).
EXPORT Index encode(const Workspace *workspace, const Network *network, const Piece *pieces,
                    const Index *lengths, Index count, float *states, float *out);
// out = head(stack(h + latent_in(z), memory)).
EXPORT Index read_states(const Workspace *workspace, const Network *network, const float *h, const float *z,
                         const Index *lengths, Index count, Index copies, const float *memory,
                         const Index *memory_lengths, float *out);
// With u = h + latent_in(z), choose from the states of stack(u stretched to `wanted`, u).
EXPORT Index decode(const Workspace *workspace, const Network *network, const Piece *source, const float *h,
                    const float *z, const Index *lengths, Index count, Index copies, const Index *wanted,
                    const Choices *choices);
// An autoregressive decoder: fill the sentences' memories and offers, of these sizes; then add rows.
EXPORT Index cache_bytes(const Stack *stack, Index length);
EXPORT Index memory_bytes(const Stack *stack, Index length);
EXPORT Index offer_bytes(const Output *output, Index length);
EXPORT Index begin(const Workspace *workspace, const Network *network, const Piece *source, const float *h,
                   const Sequence *sentences, Index count);
EXPORT Index extend(const Workspace *workspace, const Network *network, const Piece *pieces,
                    const Sequence *sequences, Index count, const Choices *choices);

// search.c. A hypothesis scores log p_CTC + weight log p_ngram + its pieces' bonuses, less the cost of each
// unknown word.
enum { MAX_BEAM = 64, MAX_KEPT = 32 };

typedef struct {
    uint32_t factor, letters;
} Spelling;

typedef struct {
    const uint32_t *words;
    const Spelling *spellings;  // for each piece
    const uint32_t *table;      // as exporting/ngram_table.py lays it out; its last slot is empty
    const float *bonuses;       // for each piece
    const uint8_t *marks;       // for each piece: whether it writes nothing, as the blank does
    Index cells;                // of the words: a power of two
    Index homes;                // the slots at which a probe may start
    Index end;                  // the piece between sentences
    float weight, word_cost;
    float nats;  // a hypothesis that is this much worse than the best is dropped
} Scorer;

typedef struct {
    float length;             // negative where the lattice holds no further hypothesis
    float path_score, score;  // log p_CTC, and the whole
} Found;

// Prefix beam search over what `decode` kept. It gives `beam` hypotheses for each sequence, the best first,
// and their pieces one after another in `out`, which has room for `beam` at each row.
EXPORT Index search(const Workspace *workspace, const Scorer *scorer, const Piece *pieces,
                    const float *scores, Index keep, const Index *lengths, Index count, Index beam,
                    Found *found, Piece *out);
