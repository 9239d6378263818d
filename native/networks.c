// The parts joined up, since a call from Python costs as much as a small layer.
//
// With n source and m output positions in a whole batch, and rows as long as the padded width:
//
//   h          [n, stride]        the encoder's states
//   z          [n, latent size]   the latents
//   u          [n, stride]        h + latent_in(z), which the decoder attends to
//   v          [n, stride]        what the decoder's input is stretched from: u, unless there is an input map
//   x          [n or m, stride]   a stack's input, to which each block adds, and at last its output
//   head_rows  [n, head.columns]  the head's output, before its padding is cut off
#include "kernels.h"

static Index stride_of(const Network *network) { return padded(network->stack.width); }

static int has_memory(const Stack *stack) { return stack->depth && stack->layers->key_value.panels; }

// Only a stack with cross-attention needs `memory_lengths`.
static Sequence *take_sequences(Space *space, const Stack *stack, const Index *lengths,
                                const Index *memory_lengths, Index count) {
    Sequence *sequences = take(space, count * (Index)sizeof(Sequence));
    for (Index at = 0; at < count; at++) {
        Index memory_rows = has_memory(stack) ? memory_lengths[at] : 0;
        char *memory = take(space, memory_bytes(stack, memory_rows));
        if (sequences) sequences[at] = (Sequence){lengths[at], 0, NULL, memory_rows, memory, NULL};
    }
    return sequences;
}

// u = h + latent_in(z), for each copy of the sentences. Without z, u = h.
static void join(const Network *network, const float *h, const float *z, Index rows, Index copies, float *u) {
    Index size = rows * stride_of(network);
    for (Index copy = 0; copy < copies; copy++) {
        if (z)
            project(&network->latent_in, z + copy * rows * network->latent_in.depth, rows, h,
                    u + copy * size);
        else
            memcpy(u + copy * size, h, (size_t)size * sizeof(float));
    }
}

static void embed_at(const Network *network, const Piece *pieces, Index rows, Index past, float *out) {
    const Embedding *embedding = network->embedding;
    const float *positions = embedding->positions ? embedding->positions + past * stride_of(network) : NULL;
    embed(&embedding->table, network->stack.width, pieces, rows, positions, out);
}

// v = the source's embeddings + input_map(u), for each copy of the sentences.
static void map_inputs(const Network *network, const Piece *source, const float *u, Index rows, Index copies,
                       float *v, Quantised scratch) {
    Index stride = stride_of(network);
    for (Index copy = 0; copy < copies; copy++)
        embed(&network->embedding->table, network->stack.width, source, rows, NULL, v + copy * rows * stride);
    quantise(u, stride, rows * copies, stride, scratch);
    apply(&network->input_map, scratch, rows * copies, ADD, v);
}

static void read_out(const Dense *head, const float *states, Index rows, float *head_rows, float *out) {
    project(head, states, rows, NULL, head_rows);
    for (Index row = 0; row < rows; row++)
        memcpy(out + row * head->outputs, head_rows + row * head->columns,
               (size_t)head->outputs * sizeof(float));
}

Index encode(const Workspace *workspace, const Network *network, const Piece *pieces, const Index *lengths,
             Index count, float *states, float *out) {
    Index rows = sum_of(lengths, count), stride = stride_of(network);
    Space space = {*workspace, 0};
    float *x = take_floats(&space, rows * stride),
          *head_rows = take_floats(&space, rows * network->head.columns);
    Sequence *sequences = take_sequences(&space, &network->stack, lengths, NULL, count);
    StackScratch scratch = take_stack_scratch(&space, &network->stack, rows, longest_of(lengths, count));
    if (is_short(space)) return space.used;

    for (Index at = 0, first = 0; at < count; first += lengths[at++])
        embed_at(network, pieces + first, lengths[at], 0, x + first * stride);
    run_stack(&network->stack, x, sequences, count, scratch);
    memcpy(states, x, (size_t)(rows * stride) * sizeof(float));
    if (network->head.outputs) read_out(&network->head, x, rows, head_rows, out);
    return space.used;
}

Index read_states(const Workspace *workspace, const Network *network, const float *h, const float *z,
                  const Index *lengths, Index count, Index copies, const float *memory,
                  const Index *memory_lengths, float *out) {
    const Stack *stack = &network->stack;
    Index all = count * copies, rows = sum_of(lengths, all), memories = has_memory(stack) ? all : 0;
    Index longest = most(longest_of(lengths, count), longest_of(memory_lengths, memories));
    Space space = {*workspace, 0};
    float *x = take_floats(&space, rows * stride_of(network));
    float *head_rows = take_floats(&space, rows * network->head.columns);
    Sequence *sequences = take_sequences(&space, stack, lengths, memory_lengths, all);
    StackScratch scratch = {0};
    if (stack->depth)
        scratch = take_stack_scratch(&space, stack, most(rows, sum_of(memory_lengths, memories)), longest);
    if (is_short(space)) return space.used;

    join(network, h, z, rows / copies, copies, x);
    if (memories) remember(stack, memory, sequences, all, scratch);
    if (stack->depth) run_stack(stack, x, sequences, all, scratch);
    read_out(&network->head, x, rows, head_rows, out);
    return space.used;
}

