"""What can be known of CUDA without a GPU."""

import ctypes
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch
from torch._subclasses.fake_tensor import FakeTensorMode

from latentmt import LatentMTError
from latentmt.corpus.store import TokenStore, write_store
from latentmt.engines.ctranslate.converted_transformer import ctranslate2_runs_on
from latentmt.engines.torch_networks import checked_device
from latentmt.networks.cmlm import MaskedModel
from latentmt.networks.latent import LatentModel
from latentmt.networks.transformer import Transformer
from latentmt.training.checkpoints import Progress
from latentmt.training.loop import Trainer
from latentmt.training.machine import Machine
from latentmt.training.objectives import EvidenceLowerBound, MaskedPieces, NextPiece, WithoutLatent
from latentmt.training.recipe import load_recipe
from latentmt.training.work.networks import _schedule

RECIPE = load_recipe("tiny", {"latent.dropout": 0.1, "latent.sampled_pieces": 20})
OBJECTIVES = [
    (NextPiece, Transformer, RECIPE.teacher),
    (EvidenceLowerBound, LatentModel, RECIPE.latent),
    (EvidenceLowerBound, LatentModel, replace(RECIPE.latent, output="length")),
    (WithoutLatent, LatentModel, RECIPE.latent),
    (MaskedPieces, MaskedModel, RECIPE.cmlm),
]
each_objective = pytest.mark.parametrize(("objective", "network", "settings"), OBJECTIVES)


@pytest.fixture
def without_ctc(monkeypatch):
    """PyTorch's CTC reads its lengths, so it cannot run without values."""
    monkeypatch.setattr(torch.nn.functional, "ctc_loss", lambda scores, *_, **__: scores.sum())


@each_objective
def test_a_step_reads_nothing_from_the_device(
    objective, network, settings, tmp_path, without_ctc, monkeypatch
):
    # A tensor on the meta device has no values, so any reading raises.
    write_store(tmp_path / "pairs", [([50] * size, [60, 61, 62][:size]) for size in (2, 3, 3)])
    machine, adam = Machine("cpu", "float32"), torch.optim.AdamW
    machine.device, machine.autocast = torch.device("meta"), torch.enable_grad
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: torch.enable_grad())
    monkeypatch.setattr(torch.optim, "AdamW", lambda *given, fused, **options: adam(*given, **options))
    monkeypatch.setattr(torch.nn.utils, "clip_grad_norm_", lambda *_, **__: torch.empty((), device="meta"))
    module = objective(network(200, RECIPE.shape, settings, settings.dropout), settings)
    progress = Progress(9)
    Trainer(module, TokenStore(tmp_path / "pairs"), settings, machine, 1, tmp_path).step(progress)
    assert (progress.step, progress.tokens) == (1, 16)


@each_objective
def test_a_loss_mixes_no_tensor_of_the_host_with_the_devices(
    objective, network, settings, without_ctc, monkeypatch
):
    # Fake tensors check every operation's devices. A build without CUDA cannot index those that claim it.
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: torch.no_grad())
    with FakeTensorMode(allow_non_fake_inputs=True), torch.device("meta"):
        module = objective(network(200, RECIPE.shape, settings, settings.dropout), settings)
        source, target = torch.ones(3, 5, dtype=torch.long), torch.ones(3, 6, dtype=torch.long)
    with source.fake_mode, torch.no_grad():
        assert module(source, target, 0.5).total.device.type == "meta"
        with pytest.raises(RuntimeError, match="device"):
            module(source, torch.ones(3, 6, dtype=torch.long), 0.5)


def test_cuda_is_never_replaced_by_the_cpu(monkeypatch):
    Machine("cpu", "float32")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(LatentMTError, match="no CUDA device"):
        Machine("cuda", "float32")
    for name, value in {
        "is_available": True,
        "device_count": 2,
        "current_device": 0,
        "set_device": None,
    }.items():
        monkeypatch.setattr(torch.cuda, name, lambda *_, value=value: value)
    monkeypatch.setenv("LOCAL_RANK", "1")
    assert Machine("cuda", "float32").device == torch.device("cuda", 1)
    assert checked_device("cuda") and not torch.backends.cuda.cudnn_sdp_enabled()


def test_ctranslate2_is_not_given_a_gpu_without_its_cublas(monkeypatch):
    def missing(name):
        raise OSError(name)

    monkeypatch.setattr(pytest.importorskip("ctranslate2"), "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(ctypes, "CDLL", lambda _: None)
    assert ctranslate2_runs_on("cuda")
    monkeypatch.setattr(ctypes, "CDLL", missing)
    assert ctranslate2_runs_on("cpu") and not ctranslate2_runs_on("cuda")


@pytest.mark.parametrize(("tokens", "size"), [(10**4, 2000), (4 * 10**5, 4000), (10**8, 16_000)])
def test_a_gpus_batch_grows_as_far_as_the_corpus_allows(tokens, size):
    recipe = load_recipe("small", {})
    run = SimpleNamespace(adapted=None, recipe=recipe, machine=SimpleNamespace(is_gpu=True, processes=1))
    schedule = _schedule(run, recipe.latent, tokens)
    assert (schedule.batch_tokens, schedule.accumulate) == (size, 1)
