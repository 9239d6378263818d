// What the files share among themselves.
#pragma once

#include "latentmt.h"
#include "vectors.h"

enum { LINE = 64 };  // bytes in a cache line

INLINE Index rounded_up(Index count, Index step) { return (count + step - 1) / step * step; }
INLINE Index padded(Index count) { return rounded_up(count, PADDING); }
INLINE Index least(Index a, Index b) { return a < b ? a : b; }
INLINE Index most(Index a, Index b) { return a > b ? a : b; }

// Compiles `call(height)` for each height up to 8, so that a tile's sums stay in registers.
// clang-format off
#define WITH_FIXED_HEIGHT(height, call) \
    switch (height) { \
        case 1: call(1); break; \
        case 2: call(2); break; \
        case 3: call(3); break; \
        case 4: call(4); break; \
        case 5: call(5); break; \
        case 6: call(6); break; \
        case 7: call(7); break; \
        default: call(8); \
    }
// clang-format on

INLINE Index sum_of(const Index *lengths, Index count) {
    Index sum = 0;
    for (Index at = 0; at < count; at++) sum += lengths[at];
    return sum;
}

INLINE Index longest_of(const Index *lengths, Index count) {
    Index longest = 0;
    for (Index at = 0; at < count; at++) longest = most(longest, lengths[at]);
    return longest;
}

// Shares out a workspace. A function first takes all its buffers, and returns `used` if the space is short.
// Past the end `take` only counts, so the size that is asked for and the size that is used cannot differ.
typedef struct {
    Workspace whole;
    Index used;
} Space;

INLINE int is_short(Space space) { return space.used > space.whole.size; }

INLINE void *take(Space *space, Index bytes) {
    Index at = space->used;
    space->used += rounded_up(bytes, LINE);
    return is_short(*space) || !bytes ? NULL : space->whole.start + at;
}

INLINE float *take_floats(Space *space, Index count) { return take(space, count * (Index)sizeof(float)); }

// Rows of activations in 7 bits: row r stands for lows[r] + steps[r] * its bytes. The bytes are cut into
// blocks, so that one register addresses all the rows of a tile. A block is PADDING bytes of one row, and
// then the numbers that its 16-bit runs start from, where the instruction set has such (isa/short_runs.h).
enum { BLOCK = PADDING + RUN_START_BYTES };

typedef struct {
    uint8_t *bytes;       // [depth / PADDING, rows, BLOCK]
    float *lows, *steps;  // [rows]
} Quantised;

INLINE Quantised take_quantised(Space *space, Index rows, Index depth) {
    uint8_t *bytes = take(space, rows * depth / PADDING * BLOCK);
    float *lows = take_floats(space, rows);
    return (Quantised){bytes, lows, take_floats(space, rows)};
}

// What a product does with its result: stores it, stores its ReLU, or adds it to what is there.
typedef enum { STORE, RELU, ADD } Ending;

// linear.c
void quantise(const float *x, Index stride, Index rows, Index depth, Quantised out);
void apply(const Linear *linear, Quantised x, Index rows, Ending ending, float *out);

// Rows of floats, `stride` apart, in somebody else's buffer.
typedef struct {
    const float *at;
    Index stride;
} View;

// floats.c
void normalise(Norm norm, const float *x, Index rows, Index width, float *out);
void multiply(View a, View b, View addend, Index rows, Index depth, Index columns, float *out, Index stride);
void project(const Dense *dense, const float *x, Index rows, const float *addend, float *out);

// activations.c. A gated activation leaves its result in the first half of each row.
void activate(Index activation, float *x, Index rows, Index columns);
// One step of an SSRU: `cell` follows from the one `before`, which may be NULL, and x += relu(cell).
void recur(const float *gate_input, const float *before, Index stride, float *cell, float *x);

// inputs.c
void embed(const Matrix *table, Index width, const Piece *pieces, Index rows, const float *positions,
           float *out);
void stretch(const Network *network, const float *u, Index n, Index m, float *out);

