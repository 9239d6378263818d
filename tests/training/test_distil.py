from types import SimpleNamespace

import pytest

from latentmt.corpus.store import TokenStore, write_store
from latentmt.text.subwords import SLOT_PIECES
from latentmt.training.budget import Allowance
from latentmt.training.distil import SHARD_SENTENCES, distil, read_shards, translate_in_shards
from latentmt.training.machine import Machine

SLOT, SENTENCE, LABEL = SLOT_PIECES.start, [100] * 5, [100]


def distilled(folder, pairs, output, count=None):
    write_store(folder / "corpus", pairs)
    store, machine = TokenStore(folder / "corpus"), Machine("cpu", "float32")
    distil(
        store, count or len(store), lambda sources: [*map(output, sources)], 0, folder, machine, Allowance()
    )
    return [target for _, target in TokenStore(folder / "pairs")]


@pytest.mark.parametrize(
    ("reference", "output", "expected"),
    [
        ([101], [102, 103], [102, 103]),
        ([101], [], [101]),
        ([101, SLOT], [102], [101, SLOT]),
        ([101], [102] * 4, [101]),
    ],
    ids=["sound", "empty", "lost slot", "loop"],
)
def test_an_unsound_translation_gives_way_to_the_reference(tmp_path, reference, output, expected):
    assert distilled(tmp_path, [(SENTENCE, reference)], lambda _: output) == [expected]


@pytest.mark.parametrize(("output", "expected"), [([102], [102]), ([103], [101])])
def test_a_label_gets_one_of_its_references(tmp_path, output, expected):
    assert distilled(tmp_path, [(LABEL, [101]), (LABEL, [102])], lambda _: output) == [expected] * 2


def test_a_source_keeps_its_weight_and_kept_pairs_their_targets(tmp_path):
    pairs = [([first] * 5, [101]) for first in (120, 110, 120, 130, 110)]
    assert distilled(tmp_path, pairs, lambda source: source[:1], 4) == [[120], [110], [120], [130], [101]]


def test_a_gpu_translates_the_missing_shards_together(tmp_path):
    items, calls = range(3 * SHARD_SENTENCES + 5), []

    def translate(some):
        calls.append(len(some))
        return [-item for item in some]

    def run(is_gpu):
        machine = SimpleNamespace(rank=0, processes=1, is_writer=True, is_gpu=is_gpu, wait_for_all=lambda: 0)
        translate_in_shards(items, len(items), translate, tmp_path, machine, Allowance())

    run(is_gpu=False)
    for shard in sorted(tmp_path.iterdir())[1::2]:
        shard.unlink()
    run(is_gpu=True)
    assert calls == [SHARD_SENTENCES] * 3 + [5, SHARD_SENTENCES + 5]
    assert list(read_shards(tmp_path)) == [-item for item in items]
