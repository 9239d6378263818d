from types import SimpleNamespace

import pytest

from latentmt.corpus.store import TokenStore, write_store
from latentmt.text.subwords import SLOT_PIECES
from latentmt.training.distil import distil
from latentmt.training.machine import Machine
from latentmt.training.recipe import DistilSettings

SLOT = SLOT_PIECES.start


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
    write_store(tmp_path / "corpus", [([100], reference)])
    teacher = SimpleNamespace(search=lambda sources, beam: [output])
    settings, machine = DistilSettings(beam=1, references=0), Machine("cpu", "float32")
    distil(TokenStore(tmp_path / "corpus"), teacher, settings, tmp_path, machine)
    assert list(TokenStore(tmp_path / "pairs")) == [([100], expected)]