// Where position j of m lies among n source positions.
INLINE float centre_of(Index j, Index n, Index m) { return ((float)j + 0.5f) * (float)n / (float)m - 0.5f; }

// A key-value cache is made of pages, each of PAGE positions in one layer: their values as [PAGE, stride],
// then their keys as [stride, PAGE]. All the layers' first pages come first, so a cache grows only at its
// end, and copying a hypothesis is copying one range. A causal stack's pages hold 16-bit numbers.
enum { PAGE = 16 };

// One layer's pages.
typedef struct {
    float *first;
    Index step;  // floats from one page to the next
} Pages;

INLINE Index inner_width(const Stack *stack) { return stack->heads * stack->head_size; }
INLINE Index page_floats(const Stack *stack) {
    return (stack->causal ? 1 : 2) * PAGE * padded(inner_width(stack));
}
// A head's last vector may reach past the row.
INLINE Index attended_stride(const Stack *stack) { return padded(inner_width(stack)) + GROUP; }

// One sequence's attention in one layer.
typedef struct {
    View queries;
    Index rows;
    Pages pages;
    Index keys;
    int is_own;              // the queries are the last of the keys' positions
    const float *penalties;  // the layer's, in cross-attention
    float *weights;          // [rows or heads, padded(keys)]: scratch
    float *out;              // [rows, attended_stride]
    uintptr_t next;          // the first page of the sequence that follows, which is fetched meanwhile
} Attention;

// attention.c, for a stack that sees all positions at once, and causal_attention.c
void write_pages(const Stack *stack, View keys_values, Index rows, Pages pages);
void attend(const Stack *stack, const Attention *attention);
void write_causal_pages(const Stack *stack, View keys_values, Index rows, Index past, Pages pages);
void attend_causally(const Stack *stack, const Attention *attention);

// stack.c. `rows` counts the positions of all sequences, and `stride` is the padded width. `longest` bounds
// the sequences, their past included, and their memories.
typedef struct {
    float *normalised;  // [rows, stride]: the input of a block's first product
    float *projected;   // [rows, the widest such product]: its output, such as queries, keys and values
    float *attended;    // [rows, attended_stride]: what attention gives. It takes the place of `normalised`.
    Quantised quantised;       // the input of whichever product is next
    float *own_pages;          // one layer's keys and values, for one sequence that has no cache
    float *attention_weights;  // for one sequence
} StackScratch;

StackScratch take_stack_scratch(Space *space, const Stack *stack, Index rows, Index longest);
// Writes the keys and values of `memory`, the states that cross-attention reads, to each sequence's own.
void remember(const Stack *stack, const float *memory, const Sequence *sequences, Index count,
              StackScratch scratch);
void run_stack(const Stack *stack, float *x, const Sequence *sequences, Index count, StackScratch scratch);

// output.c. `length` is that of the source sentence.
typedef struct {
    Quantised states;  // the decoder's last, as the output layer's input
    float *reduced;    // [rows, reduce.columns]
    float *logits;     // [rows, padded(the pieces on offer or in the preview)]
} OutputScratch;

OutputScratch take_output_scratch(Space *space, const Output *output, Index rows, Index length);
void make_offer(const Output *output, const Piece *source, Index length, Offer *offer);
// `first` is the place of these rows among the choices.
void choose(const Output *output, const Offer *offer, const float *states, Index rows, const Choices *choices,
            Index first, OutputScratch scratch);

// preview.c
enum { MOST_FINALISTS = 512 };

float exact_logit(const Output *output, const float *state, Index piece);
// It fills `logits` up to a multiple of GROUP.
void score_exactly(const Output *output, const float *state, const Piece *pieces, Index count, float *logits);
// Lists the pieces with the best estimates, and the blank. Their estimates become minus infinity.
Index take_finalists(const Output *output, float *estimates, Piece *finalists);
// The sum of exp(estimate - top), roughly. No piece counts for more than 1.
float estimated_mass(const Output *output, const float *estimates, float top);
