"""The modules that build our own networks also build other people's, and students that start from them."""

from dataclasses import replace

import pytest
import torch

from latentmt.architecture import LatentLayout
from latentmt.engines.protocol import padded
from latentmt.engines.torch_networks import build_network, open_network
from latentmt.model.folder import ModelFolder
from latentmt.model.importers.firefox import import_firefox
from latentmt.model.importers.marian import import_marian
from latentmt.model.importers.original import Original
from latentmt.model.importers.t5 import import_t5
from latentmt.networks.inherited import student_design
from latentmt.networks.losses import ctc_loss
from tests.model.importers.firefox_models import random_firefox
from tests.model.importers.hub_models import random_opus, random_t5

SOURCES, TARGETS = [[40, 41, 42, 43, 44, 45, 46], [50, 51]], [[*range(20, 50)], [60, 61, 62]]


def imported(kind, folder):
    """Our model, and transformers' where it has one."""
    original = None
    if kind.startswith("t5"):
        original = random_t5(folder / "in", later=kind == "t5-later")
        import_t5(Original(str(folder / "in")), folder / "out", "en", "de")
    elif kind == "firefox":
        random_firefox(folder / "in", two_vocabularies=True)
        import_firefox(folder / "in", folder / "out", "en", "de")
    else:
        original = random_opus(folder / "in", kind)
        import_marian(Original(str(folder / "in")), folder / "out", "en", "de")
    return ModelFolder(folder / "out"), original


def tensor(sentences):
    return torch.as_tensor(padded(sentences))


@pytest.mark.parametrize("kind", ["t5", "t5-later", "classic", "two-vocabularies"])
def test_a_teachers_logits_are_those_of_transformers(tmp_path, kind):
    model, original = imported(kind, tmp_path)
    teacher, around = open_network(model, "teacher"), model.vocabularies
    ours = teacher.logits(teacher(tensor(SOURCES), tensor(TARGETS)))
    for own, source, target in zip(ours, SOURCES, TARGETS, strict=True):
        theirs = original(
            input_ids=tensor([[*around.before, *source, *around.after]]),
            decoder_input_ids=tensor([[original.config.decoder_start_token_id, *target]]),
        ).logits[0]
        assert (own[: len(theirs)] - theirs).norm() < 0.08 * (theirs - theirs.mean(dim=0)).norm()  # 7 bits


@pytest.mark.parametrize("kind", ["t5", "firefox"])
def test_a_search_step_by_step_finds_what_one_pass_scores_best(tmp_path, kind):
    teacher = open_network(imported(kind, tmp_path)[0], "teacher")
    for source, found in zip(SOURCES, teacher.search(tensor(SOURCES), 1), strict=True):
        logits = teacher.logits(teacher(tensor([source]), tensor([found])))[0]
        logits[:, 0] -= 99 * (kind == "t5")  # its padding is never written
        assert len(found) > 3 and logits.argmax(dim=-1)[:-1].tolist() == found


@pytest.mark.parametrize("kind", ["t5", "classic", "firefox"])
def test_a_student_saves_only_its_own_weights_and_ignores_padding(tmp_path, kind):
    model = imported(kind, tmp_path)[0]
    layout, design = LatentLayout(2, 1, True, 4, "ctc", 1.5), student_design(model.description.design)
    student = build_network("latent", replace(model.description, latent=layout, design=design), 0, model)
    assert not [name for name in student.state_dict() if name.startswith(("encoder", "embedding", "output"))]
    for parameter in student.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)

    def losses(source, target):
        h, mask = student.encode(source)
        u = student.join(h, student.posterior(h, mask, target).mean)
        lengths = student.output_lengths(u, mask)
        states = student.decode(source, u, mask, lengths)
        table, biases = student.output_layer()
        ours = ctc_loss(states, lengths, table, target, 0, biases, student.blank)
        scores = student.logits(states).log_softmax(dim=-1).transpose(0, 1)
        sizes = (target != 0).sum(dim=1)
        return torch.stack(
            [ours, torch.nn.functional.ctc_loss(scores, target, lengths, sizes, student.blank, "sum")]
        )

    targets = [[30, 30, 31, 32], [60]]
    together = losses(tensor(SOURCES), tensor(targets))
    apart = sum(losses(tensor([one]), tensor([other])) for one, other in zip(SOURCES, targets, strict=True))
    torch.testing.assert_close(together, apart[1].expand(2), rtol=1e-4, atol=1e-3)