Index decode(const Workspace *workspace, const Network *network, const Piece *source, const float *h,
             const float *z, const Index *lengths, Index count, Index copies, const Index *wanted,
             const Choices *choices) {
    const Stack *stack = &network->stack;
    Index all = count * copies, n = sum_of(lengths, all), m = sum_of(wanted, all),
          stride = stride_of(network);
    Index longest_n = longest_of(lengths, count), longest_m = longest_of(wanted, all);
    Space space = {*workspace, 0};
    float *u = take_floats(&space, n * stride), *x = take_floats(&space, m * stride);
    float *v = network->input_map.panels ? take_floats(&space, n * stride) : u;
    Index *firsts = take(&space, all * (Index)sizeof(Index));  // each candidate's first row in x
    Sequence *sequences = take_sequences(&space, stack, wanted, lengths, all);
    Space after_stack = space;  // the output layer finds the stack's scratch still in the processor's cache
    StackScratch scratch = take_stack_scratch(&space, stack, most(n, m), most(longest_n, longest_m));
    Offer *offer = take(&after_stack, offer_bytes(network->output, longest_n));
    OutputScratch output = take_output_scratch(&after_stack, network->output, longest_m, longest_n);
    space.used = most(space.used, after_stack.used);
    if (is_short(space)) return space.used;

    join(network, h, z, n / copies, copies, u);
    if (v != u) map_inputs(network, source, u, n / copies, copies, v, scratch.quantised);
    for (Index at = 0, from = 0, to = 0; at < all; from += lengths[at], to += wanted[at++]) {
        Index prompt = stack->prompt_rows;
        stretch(network, v + (from + prompt) * stride, lengths[at] - prompt, wanted[at], x + to * stride);
        firsts[at] = to;
    }
    if (has_memory(stack)) remember(stack, u, sequences, all, scratch);
    run_stack(stack, x, sequences, all, scratch);
    for (Index sentence = 0; sentence < count; source += lengths[sentence++]) {
        make_offer(network->output, source, lengths[sentence], offer);
        for (Index at = sentence; at < all; at += count)
            choose(network->output, offer, x + firsts[at] * stride, wanted[at], choices, firsts[at], output);
    }
    return space.used;
}

Index begin(const Workspace *workspace, const Network *network, const Piece *source, const float *h,
            const Sequence *sentences, Index count) {
    Index rows = 0;
    for (Index at = 0; at < count; at++) rows += sentences[at].memory_rows;
    Space space = {*workspace, 0};
    StackScratch scratch = take_stack_scratch(&space, &network->stack, rows, 0);
    if (is_short(space)) return space.used;

    remember(&network->stack, h, sentences, count, scratch);
    for (const Sequence *one = sentences; one < sentences + count; source += one++->memory_rows)
        make_offer(network->output, source, one->memory_rows, one->offer);
    return space.used;
}

Index extend(const Workspace *workspace, const Network *network, const Piece *pieces,
             const Sequence *sequences, Index count, const Choices *choices) {
    Index rows = 0, longest = 0, longest_memory = 0, stride = stride_of(network);
    for (const Sequence *one = sequences; one < sequences + count; rows += one++->rows) {
        longest = most(longest, one->past + one->rows);
        longest_memory = most(longest_memory, one->memory_rows);
    }
    Space space = {*workspace, 0};
    float *x = take_floats(&space, rows * stride);
    StackScratch scratch = take_stack_scratch(&space, &network->stack, rows, most(longest, longest_memory));
    OutputScratch output = take_output_scratch(&space, network->output, rows, longest_memory);
    if (is_short(space)) return space.used;

    for (Index at = 0, first = 0; at < count; first += sequences[at++].rows)
        embed_at(network, pieces + first, sequences[at].rows, sequences[at].past, x + first * stride);
    run_stack(&network->stack, x, sequences, count, scratch);
    // A sentence's hypotheses share one product. Without a shortlist there are no offers, and all do.
    for (Index at = 0, first = 0, end = 0; at < count; at++) {
        end += sequences[at].rows;
        if (at + 1 < count && sequences[at + 1].offer == sequences[at].offer) continue;
        choose(network->output, sequences[at].offer, x + first * stride, end - first, choices, first, output);
        first = end;
    }
    return space.used;
}
