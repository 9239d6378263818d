// Transformer layers. The sequences of a batch share each product, and attend one by one.
#include "kernels.h"

static Index page_count(Index length) { return rounded_up(length, PAGE) / PAGE; }

StackScratch take_stack_scratch(Space *space, const Stack *stack, Index rows, Index longest) {
    Index widest = most(stack->layers->attention.in.columns, stack->layers->feed_forward.in.columns);
    widest = most(most(widest, stack->layers->key_value.columns), padded(stack->width));
    StackScratch scratch;
    scratch.normalised = scratch.attended =
        take_floats(space, rows * most(attended_stride(stack), padded(stack->width)));
    scratch.projected = take_floats(space, rows * widest);
    scratch.quantised = take_quantised(space, rows, widest);
    scratch.own_pages = take_floats(space, page_count(longest) * page_floats(stack));
    scratch.attention_weights = take_floats(space, most(stack->heads, longest) * padded(longest));
    return scratch;
}

Index memory_bytes(const Stack *stack, Index length) {
    return page_count(length) * stack->depth * page_floats(stack) * (Index)sizeof(float);
}

// An SSRU's cache is [positions, layers, stride]. It needs only the last cell, but may be rolled back.
Index cache_bytes(const Stack *stack, Index length) {
    Index cells = length * stack->depth * padded(stack->width) * (Index)sizeof(float);
    return stack->recurrent ? cells : memory_bytes(stack, length);
}

static Pages layer_pages(const Stack *stack, char *cache, Index layer) {
    return (Pages){(float *)cache + layer * page_floats(stack), stack->depth * page_floats(stack)};
}

static void write_keys_values(const Stack *stack, View keys_values, Index rows, Index past, Pages pages) {
    if (stack->causal)
        write_causal_pages(stack, keys_values, rows, past, pages);
    else
        write_pages(stack, keys_values, rows, pages);
}

void remember(const Stack *stack, const float *memory, const Sequence *sequences, Index count,
              StackScratch scratch) {
    Index rows = 0, stride = padded(stack->width);
    for (Index at = 0; at < count; at++) rows += sequences[at].memory_rows;
    quantise(memory, stride, rows, stride, scratch.quantised);
    for (Index layer = 0; layer < stack->depth; layer++) {
        apply(&stack->layers[layer].key_value, scratch.quantised, rows, STORE, scratch.projected);
        View keys_values = {scratch.projected, stack->layers[layer].key_value.columns};
        for (const Sequence *one = sequences; one < sequences + count; one++) {
            write_keys_values(stack, keys_values, one->memory_rows, 0,
                              layer_pages(stack, one->memory, layer));
            keys_values.at += one->memory_rows * keys_values.stride;
        }
    }
}

// A run of a stack over a batch.
typedef struct {
    const Stack *stack;
    float *x;  // [rows, stride]
    const Sequence *sequences;
    Index count, rows;
    StackScratch scratch;
} Pass;

// A block's first half: scratch.projected = in(norm(x)), or in(x).
static void project_in(const Pass *pass, const Block *block, Ending ending) {
    Index width = pass->stack->width;
    const float *input = pass->stack->norms_after ? pass->x : pass->scratch.normalised;
    if (!pass->stack->norms_after)
        normalise(block->norm, pass->x, pass->rows, width, pass->scratch.normalised);
    quantise(input, padded(width), pass->rows, padded(width), pass->scratch.quantised);
    apply(&block->in, pass->scratch.quantised, pass->rows, ending, pass->scratch.projected);
}

static void end_block(const Pass *pass, const Block *block) {
    if (pass->stack->norms_after) normalise(block->norm, pass->x, pass->rows, pass->stack->width, pass->x);
}

// Its second half: x += out(inner).
static void project_out(const Pass *pass, const Block *block, View inner) {
    quantise(inner.at, inner.stride, pass->rows, block->out.depth, pass->scratch.quantised);
    apply(&block->out, pass->scratch.quantised, pass->rows, ADD, pass->x);
    end_block(pass, block);
}

static void attention_block(const Pass *pass, Index number, int is_own) {
    const Stack *stack = pass->stack;
    const Layer *layer = stack->layers + number;
    const Block *block = is_own ? &layer->attention : &layer->cross_attention;
    project_in(pass, block, STORE);
    Attention attention = {.queries = {pass->scratch.projected, block->in.columns},
                           .is_own = is_own,
                           .penalties = is_own ? NULL : layer->penalties,
                           .weights = pass->scratch.attention_weights,
                           .out = pass->scratch.attended};
    for (const Sequence *one = pass->sequences; one < pass->sequences + pass->count; one++) {
        char *cache = is_own ? one->cache : one->memory;
        attention.rows = one->rows;
        attention.keys = is_own ? one->past + one->rows : one->memory_rows;
        attention.pages =
            cache ? layer_pages(stack, cache, number) : (Pages){pass->scratch.own_pages, page_floats(stack)};
        const Sequence *next = one + 1 < pass->sequences + pass->count ? one + 1 : one;
        attention.next = (uintptr_t)attention.pages.first + (uintptr_t)(is_own ? next->cache : next->memory) -
                         (uintptr_t)cache;
        if (is_own) {
            View keys_values = {attention.queries.at + block->out.depth, block->in.columns};
            write_keys_values(stack, keys_values, one->rows, one->past, attention.pages);
        }
        (stack->causal ? attend_causally : attend)(stack, &attention);
        attention.queries.at += one->rows * block->in.columns;
        attention.out += one->rows * attended_stride(stack);
    }
    project_out(pass, block, (View){pass->scratch.attended, attended_stride(stack)});
}

static void recurrent_block(const Pass *pass, Index number) {
    const Block *block = &pass->stack->layers[number].attention;
    Index stride = padded(pass->stack->width), step = pass->stack->depth * stride, row = 0;
    project_in(pass, block, STORE);
    for (const Sequence *one = pass->sequences; one < pass->sequences + pass->count; one++) {
        for (Index position = one->past; position < one->past + one->rows; position++, row++) {
            float *cell = one->cache ? (float *)one->cache + position * step + number * stride
                                     : pass->scratch.normalised;
            const float *before = !position ? NULL : one->cache ? cell - step : cell;
            recur(pass->scratch.projected + row * 2 * stride, before, stride, cell, pass->x + row * stride);
        }
    }
    end_block(pass, block);
}

static void feed_forward_block(const Pass *pass, const Block *block) {
    Index activation = pass->stack->activation;
    project_in(pass, block, activation == ACTIVATION_RELU ? RELU : STORE);
    if (activation != ACTIVATION_RELU)
        activate(activation, pass->scratch.projected, pass->rows, block->in.columns);
    project_out(pass, block, (View){pass->scratch.projected, block->in.columns});
}

// In place. Each sequence's rows follow its past, and are added to its cache.
void run_stack(const Stack *stack, float *x, const Sequence *sequences, Index count, StackScratch scratch) {
    Pass pass = {stack, x, sequences, count, 0, scratch};
    for (Index at = 0; at < count; at++) pass.rows += sequences[at].rows;
    for (Index number = 0; number < stack->depth; number++) {
        if (stack->recurrent)
            recurrent_block(&pass, number);
        else
            attention_block(&pass, number, 1);
        if (stack->layers[number].key_value.panels) attention_block(&pass, number, 0);
        feed_forward_block(&pass, &stack->layers[number].feed_forward);
    }
    if (!stack->norms_after) normalise(stack->norm, x, pass.rows, stack->width, x);
}
