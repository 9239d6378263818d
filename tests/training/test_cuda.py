"""What only a GPU can show."""

import copy
from dataclasses import replace

import pytest
import torch

import latentmt
from latentmt import Translator
from latentmt.engines.torch_networks import checked_device
from latentmt.networks.latent import Gaussian, LatentModel
from latentmt.networks.transformer import Transformer
from latentmt.text.subwords import PAD
from latentmt.training import loop
from latentmt.training.objectives import EvidenceLowerBound, NextPiece, WithoutLatent
from latentmt.training.recipe import load_recipe
from latentmt.translator.torch_backend import torch_backend
from tests import toy
from tests.training import test_inheriting

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

RECIPE = load_recipe("tiny", {"latent.posterior_noise": 0, "latent.sampled_pieces": 0})
LINES = toy.sources(30, seed=5)


@pytest.fixture(scope="module")
def model(train_toy, tmp_path_factory):
    baselines = {f"{name}.enabled": True for name in ("cmlm", "shallow", "no_latent")}
    return train_toy(tmp_path_factory.mktemp("cuda"), baselines, device="cuda")


@pytest.mark.parametrize(("precision", "tolerance"), [(torch.float32, 1e-3), (torch.bfloat16, 0.1)])
@pytest.mark.parametrize(
    ("objective", "network", "settings"),
    [
        (NextPiece, Transformer, RECIPE.teacher),
        (EvidenceLowerBound, LatentModel, RECIPE.latent),
        (EvidenceLowerBound, LatentModel, replace(RECIPE.latent, output="length")),
        (WithoutLatent, LatentModel, RECIPE.latent),
    ],
)
def test_a_gradient_equals_the_cpus(objective, network, settings, precision, tolerance, monkeypatch):
    monkeypatch.setattr(Gaussian, "sample", lambda self: self.mean + self.std)  # the devices draw differently
    torch.manual_seed(0)
    module = objective(network(200, RECIPE.shape, settings), settings)
    source, target = torch.randint(40, 200, (2, 16, 9))
    source[::2, 6:], target[::3, 5:] = PAD, PAD

    def gradient(device):
        own = copy.deepcopy(module).to(checked_device(device))
        with torch.autocast("cuda", enabled=precision != torch.float32, dtype=torch.bfloat16):
            loss = own(source.to(device), target.to(device), 0.5).total
        loss.backward()
        return torch.cat([one.grad.flatten().cpu() for one in own.parameters() if one.requires_grad])

    exact = gradient("cpu")
    assert (gradient("cuda") - exact).norm() < tolerance * exact.norm()


def test_every_system_learns_the_toy_task(model, corpus):
    assert toy.accuracy(LINES, Translator(model, device="cuda").translate(LINES)) > 0.7
    rows = latentmt.evaluate(corpus / "val", model, device="cuda")
    assert {"cmlm", "shallow", "no-latent", "energy", "search"} <= {row["system"] for row in rows}
    assert min(row["bleu"] for row in rows if row["system"] != "cmlm-1") > 10  # one pass mixes the dialects


def test_the_gpu_translates_as_the_cpu_does(model):
    ours, theirs = (Translator(model, engine="torch", device=one).translate(LINES) for one in ("cuda", "cpu"))
    assert sum(one == other for one, other in zip(ours, theirs, strict=True)) >= len(LINES) - 2


def test_a_wide_search_of_many_short_sentences_fits_the_kernels():
    # CUDA's grids hold 65,535 rows on some axes.
    teacher = Transformer(200, RECIPE.shape, RECIPE.teacher).eval()
    found = torch_backend(teacher, 8, checked_device("cuda"))([[50]] * 20_000)
    assert len(found) == 20_000 and found[0] == found[-1]


@pytest.mark.parametrize(("first", "then"), [("cuda", "cpu"), ("cpu", "cuda"), ("cuda", "cuda")])
def test_a_stage_resumes_on_either_device(train_toy, tmp_path, monkeypatch, first, then):
    save = loop.save_checkpoint

    def save_and_stop(folder, network, optimiser, progress):
        if progress.step == 50:
            save(folder, network, optimiser, progress)
            raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(loop, "CHECKPOINT_SECONDS", 0)
        patched.setattr(loop, "save_checkpoint", save_and_stop)
        train_toy(tmp_path, device=first)
    model = train_toy(tmp_path, device=then)
    assert "teacher: resuming at step 50." in (tmp_path / "train.log").read_text()
    assert toy.accuracy(LINES, Translator(model).translate(LINES)) > 0.7


def test_a_model_is_fine_tuned(model, train_toy, tmp_path):
    tuned = train_toy(tmp_path, init=model, device="cuda")
    assert toy.accuracy(LINES, Translator(tuned).translate(LINES)) > 0.7


@pytest.mark.parametrize("family", test_inheriting.FAMILIES)
def test_a_student_inherits_and_its_teacher_translates(family, tmp_path):
    test_inheriting.FAMILIES[family](tmp_path / "teacher")
    (tmp_path / "more.en").write_text("\n".join(LINES[:5]))
    given = [test_inheriting.write_pairs(tmp_path), tmp_path / "more.en"]
    model = test_inheriting.train(given, tmp_path / "teacher", tmp_path / "run", device="cuda")
    assert test_inheriting.accuracy(Translator(model, device="cuda").translate(test_inheriting.LINES)) > 0.7


def test_a_budget_of_minutes_buys_steps(train_toy, tmp_path):
    train_toy(tmp_path, minutes=0.2, until="teacher", device="cuda")
    assert "minutes buy" in (tmp_path / "train.log").read_text()
