"""A teacher's translations of the training sources, made in shards that survive a restart."""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from latentmt.corpus.cleaning import fingerprint
from latentmt.corpus.store import TokenStore, write_store
from latentmt.engines.ctranslate import Autoregressive
from latentmt.engines.protocol import Pieces
from latentmt.files import write_text
from latentmt.text.subwords import SLOT_PIECES
from latentmt.training.machine import Machine
from latentmt.training.recipe import DistilSettings
from latentmt.training.reporting import progress_bar

SHARD_SENTENCES = 2000


def translate_in_shards(
    items: Iterable[Any],
    total: int,
    translate: Callable[[list[Any]], list[Any]],
    folder: Path,
    machine: Machine,
) -> None:
    """Save `translate` of each shard that `folder` lacks. The processes take turns."""
    folder.mkdir(exist_ok=True)
    remaining = iter(items)
    shards = iter(lambda: list(islice(remaining, SHARD_SENTENCES)), [])
    with progress_bar(folder.parent.name, machine.is_writer) as show:
        for number, shard in enumerate(shards):
            path = folder / f"{number:06}.json"
            if number % machine.processes == machine.rank and not path.exists():
                write_text(path, json.dumps(translate(shard)))
            show(number * SHARD_SENTENCES + len(shard), total)
    machine.accelerator.wait_for_everyone()


def read_shards(folder: Path) -> Iterator[Any]:
    return chain.from_iterable(json.loads(path.read_bytes()) for path in sorted(folder.glob("*.json")))


def distil(
    store: TokenStore, teacher: Autoregressive, settings: DistilSettings, folder: Path, machine: Machine
) -> int:
    """Write `folder/pairs`: each distinct source once, with the teacher's translation. Returns how many."""
    keys = np.fromiter((fingerprint(repr(source).encode()) for source, _ in store), np.int64, len(store))
    distinct = np.sort(np.unique(keys, return_index=True)[1])

    def translate(indices: list[int]) -> list[tuple[Pieces, Pieces]]:
        pairs = [store[index] for index in indices]
        outputs = teacher.search([source for source, _ in pairs], settings.beam)
        draws = np.random.default_rng(indices[0]).random(len(pairs))
        return [
            (source, output if draw >= settings.references and _is_sound(output, reference) else reference)
            for (source, reference), output, draw in zip(pairs, outputs, draws, strict=True)
        ]

    if not machine.agreed((folder / "pairs").exists):
        translate_in_shards(distinct, len(distinct), translate, folder / "shards", machine)
        machine.agreed(lambda: write_store(folder / "pairs", read_shards(folder / "shards")))
    machine.agreed(lambda: shutil.rmtree(folder / "shards", ignore_errors=True))
    return len(distinct)


def _is_sound(output: Pieces, reference: Pieces) -> bool:
    """A student would learn to lose a slot too, and a teacher's loops would inflate CTC's upsampling."""
    ours, theirs = (sorted(piece for piece in side if piece in SLOT_PIECES) for side in (output, reference))
    return 0 < len(output) <= 2 * len(reference) + 1 and ours == theirs
