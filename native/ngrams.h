// Reading a backed-off 4-gram model from its hash table.
#pragma once

#include "kernels.h"

enum { ORDER = 4 };
static const uint64_t MIXER = 0x9E3779B97F4A7C15u;
static const float NATS_PER_UNIT = 1.0f / 12;

typedef struct {
    uint64_t pieces;             // 16 bits each, the newest lowest
    int8_t backoffs[ORDER - 1];  // of its last 1, 2 and 3 pieces
    int8_t known;                // how many of those are in the table
} Context;

INLINE uint64_t mixed(uint64_t key) {
    uint64_t hash = key * MIXER;
    return (hash ^ hash >> 32) * MIXER;
}

INLINE const uint32_t *home(const Scorer *scorer, uint64_t hash) {
    return scorer->table + ((hash >> 32) * (uint64_t)scorer->homes >> 32);
}

// The newest `order + 1` pieces.
INLINE uint64_t newest(uint64_t pieces, int order) { return pieces & UINT64_MAX >> 16 * (ORDER - 1 - order); }

// A slot holds a fingerprint in 16 bits, then a backoff, then minus a log-probability. 0 means not found.
INLINE uint32_t look_up(const Scorer *scorer, uint64_t ngram) {
    uint64_t hash = mixed(ngram);
    uint32_t fingerprint = (uint32_t)(hash >> 16 & 0xffff) | 1;
    const uint32_t *slot = home(scorer, hash);
    while (*slot && *slot >> 16 != fingerprint) slot++;
    return *slot;
}

// Starts to load what `follow` will read. The table is far larger than the core's cache, and loads that are
// asked for together wait together.
INLINE void expect(const Scorer *scorer, const Context *context, Piece piece) {
    for (int order = 0; order <= context->known; order++)
        __builtin_prefetch(home(scorer, mixed(newest(context->pieces << 16 | piece, order))));
}

// log p(piece | context), and the context after it. An n-gram is in the table only with its ends.
INLINE float follow(const Scorer *scorer, Context *context, Piece piece) {
    Context next = {.pieces = context->pieces << 16 | piece};
    int units = -255, order = 0;
    for (; order <= context->known; order++) {
        uint32_t slot = look_up(scorer, newest(next.pieces, order));
        if (!slot) break;
        units = -(int)(slot & 255);
        if (order < ORDER - 1) next.backoffs[next.known++] = (int8_t)(slot >> 8);
    }
    for (Index longer = most(order, 1); longer <= context->known; longer++)
        units += context->backoffs[longer - 1];
    *context = next;
    return (float)units * NATS_PER_UNIT;
}
