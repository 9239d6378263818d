"""An n-gram model as the hash table that `native/ngrams.h` reads."""

import numpy as np

from latentmt.corpus.ngrams import Level
from latentmt.engines.ngrams import Ngrams

_LOAD = 0.8  # the share of the slots that are used
_UNITS_PER_NAT = 12
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def hash_table(levels: list[Level]) -> Ngrams:
    keys, probabilities, backoffs = map(np.concatenate, zip(*levels, strict=True))
    hashes = keys * _MIXER
    hashes = (hashes ^ hashes >> 32) * _MIXER
    homes = int(len(keys) / _LOAD)
    starts = ((hashes >> 32) * np.uint64(homes) >> 32).astype(np.int64)
    costs = np.rint(-np.log(probabilities) * _UNITS_PER_NAT).clip(0, 255).astype(np.uint32)
    units = np.rint(np.log(backoffs) * _UNITS_PER_NAT).clip(-128, 127).astype(np.int8).view(np.uint8)
    slots = (hashes & 0xFFFF0000 | 0x10000).astype(np.uint32) | units.astype(np.uint32) << 8 | costs
    # Linear probing, all at once: in the order of their homes, each takes the first free slot.
    order, steps = np.argsort(starts, kind="stable"), np.arange(len(keys))
    places = np.maximum.accumulate(starts[order] - steps) + steps
    table = np.zeros(max(homes, places[-1] + 1) + 1, np.uint32)
    table[places] = slots[order]
    return Ngrams(table, homes, -np.log(np.append(1, levels[0].probabilities)).astype(np.float32))
