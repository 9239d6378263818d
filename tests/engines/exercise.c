// Runs every function of the library on random networks, and prints a hash of what each gave.
// It needs no Python, so it also runs in an emulator.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "latentmt.h"

enum { PIECES = 75, SIZE = 5, COUNT = 3, KEEP = 4, BEAM = 3, SLOTS = 500 };

// The workspace grows to exactly what a call needs, so that a sanitiser sees any more.
#define RUN(function, ...)                              \
    for (Workspace space = {0};;) {                     \
        Index needed = function(&space, __VA_ARGS__);   \
        if (needed <= space.size) break;                \
        space = (Workspace){allocated(needed), needed}; \
    }

static uint32_t drawn(uint32_t below) {
    static uint64_t state;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(state >> 33) % below;
}

static void *allocated(Index bytes) {
    void *memory;
    if (posix_memalign(&memory, 64, (size_t)bytes)) abort();
    return memset(memory, 0, (size_t)bytes);
}

static Index padded(Index count) { return (count + PADDING - 1) / PADDING * PADDING; }

static float *floats(Index rows, Index columns, Index stride, float size) {
    float *values = allocated(rows * stride * 4);
    for (Index at = 0; at < rows * stride; at++)
        if (at % stride < columns) values[at] = ((float)drawn(2001) / 1000 - 1) * size;
    return values;
}

static Piece *pieces(Index count) {
    Piece *values = allocated(count * 2);
    for (Index at = 0; at < count; at++) values[at] = (Piece)drawn(PIECES);
    return values;
}

static Matrix matrix(Index parts, Index rows, Index stride, Index inputs) {
    Index depth = padded(inputs);
    int8_t *values = allocated(parts * stride * depth);
    for (Index at = 0; at < parts * stride * depth; at++)
        if (at % depth < inputs) values[at] = (int8_t)((int)drawn(129) - 64);
    float *scales = floats(parts, rows, stride, 0.006f);
    return (Matrix){values, scales, floats(parts, rows, stride, 0.2f), parts * stride, depth};
}

static Linear linear(Index inputs, Index outputs, Index parts) {
    Matrix stored = matrix(parts, outputs, padded(outputs), inputs);
    char *panels = allocated(packed_bytes(stored.depth, stored.rows));
    pack(&stored, NULL, stored.rows, panels);
    return (Linear){panels, stored.depth, stored.rows};
}

static Norm norm(Index width) {
    float *both = floats(2, width, padded(width), 1.5f);
    return (Norm){both, both + padded(width), 1e-5f};
}

static Block block(Index width, Index inner, Index parts) {
    Block made = {.norm = norm(width)};
    made.in = linear(width, inner, parts);
    made.out = linear(inner, width, 1);
    return made;
}

static Stack stack(Index width, Index heads, int cross, int causal) {
    Layer *layers = allocated(2 * sizeof(Layer));
    for (Layer *layer = layers; layer < layers + 2; layer++) {
        layer->attention = block(width, width, 3);
        layer->feed_forward = block(width, 2 * width + 3, 1);
        if (cross) layer->cross_attention = block(width, width, 1);
        if (cross) layer->key_value = linear(width, width, 2);
    }
    return (Stack){layers, norm(width), NULL, 2, width, heads, width / heads, causal, 0, 0, 0, 0};
}

static void print(const char *name, const void *data, Index bytes) {
    uint64_t hash = 0;
    for (Index at = 0; at < bytes; at++) hash = (hash ^ ((const uint8_t *)data)[at]) * 1099511628211u;
    printf("%s %llx\n", name, (unsigned long long)hash);
}

// Each sequence adds a number of rows of its own, up to the very end of its cache.
static void step(const char *name, const Network *network, const Piece *source, const float *h,
                 const Index *lengths, Choices choices) {
    enum { STEPS = 7, ROWS = COUNT * (COUNT + 1) / 2 };
    Sequence sequences[COUNT];
    for (Index at = 0; at < COUNT; at++) {
        Sequence *one = sequences + at;
        *one = (Sequence){.rows = at + 1, .memory_rows = lengths[at]};
        one->cache = allocated(cache_bytes(&network->stack, STEPS * one->rows));
        one->memory = allocated(memory_bytes(&network->stack, lengths[at]));
        if (network->output->common_count) one->offer = allocated(offer_bytes(network->output, lengths[at]));
    }
    RUN(begin, network, source, h, sequences, COUNT);
    choices.given = source;
    choices.given_scores = choices.scores + ROWS * KEEP;
    for (Index done = 0; done < STEPS; done++) {
        RUN(extend, network, source + done, sequences, COUNT, &choices);
        for (Index at = 0; at < COUNT; at++) sequences[at].past += sequences[at].rows;
    }
    print(name, choices.scores, ROWS * (KEEP + 1) * 4);
}

