// Linear layers in int8: packing weights, quantising rows, and their product.
//
// A panel holds PANEL columns: their weights as [depth / 4][PANEL][4], then each one's sum, scale and bias.
#include "kernels.h"

enum { PANEL = TILE_VECTORS * LANES, PANEL_STEP = 4 * PANEL, RUN_BYTES = RUN_STEPS * PANEL_STEP };
enum { TOP_BYTE = 125 };  // all that a 16-bit run has room for, and every set must give the same results

Index packed_bytes(Index depth, Index count) { return padded(count) * (depth + 3 * (Index)sizeof(float)); }

static Index panel_bytes(Index depth) { return packed_bytes(depth, PADDING) / (PADDING / PANEL); }

static void shift_and_sum_columns(char *weights, Index depth, float *sums) {
    typedef uint8_t Bytes __attribute__((vector_size(sizeof(Ints))));
    for (Index v = 0; v < TILE_VECTORS; v++) {
        Ints zero = {0}, sum = zero;
        for (char *at = weights + v * 4 * LANES; at < weights + depth * PANEL; at += PANEL_STEP) {
            Ints shifted = (Ints)((Bytes)load(at) + (uint8_t)WEIGHT_SHIFT);
            if (WEIGHT_SHIFT != 0) store(at, (Floats)shifted);
            sum += run_end(zero, dot((Run){0}, zero + 0x01010101, shifted));
        }
        store(sums + v * LANES, to_floats(sum - (int32_t)(WEIGHT_SHIFT * depth)));
    }
}

void pack(const Matrix *matrix, const Piece *chosen, Index count, char *panels) {
    Index depth = matrix->depth;
    for (Index first = 0; first < padded(count); first += PANEL, panels += panel_bytes(depth)) {
        // Chosen rows lie far apart, so the next panel's are fetched meanwhile.
        for (Index next = first + PANEL; chosen && next < least(first + 2 * PANEL, count); next++)
            for (Index k = 0; k < depth; k += LINE)
                __builtin_prefetch(matrix->values + chosen[next] * depth + k);
        float *sums = (float *)(panels + depth * PANEL), *scales = sums + PANEL, *biases = scales + PANEL;
        for (Index column = 0; column < PANEL; column++) {
            int is_real = first + column < count;  // the padding repeats row 0, with a scale of 0
            Index row = !is_real ? 0 : chosen ? chosen[first + column] : first + column;
            const int8_t *values = matrix->values + row * depth;
            for (Index block = 0; block < depth; block += PADDING) {
                UNROLLED for (Index k = 0; k < PADDING; k += 4) {
                    memcpy(panels + (block + k) * PANEL + 4 * column, values + block + k, 4);
                }
            }
            scales[column] = is_real ? matrix->scales[row] : 0;
            biases[column] = is_real ? matrix->biases[row] : 0;
        }
        shift_and_sum_columns(panels, depth, sums);
    }
}

// Each row has its own range. Two loops over the rows let the processor overlap their slow last steps.
void quantise(const float *x, Index stride, Index rows, Index depth, Quantised out) {
    for (Index row = 0; row < rows; row++) {
        Floats low = {0}, high = {0};
        for (const float *at = x + row * stride, *end = at + depth; at < end; at += 2 * LANES) {
            low = smaller(low, smaller(load(at), load(at + LANES)));
            high = larger(high, larger(load(at), load(at + LANES)));
        }
        out.lows[row] = -largest(-low);
        out.steps[row] = (largest(high) - out.lows[row]) * (1.0f / TOP_BYTE) + 1e-20f;
    }
    for (Index row = 0; row < rows; row++) {
        Floats low = all(out.lows[row]), scale = all(1 / out.steps[row]);
        const float *from = x + row * stride;
        uint8_t *to = out.bytes + row * BLOCK;
        for (const float *end = from + depth; from < end; from += PADDING, to += rows * BLOCK) {
            UNROLLED for (int k = 0; k < PADDING; k += LANES) {
                store_bytes(to + k, (Ints)fused(load(from + k) - low, scale, all(ROUNDER - BYTE_SHIFT)));
            }
        }
    }
    for (Index block = 0; block < rows * depth / PADDING; block++)
        write_run_starts(out.bytes + block * BLOCK);
}

