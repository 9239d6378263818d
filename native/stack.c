// Pre-norm Transformer layers. The sequences of a batch share each product, and attend one by one.
#include "kernels.h"

static Index page_count(Index length) { return rounded_up(length, PAGE) / PAGE; }

StackScratch take_stack_scratch(Space *space, const Stack *stack, Index rows, Index longest) {
    Index widest = most(stack->layers->attention.in.columns, stack->layers->feed_forward.in.columns);
    StackScratch scratch;
    scratch.normalised = scratch.attended = take_floats(space, rows * attended_stride(stack->width));
    scratch.projected = take_floats(space, rows * widest);
    scratch.quantised = take_quantised(space, rows, widest);
    scratch.own_pages = take_floats(space, page_count(longest) * page_floats(stack->width));
    scratch.attention_weights = take_floats(space, longest * padded(longest));
    return scratch;
}

Index cache_bytes(const Stack *stack, Index length) {
    return page_count(length) * stack->depth * page_floats(stack->width) * (Index)sizeof(float);
}

static Pages layer_pages(const Stack *stack, float *cache, Index layer) {
    return (Pages){cache + layer * page_floats(stack->width), stack->depth * page_floats(stack->width)};
}

void remember(const Stack *stack, const float *memory, const Sequence *sequences, Index count,
              StackScratch scratch) {
    Index rows = 0, stride = padded(stack->width);
    for (Index at = 0; at < count; at++) rows += sequences[at].memory_rows;
    quantise(memory, stride, rows, stride, scratch.quantised);
    for (Index layer = 0; layer < stack->depth; layer++) {
        apply(&stack->layers[layer].key_value, scratch.quantised, rows, STORE, scratch.projected);
        View keys_values = {scratch.projected, 2 * stride};
        for (const Sequence *one = sequences; one < sequences + count; one++) {
            write_pages(keys_values, one->memory_rows, stack->width, 0,
                        layer_pages(stack, one->memory, layer));
            keys_values.at += one->memory_rows * keys_values.stride;
        }
    }
}

// A block's first half: scratch.projected = in(norm(x)).
static void project_in(const Block *block, const float *x, Index rows, Index width, Ending ending,
                       StackScratch scratch) {
    normalise(block->norm, x, rows, width, scratch.normalised);
    quantise(scratch.normalised, padded(width), rows, padded(width), scratch.quantised);
    apply(&block->in, scratch.quantised, rows, ending, scratch.projected);
}

// Its second half: x += out(inner).
static void project_out(const Block *block, View inner, Index rows, float *x, StackScratch scratch) {
    quantise(inner.at, inner.stride, rows, block->out.depth, scratch.quantised);
    apply(&block->out, scratch.quantised, rows, ADD, x);
}

// In place. The rows follow the `past` positions in the caches, and are added to them.
void run_stack(const Stack *stack, float *x, const Sequence *sequences, Index count, Index past,
               StackScratch scratch) {
    Index rows = 0, width = stack->width, stride = padded(width);
    for (Index at = 0; at < count; at++) rows += sequences[at].rows;
    View attended = {scratch.attended, attended_stride(width)};
    for (Index number = 0; number < stack->depth; number++) {
        const Layer *layer = stack->layers + number;
        project_in(&layer->attention, x, rows, width, STORE, scratch);
        for (Index at = 0, first = 0; at < count; first += sequences[at++].rows) {
            Sequence one = sequences[at];
            View queries = {scratch.projected + first * 3 * stride, 3 * stride};
            Pages pages = one.cache ? layer_pages(stack, one.cache, number)
                                    : (Pages){scratch.own_pages, page_floats(width)};
            write_pages((View){queries.at + stride, queries.stride}, one.rows, width, past, pages);
            attend(stack, queries, one.rows, pages, past + one.rows, stack->causal != 0,
                   scratch.attention_weights, scratch.attended + first * attended.stride);
        }
        project_out(&layer->attention, attended, rows, x, scratch);
        if (layer->key_value.panels) {
            project_in(&layer->cross_attention, x, rows, width, STORE, scratch);
            for (Index at = 0, first = 0; at < count; first += sequences[at++].rows) {
                Sequence one = sequences[at];
                attend(stack, (View){scratch.projected + first * stride, stride}, one.rows,
                       layer_pages(stack, one.memory, number), one.memory_rows, 0, scratch.attention_weights,
                       scratch.attended + first * attended.stride);
            }
            project_out(&layer->cross_attention, attended, rows, x, scratch);
        }
        project_in(&layer->feed_forward, x, rows, width, RELU, scratch);
        project_out(&layer->feed_forward, (View){scratch.projected, layer->feed_forward.in.columns}, rows, x,
                    scratch);
    }
    normalise(stack->norm, x, rows, width, x);
}
