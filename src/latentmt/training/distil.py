"""A teacher's translations of the training sources, made in shards that survive a restart."""

import json
import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from latentmt.corpus.cleaning import fingerprint
from latentmt.corpus.store import TokenStore, write_store
from latentmt.engines.protocol import Pieces
from latentmt.files import write_text
from latentmt.text.subwords import SLOT_PIECES
from latentmt.training.budget import Allowance
from latentmt.training.machine import Machine
from latentmt.training.reporting import progress_bar

SHARD_SENTENCES = 2000
_GPU_SHARDS = 100  # translated together, since one has too few sentences of like length to fill a GPU
_LABEL_PIECES = 4

Search = Callable[[list[Pieces]], list[Pieces]]


def translate_in_shards(
    items: Iterable[Any],
    total: int,
    translate: Callable[[list[Any]], list[Any]],
    folder: Path,
    machine: Machine,
    allowance: Allowance,
    seconds: float | None = None,
) -> None:
    """Save `translate` of each shard that `folder` lacks, for `seconds` at most. Processes take turns."""
    started = time.monotonic()
    folder.mkdir(exist_ok=True)
    own = islice(enumerate(_runs(items, SHARD_SENTENCES)), machine.rank, None, machine.processes)
    missing = ((number, shard) for number, shard in own if not _shard_path(folder, number).exists())
    with progress_bar(folder.parent.name, machine.is_writer, allowance) as show:
        for group in _runs(missing, _GPU_SHARDS if machine.is_gpu else 1):
            outputs = iter(translate([item for _, shard in group for item in shard]))
            for number, shard in group:
                write_text(_shard_path(folder, number), json.dumps(list(islice(outputs, len(shard)))))
                show(number * SHARD_SENTENCES + len(shard), total)
            if seconds is not None and time.monotonic() - started > seconds:
                break
    machine.wait_for_all()


def _runs(items: Iterable[Any], size: int) -> Iterator[list[Any]]:
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


def _shard_path(folder: Path, number: int) -> Path:
    return folder / f"{number:06}.json"


def read_shards(folder: Path) -> Iterator[Any]:
    return chain.from_iterable(json.loads(path.read_bytes()) for path in sorted(folder.glob("*.json")))


def distil(
    store: TokenStore,
    count: int,
    search: Search,
    references: float,
    folder: Path,
    machine: Machine,
    allowance: Allowance,
) -> int:
    """Write `folder/pairs`: the store, with the teacher's translations in its first `count` pairs.

    Returns how many distinct sources those have.
    """
    keys = np.fromiter((fingerprint(repr(store[at][0]).encode()) for at in range(count)), np.int64, count)
    _, firsts, kinds = np.unique(keys, return_index=True, return_inverse=True)
    distinct, draws = np.sort(firsts), np.random.default_rng(0).random(count)
    # A teacher that gives a label none of its known translations does not know the word.
    labels = defaultdict(list)
    for at in np.flatnonzero(store.lengths[:count, 0] <= _LABEL_PIECES).tolist():
        labels[keys[at]].append(store[at][1])

    def translate(indices: list[int]) -> list[tuple[Pieces, Pieces]]:
        sources, targets = zip(*map(store.__getitem__, indices), strict=True)
        pairs = []
        for at, source, target, output in zip(indices, sources, targets, search([*sources]), strict=True):
            is_good = _is_sound(output, target) and output in labels.get(keys[at], [output])
            pairs.append((source, output if is_good and draws[at] >= references else target))
        return pairs

    def write() -> None:
        """A source keeps its weight: it stands as often as it did."""
        write_store(folder / "shards" / "pairs", read_shards(folder / "shards"))
        translated = TokenStore(folder / "shards" / "pairs")
        own = map(translated.__getitem__, distinct.searchsorted(firsts[kinds]))
        write_store(folder / "pairs", chain(own, map(store.__getitem__, range(count, len(store)))))

    if not machine.agreed((folder / "pairs").exists):
        translate_in_shards(distinct, len(distinct), translate, folder / "shards", machine, allowance)
        machine.agreed(write)
    machine.agreed(lambda: shutil.rmtree(folder / "shards", ignore_errors=True))
    return len(distinct)


def _is_sound(output: Pieces, reference: Pieces) -> bool:
    """A student would learn to lose a slot too, and a teacher's loops would inflate CTC's upsampling."""
    ours, theirs = (sorted(piece for piece in side if piece in SLOT_PIECES) for side in (output, reference))
    return 0 < len(output) <= 2 * len(reference) + 1 and ours == theirs
