from pathlib import Path

import pytest
import torch

import latentmt
from latentmt import LatentMTError
from latentmt.training.machine import denormals_flushed
from latentmt.training.muon import orthogonalised
from latentmt.training.objectives import kl_budget
from latentmt.training.recipe import load_recipe


@pytest.mark.parametrize(
    "path", sorted(Path(latentmt.__file__).parent.glob("recipes/*.toml")), ids=lambda path: path.stem
)
def test_a_built_in_recipe_loads_by_name_and_as_windows_saves_it(path, tmp_path):
    (tmp_path / "mine.toml").write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert load_recipe(str(tmp_path / "mine.toml"), {}) == load_recipe(path.stem, {})


def test_a_change_overrides_one_key():
    recipe = load_recipe("tiny", {"latent.upsampling": 2})
    assert (recipe.latent.upsampling, recipe.latent.steps) == (2.0, load_recipe("tiny", {}).latent.steps)


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("teacher.step", 1, r"Unknown setting teacher\.step\. The keys there are: .*steps"),
        ("teacher", 1, "must be a section"),
        ("teacher.steps", "many", "a whole number"),
        ("teacher.steps", -1, "0 or more"),
        ("teacher.dropout", 1, "is a share"),
        ("latent.upsampling", float("inf"), "above 0"),
        ("latent.output", "beam", "ctc or length"),
        ("shape.heads", 5, "multiple"),
        ("corpus.max_pieces", 900, "Lower corpus"),
    ],
)
def test_a_wrong_setting_is_named(key, value, message):
    with pytest.raises(LatentMTError, match=message):
        load_recipe("small", {key: value})


def test_zero_is_not_above_zero_where_denormals_are_flushed():
    with denormals_flushed(), pytest.raises(LatentMTError, match="above 0"):
        load_recipe("small", {"latent.upsampling": 0})


def test_the_kl_budget_holds_and_then_falls():
    assert [kl_budget(progress, 0.5) for progress in (0, 0.5, 0.75, 1)] == [1, 1, 0.75, 0.5]


@pytest.mark.parametrize("shape", [(32, 96), (96, 32)])
def test_muon_evens_out_singular_values(shape):
    matrices = 7 * torch.randn(2, *shape, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    gains = (left.mT @ orthogonalised(matrices) @ right.mT).diagonal(dim1=1, dim2=2)
    assert 0.6 < gains.min() <= gains.max() < 1.25


def test_bands_are_orthogonalised_each_alone():
    matrices = torch.randn(2, 96, 32, generator=torch.Generator().manual_seed(0))
    alone = torch.cat([orthogonalised(band) for band in matrices.split(8, dim=2)], dim=2)
    torch.testing.assert_close(orthogonalised(matrices, 8), alone)
    torch.testing.assert_close(orthogonalised(matrices, 7), orthogonalised(matrices))
