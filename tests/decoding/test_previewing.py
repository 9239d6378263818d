import os
import shutil

import numpy as np
import pytest

from latentmt import LatentMTError
from latentmt.decoding import previewing
from latentmt.engines.native.autoregressive import NativeTransformer, Steps
from latentmt.model import preview_fitting
from latentmt.model.folder import ModelFolder, write_description
from latentmt.model.importers.firefox import import_firefox
from latentmt.model.preview import PREVIEW
from latentmt.model.preview_fitting import fit_preview
from latentmt.model.weights import write_tensors
from tests.model.importers.firefox_models import SETTINGS, model_bytes, random_tensors, subwords

WIDTH, PIECES = 256, 3000


def states_of_rank(rank, count=1500):
    """Off centre, and with some channels far larger than others, as real ones are."""
    random = np.random.default_rng(0)
    states = random.normal(size=(count, rank)) @ random.normal(size=(rank, WIDTH)) / rank**0.5
    return ((states + 3) * np.exp(random.normal(size=WIDTH) / 4)).astype(np.float32)


def test_a_preview_estimates_the_logits_of_states_that_it_never_saw():
    table = np.random.default_rng(1).normal(1, 0.2, (PIECES, WIDTH)).astype(np.float32)
    states = states_of_rank(100)
    preview = fit_preview(table, np.zeros(PIECES, np.float32), states[50:])
    reduced = states[:50] @ preview.reduce.T + preview.shift
    estimates = reduced[:, :-1] @ preview.values.T * preview.scales + preview.means + reduced[:, -1:]
    assert preview.values.shape == (PIECES, 128)
    assert np.abs(estimates - states[:50] @ table.T).mean() < 0.1  # the logits' deviation is 10


def test_there_is_no_preview_where_none_finds_the_best_piece():
    table = np.random.default_rng(1).normal(size=(PIECES, WIDTH)).astype(np.float32)
    states = np.random.default_rng(2).normal(size=(1500, WIDTH)).astype(np.float32)
    assert fit_preview(table, np.zeros(PIECES, np.float32), states) is None


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """A model with no preview, and the same with one of rank 32. Most of its table is of a lower rank."""
    files, random = tmp_path_factory.mktemp("previewing"), np.random.default_rng(0)
    vocabulary = subwords(
        2500, 1, byte_fallback=True, user_defined_symbols=",".join(map("w{}".format, range(2000)))
    )
    (files / "vocab.spm").write_bytes(vocabulary)
    pieces = len(previewing.sentencepiece_of(vocabulary, files))
    tensors = random_tensors({"Wemb": pieces}, width=64, depths=(1, 1))
    tensors["Wemb"] = (
        tensors["Wemb"] / 4 + random.normal(size=(pieces, 24)) @ random.normal(size=(24, 64)) / 12
    )
    settings = SETTINGS | {"enc-depth": 1, "dec-depth": 1, "transformer-heads": 2}
    (files / "model.bin").write_bytes(
        model_bytes(tensors, "".join(map("{0[0]}: {0[1]}\n".format, settings.items())))
    )
    import_firefox(files, files / "whole", "en", "de")
    shutil.copytree(files / "whole", files / "previewed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(preview_fitting, "_LEAST_RANK", 32)
        previewing.add_previews(files / "previewed")
    return files / "whole", files / "previewed"


def test_a_preview_changes_neither_the_best_pieces_nor_their_log_probabilities(folders):
    added, found = list(range(300, 340)), []
    for model in map(ModelFolder, folders):
        steps = Steps(NativeTransformer(model), [list(range(400, 420))])
        found.append(steps.extend([0], [added], 4, [added[::-1]]))
    assert ModelFolder(folders[1]).preview("teacher").values.shape[1] == 32
    assert found[0].pieces == found[1].pieces
    np.testing.assert_allclose(found[0].scores, found[1].scores, atol=0.03)
    np.testing.assert_allclose(found[0].given_scores, found[1].given_scores, atol=0.03)


def test_rows_after_a_piece_that_falls_short_are_skipped_and_no_others(folders):
    network, added = NativeTransformer(ModelFolder(folders[1])), [list(range(300, 306))] * 2

    def scores(given, limits=()):
        return Steps(network, [list(range(400, 420))] * 2).extend([0, 1], added, 1, given, limits)

    best = list(scores(None).pieces[:6])
    given = [[*best[:2], 500, *best[3:]], best]
    whole, limited = scores(given), scores(given, [0.0, 0.0])
    assert whole.given_scores[2] < whole.scores[2]
    expected = [*whole.given_scores[:3], *[-np.inf] * 3, *whole.given_scores[6:]]
    assert list(limited.given_scores) == expected
    assert scores(given, [100.0, 0.0]) == whole


def test_fitting_again_leaves_the_folder_that_shares_the_file_alone(folders, tmp_path):
    shutil.copytree(
        folders[1], tmp_path / "linked", copy_function=os.link, ignore=shutil.ignore_patterns("model.json")
    )
    shutil.copy(folders[1] / "model.json", tmp_path / "linked")
    previewing.add_previews(tmp_path / "linked")  # no rank of the usual ones is cheap for so narrow a model
    assert ModelFolder(tmp_path / "linked").preview("teacher") is None
    assert ModelFolder(folders[1]).preview("teacher")


def test_a_preview_of_another_size_never_reaches_the_kernels(folders, tmp_path):
    model = ModelFolder(shutil.copytree(folders[1], tmp_path / "model"))
    preview = model.preview("teacher")
    write_tensors(model.path / PREVIEW, preview._replace(reduce=preview.reduce[1:]).tensors("teacher"))
    write_description(model.path, model.description)
    with pytest.raises(LatentMTError, match=r"preview\.bin is damaged"):
        NativeTransformer(ModelFolder(model.path))