static void exercise(Index width, Index heads) {
    Index stride = padded(width), lengths[] = {1, 40, 7, 1, 40, 7}, wanted[] = {4, 62, 13, 1, 17, 33};
    Index n = 48, m = 130;
    Embedding embedding = {.table = matrix(1, PIECES, PIECES, width)};
    embedding.positions = floats(62, width, stride, 1);
    Output output = {.table = embedding.table, .common_count = 9, .per_piece_count = 2};
    output.common = pieces(9);
    output.per_piece = pieces(2 * PIECES);
    Network network = {.embedding = &embedding, .output = &output, .spread = 0.6f};
    network.stack = stack(width, heads, 0, 0);
    network.latent_in = (Dense){floats(SIZE, width, stride, 0.3f), NULL, SIZE, stride, width};
    network.head = (Dense){floats(stride, SIZE, 16, 0.3f), NULL, stride, 16, SIZE};
    network.head.biases = floats(1, SIZE, 16, 1);
    Piece *source = pieces(n), *kept = pieces(m * KEEP), *out = pieces(m * BEAM);
    float *h = allocated(n * stride * 4), *z = floats(2 * n, SIZE, SIZE, 1),
          *moves = allocated(2 * n * SIZE * 4);
    float *scores = allocated(m * KEEP * 4);
    Choices choices = {.pieces = kept, .scores = scores, .keep = KEEP, .nats = 5};

    RUN(encode, &network, source, lengths, COUNT, h, moves);
    print("encode", h, n * stride * 4);
    network.stack = stack(width, heads, 1, 0);
    RUN(read_states, &network, h, z, lengths, COUNT, 1, h, (Index[]){40, 7, 1}, moves);
    print("read_states", moves, n * SIZE * 4);
    RUN(decode, &network, source, h, z, lengths, COUNT, 2, wanted, &choices);
    print("decode", kept, m * KEEP * 2);
    print("its scores", scores, m * KEEP * 4);

    uint32_t *table = allocated(SLOTS * 4);
    for (Index at = 0; at < SLOTS - 1; at++) table[at] = drawn(5) ? drawn(1u << 31) : 0;
    Spelling *spellings = allocated(PIECES * sizeof *spellings);
    for (Index at = 0; at < PIECES; at++) spellings[at].factor = drawn(2), spellings[at].letters = drawn(99);
    uint8_t marks[PIECES] = {1, 1, 1, 1, 1, 1};
    Scorer scorer = {table, spellings, table, floats(1, PIECES, PIECES, 1), marks, 64, SLOTS - 1, 3,
                     0.1f,  2,         7};
    RUN(search, &scorer, kept, scores, KEEP, wanted, 2 * COUNT, BEAM, (Found[2 * COUNT * BEAM]){0}, out);
    print("search", out, m * BEAM * 2);

    network.stack.causal = 1;
    step("extend", &network, source, h, lengths, choices);

    // What only other people's designs have, and a student on their encoders.
    Layer *layers = (Layer *)network.stack.layers;
    output = (Output){.table = embedding.table, .preview = linear(PADDING, PIECES, 1)};
    output.reduce = (Dense){floats(stride, PADDING + 1, 48, 0.3f), NULL, stride, 48, PADDING + 1};
    output.reduce.biases = floats(1, PADDING + 1, 48, 1);
    embedding.positions = NULL;
    network.stack.distances = floats(heads, DISTANCES, DISTANCES, 2);
    network.stack.norm.shifts = NULL;
    network.stack.activation = ACTIVATION_GATED_GELU;
    for (Index at = 0; at < 2; at++) layers[at].feed_forward = block(width, width + 5, 2);
    step("previewed", &network, source, h, lengths, choices);

    network.stack.causal = 0;
    network.input_map = linear(width, width, 1);
    network.offset_code = floats(1, width, stride, 1);
    output.blank_vector = floats(1, width, stride, 1);
    layers->penalties = floats(1, heads, heads, 1);
    network.stack.prompt_rows = 2;
    RUN(decode, &network, source, h, z, lengths + 1, 2, 1, wanted, &choices);
    print("inherited", scores, m * KEEP * 4);

    network.stack.causal = network.stack.norms_after = network.stack.recurrent = 1;
    network.stack.activation = ACTIVATION_SWISH;
    for (Index at = 0; at < 2; at++) {
        layers[at].attention = block(width, width, 2);
        layers[at].feed_forward = block(width, width + 5, 1);
    }
    step("recurrent", &network, source, h, lengths, choices);
}

int main(int count, char **arguments) {
    if (count != 2 || !supports(arguments[1])) return 1;
    exercise(64, 4);
    exercise(42, 3);
    exercise(6, 1);
}