// A product in progress. It is cut into tiles, a few rows by one panel, whose sums fit in the registers.
typedef struct {
    const char *panel;  // the current one
    Quantised x;
    float *out;  // [rows, columns], from the panel's first column
    Index rows, depth, columns;
    Ending ending;
    // Weights come from beyond the core's own cache, so each tile fetches its share of the next panel.
    uintptr_t ahead, ahead_step;
} Product;

INLINE void add_run(Ints sums[][TILE_VECTORS], const uint8_t *x, int run, const char *weights,
                    const int rows) {
    Run runs[TILE_ROWS][TILE_VECTORS];
    UNROLLED for (int step = 0; step < RUN_STEPS; step++, weights += PANEL_STEP) {
        UNROLLED for (int row = 0; row < rows; row++) {
            int32_t four;
            memcpy(&four, x + row * BLOCK + 4 * (run * RUN_STEPS + step), 4);
            UNROLLED for (int v = 0; v < TILE_VECTORS; v++) {
                Run so_far = step ? runs[row][v] : run_start(sums[row][v], x + row * BLOCK, run);
                runs[row][v] = dot(so_far, (Ints){0} + four, (Ints)load(weights + v * 4 * LANES));
            }
        }
    }
    UNROLLED for (int row = 0; row < rows; row++) {
        UNROLLED for (int v = 0; v < TILE_VECTORS; v++) sums[row][v] = run_end(sums[row][v], runs[row][v]);
    }
}

INLINE void tile(Product *product, Index first, const int rows) {
    const char *weights = product->panel, *end = weights + product->depth * PANEL;
    const float *column_sums = (const float *)end;
    const uint8_t *x = product->x.bytes + first * BLOCK;
    Index x_step = product->rows * BLOCK;
    uintptr_t ahead = product->ahead, ahead_step = product->ahead_step;
    Ints sums[TILE_ROWS][TILE_VECTORS];
    UNROLLED for (int v = 0; v < TILE_VECTORS; v++) {
        Ints start = __builtin_convertvector(load(column_sums + v * LANES), Ints) * (int32_t)BYTE_SHIFT;
        UNROLLED for (int row = 0; row < rows; row++) sums[row][v] = start;
    }
    for (; weights < end; x += x_step) {
        _Pragma("GCC unroll 1") for (int run = 0; run < PADDING / 4 / RUN_STEPS; run++) {
            UNROLLED for (int line = 0; line < RUN_BYTES; line += LINE) {
                __builtin_prefetch((const void *)(ahead + (uintptr_t)line), 0, 2);
            }
            add_run(sums, x, run, weights, rows);
            weights += RUN_BYTES;
            ahead += ahead_step;
        }
    }
    product->ahead = ahead;
    const float *lows = product->x.lows + first, *steps = product->x.steps + first;
    Index columns = product->columns;
    float *out = product->out + first * columns;
    Floats floor = all(product->ending == RELU ? 0 : -INFINITY);
    int adds = product->ending == ADD;
    UNROLLED for (int row = 0; row < rows; row++, out += columns) {
        UNROLLED for (int v = 0; v < TILE_VECTORS; v++) {
            const float *terms = column_sums + v * LANES;
            Floats y = fused(to_floats(sums[row][v]), all(steps[row]), load(terms) * lows[row]);
            y = fused(y, load(terms + PANEL), load(terms + 2 * PANEL));
            store(out + v * LANES, adds ? y + load(out + v * LANES) : larger(y, floor));
        }
    }
}

static __attribute__((noinline)) void any_tile(Product *product, Index first, Index rows) {
#define TILE(height) \
    if (height <= TILE_ROWS) tile(product, first, height)
    WITH_FIXED_HEIGHT(rows, TILE)
}

void apply(const Linear *linear, Quantised x, Index rows, Ending ending, float *out) {
    Index tiles = (rows + TILE_ROWS - 1) / TILE_ROWS, bytes = panel_bytes(linear->depth);
    Index height = rows / tiles, taller = rows % tiles;  // tiles of like height, since a low one is slow
    uintptr_t ahead_step = (uintptr_t)(4 * RUN_STEPS * bytes / (linear->depth * tiles));
    Product product = {linear->panels, x, out, rows, linear->depth, linear->columns, ending, 0, ahead_step};
    for (Index column = 0; column < linear->columns; column += PANEL) {
        product.ahead = (uintptr_t)product.panel + (uintptr_t)bytes;
        for (Index number = 0, first = 0; number < tiles; first += height + (number++ < taller))
            any_tile(&product, first, height + (number < taller));
        product.panel += bytes;
        product.out += PANEL;
    }
}
