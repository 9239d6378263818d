"""An n-gram model as the hash table that `native/ngrams.h` reads."""

import numpy as np
from numpy.typing import NDArray

from latentmt.corpus.kneser_ney import Floats, Keys, Level
from latentmt.model.ngrams import Ngrams

_LOAD = 0.8  # the share of the slots that are used
_SPARE_SHARE = 0.4  # of the free slots, how many a fine-tuning may fill; look-ups slow down as they go
_UNITS_PER_NAT = 12
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def hash_table(levels: list[Level]) -> Ngrams:
    keys, probabilities, backoffs = map(np.concatenate, zip(*levels, strict=True))
    homes = int(len(keys) / _LOAD)
    starts, marks = _hashed(keys, homes)
    units = np.rint(np.log(backoffs) * _UNITS_PER_NAT).clip(-128, 127).astype(np.int8).view(np.uint8)
    slots = marks | units.astype(np.uint32) << 8 | _costs(probabilities)
    # Linear probing, all at once: in the order of their homes, each takes the first free slot.
    order, steps = np.argsort(starts, kind="stable"), np.arange(len(keys))
    places = np.maximum.accumulate(starts[order] - steps) + steps
    table = np.zeros(max(homes, places[-1] + 1) + 1, np.uint32)
    table[places] = slots[order]
    return Ngrams(table, homes, -np.log(np.append(1, levels[0].probabilities)).astype(np.float32))


def with_ngrams(earlier: Ngrams, levels: list[Level], weight: float) -> Ngrams:
    """The table, with `weight` times their probability added to each of the levels' n-grams.

    A table keeps no keys, so it can be neither rebuilt nor renormalised. The search needs neither.
    The shortest come first, so one that finds room has its context and its end there.
    """
    room = int(_SPARE_SHARE * np.count_nonzero(earlier.table == 0))
    table = np.pad(earlier.table, (0, room))
    for length, level in enumerate(levels, 1):
        sums = np.exp(_log_probabilities(earlier, level.keys, length)) + weight * level.probabilities
        starts, marks = _hashed(level.keys, earlier.homes)
        places, costs = _probed(table, starts, marks), _costs(sums)
        is_held = table[places] != 0
        table[places[is_held]] = table[places[is_held]] & 0xFFFFFF00 | costs[is_held]
        for at in np.flatnonzero(~is_held)[np.argsort(costs[~is_held], kind="stable")][:room]:
            place = places[at]
            while table[place]:
                place += 1
            table[place], room = marks[at] | costs[at], room - 1
    return earlier._replace(table=table[: max(earlier.homes, np.flatnonzero(table)[-1] + 1) + 1])


def _log_probabilities(ngrams: Ngrams, keys: Keys, length: int) -> Floats:
    """Of each key's newest piece after the others."""

    def slots(keys: Keys) -> NDArray[np.uint32]:
        return ngrams.table[_probed(ngrams.table, *_hashed(keys, ngrams.homes))]

    own = slots(keys)
    stored = -(own & 255).astype(float) / _UNITS_PER_NAT
    if length == 1:
        return stored
    backoffs = (slots(keys >> np.uint64(16)) >> 8).astype(np.uint8).view(np.int8) / _UNITS_PER_NAT
    shorter = _log_probabilities(ngrams, keys & np.uint64((1 << 16 * (length - 1)) - 1), length - 1)
    return np.where(own != 0, stored, backoffs + shorter)


def mixed(keys: Keys) -> Keys:
    hashes = keys * _MIXER
    return (hashes ^ hashes >> 32) * _MIXER


def _hashed(keys: Keys, homes: int) -> tuple[NDArray[np.int64], NDArray[np.uint32]]:
    """Where each key's probe starts, and its fingerprint in the place that a slot has for it."""
    hashes = mixed(keys)
    starts = ((hashes >> 32) * np.uint64(homes) >> 32).astype(np.int64)
    return starts, (hashes & 0xFFFF0000 | 0x10000).astype(np.uint32)


def _probed(
    table: NDArray[np.uint32], starts: NDArray[np.int64], marks: NDArray[np.uint32]
) -> NDArray[np.int64]:
    """Each key's slot, or the free one at which its probe ends."""
    places, going = starts.copy(), np.arange(len(starts))
    while len(going):
        slots = table[places[going]]
        going = going[(slots != 0) & (slots & 0xFFFF0000 != marks[going])]
        places[going] += 1
    return places


def _costs(probabilities: Floats) -> NDArray[np.uint32]:
    return np.rint(-np.log(probabilities) * _UNITS_PER_NAT).clip(0, 255).astype(np.uint32)
