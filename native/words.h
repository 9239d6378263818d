// Spelling words from pieces, and finding them in a Bloom filter. engines/words.py has the layout.
#pragma once

#include "ngrams.h"

// A word is a hash of its letters, and 0 before its first.
INLINE uint32_t spelt(const Scorer *scorer, uint32_t word, Piece piece) {
    return word * scorer->spellings[piece].factor + scorer->spellings[piece].letters;
}

INLINE int ends_word(const Scorer *scorer, Piece piece) { return !scorer->spellings[piece].factor; }

INLINE const uint32_t *cell_of(const Scorer *scorer, uint32_t word) {
    return scorer->words + (mixed(word) >> 32 & (uint64_t)(scorer->cells - 1));
}

INLINE int is_unknown(const Scorer *scorer, uint32_t word) {
    uint64_t hash = mixed(word);
    uint32_t bits =
        1u << (hash >> 12 & 31) | 1u << (hash >> 17 & 31) | 1u << (hash >> 22 & 31) | 1u << (hash >> 27 & 31);
    return word && ~*cell_of(scorer, word) & bits;
}
