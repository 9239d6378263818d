import itertools

import pytest
import torch
from torch.nn import functional

from latentmt.architecture import Depth, LatentLayout, RefinerLayout, Shape
from latentmt.engines.protocol import collapse, padded
from latentmt.networks.cmlm import MaskedModel
from latentmt.networks.latent import Gaussian, LatentModel, kl_divergence
from latentmt.networks.layers import LayerCache
from latentmt.networks.length import length_transform
from latentmt.networks.losses import cross_entropy, ctc_loss, log_normaliser
from latentmt.networks.refiners import EnergyNetwork
from latentmt.networks.transformer import Transformer
from latentmt.text.subwords import BLANK, END, PAD

SHAPE, PIECES = Shape(16, 32, 2), 60
SOURCES = torch.tensor([[41, 42, 43, 44, 45], [46, 47, PAD, PAD, PAD]])
TARGETS = torch.tensor([[50, 51, 51, 52], [53, PAD, PAD, PAD]])


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("output", ["ctc", "length"])
def test_padding_changes_nothing_in_the_latent_model(output):
    model = LatentModel(PIECES, SHAPE, LatentLayout(2, 2, True, 4, output, 1.5)).eval()

    def last_sentence(source, target, lengths):
        h, mask = model.encode(source)
        z = model.posterior(h, mask, target).mean
        u = model.join(h, z)
        return (
            z[-1, :2],
            model.decode(source, u, mask, torch.tensor(lengths))[-1, :3],
            model.output_lengths(u, mask)[-1],
        )

    alone = last_sentence(SOURCES[1:, :2], TARGETS[1:, :1], [3])
    torch.testing.assert_close(last_sentence(SOURCES, TARGETS, [9, 3]), alone)


def test_padding_changes_nothing_in_the_baselines():
    teacher, masked = (
        Transformer(PIECES, SHAPE, Depth(1, 2)).eval(),
        MaskedModel(PIECES, SHAPE, Depth(1, 1)).eval(),
    )
    assert teacher.search(SOURCES, 3)[1] == teacher.search(SOURCES[1:, :2], 3)[0]
    assert masked.mask_predict(SOURCES, 3)[1] == masked.mask_predict(SOURCES[1:, :2], 3)[0]


@pytest.mark.parametrize("beam", [1, 3])
def test_a_search_of_a_batch_equals_those_of_its_sentences(beam):
    teacher = Transformer(PIECES, SHAPE, Depth(1, 2)).eval()
    teacher.embedding.table.data[END] *= 3
    sentences = [torch.randint(40, PIECES, (length,)).tolist() for length in (5, 1, 9, 3, 3, 7, 2, 8, 4)]
    alone = [teacher.search(torch.tensor([sentence]), beam)[0] for sentence in sentences]
    assert len(set(map(len, alone))) > 3  # so the batch drops its sentences in several rounds
    assert teacher.search(torch.as_tensor(padded(sentences)), beam) == alone


def test_the_cached_decoder_equals_the_uncached():
    model = Transformer(PIECES, SHAPE, Depth(2, 2)).eval()
    (h, mask), previous = model.encode(SOURCES), torch.randint(40, PIECES, (2, 6))
    x, real, cache = model.embedding(previous), previous != PAD, [LayerCache(), LayerCache()]
    steps = [model.decoder(x[:, j, None], real[:, : j + 1], h, mask, cache=cache) for j in range(6)]
    torch.testing.assert_close(torch.cat(steps, dim=1), model.decoder(x, real, h, mask, causal=True))


def test_the_kl_equals_the_librarys():
    q, p = (Gaussian.from_head(torch.randn(2, 3, 8)) for _ in range(2))
    expected = torch.distributions.kl_divergence(*(torch.distributions.Normal(*one) for one in (q, p)))
    torch.testing.assert_close(kl_divergence(q, p), expected.sum(dim=-1))


def test_a_narrow_length_transform_copies_the_nearest_vector():
    u, mask = torch.randn(1, 3, 4), torch.ones(1, 3, dtype=torch.bool)
    stretched = length_transform(u, mask, torch.tensor([6]), torch.tensor(0.01))
    torch.testing.assert_close(stretched, u.repeat_interleave(2, dim=1))


def test_the_cheap_ctc_loss_equals_the_plain_one_with_its_gradient():
    states, table = torch.randn(2, 7, 16, requires_grad=True), torch.randn(PIECES, 16) / 4
    lengths = torch.tensor([7, 3])
    scores = (states @ table.T).log_softmax(-1).transpose(0, 1)
    plain = functional.ctc_loss(scores, TARGETS, lengths, torch.tensor([4, 1]), BLANK, "sum")
    cheap = ctc_loss(states, lengths, table, TARGETS, sampled=0)
    torch.testing.assert_close(cheap, plain)
    torch.testing.assert_close(*(torch.autograd.grad(loss, states) for loss in (cheap, plain)))


def test_ctc_sums_the_alignments_that_collapse_to_the_target():
    states, table = torch.randn(1, 4, 16), torch.randn(PIECES, 16) / 4
    chances = (states[0] @ table.T).softmax(-1)
    paths = [path for path in itertools.product([BLANK, 50], repeat=4) if collapse(path) == [50, 50]]
    total = sum(chances[range(4), list(path)].prod() for path in paths)
    torch.testing.assert_close(
        ctc_loss(states, torch.tensor([4]), table, torch.tensor([[50, 50]]), 0), -total.log()
    )


def test_cross_entropy_equals_the_librarys():
    states, table = torch.randn(2, 4, 16), torch.randn(PIECES, 16)
    expected = functional.cross_entropy(
        (states @ table.T).mT, TARGETS, ignore_index=PAD, reduction="sum", label_smoothing=0.1
    )
    torch.testing.assert_close(cross_entropy(states, table, TARGETS, sampled=0), expected)


def test_the_sampled_softmax_is_near_the_full_one():
    states, table, wanted = torch.randn(5, 16), torch.randn(4000, 16) / 8, torch.arange(50, 55)
    sampled, full = log_normaliser(states, table, wanted, 500), (states @ table.T).logsumexp(-1)
    assert not torch.allclose(sampled, full)
    torch.testing.assert_close(sampled, full, atol=0.1, rtol=0)


def test_the_normalisers_gradient_equals_the_librarys():
    states, table = torch.randn(5, 16, requires_grad=True), torch.randn(PIECES, 16, requires_grad=True)
    weights = torch.randn(5)
    ours = torch.autograd.grad(log_normaliser(states, table, TARGETS, 0), (states, table), weights)
    theirs = torch.autograd.grad((states @ table.T).logsumexp(-1), (states, table), weights)
    torch.testing.assert_close(ours, theirs)


def test_the_energys_gradient_equals_finite_differences():
    network = EnergyNetwork(SHAPE, 4, RefinerLayout(1, 1.0)).eval()
    h, z, mask = torch.randn(2, 5, 16), torch.randn(2, 5, 4), SOURCES != PAD
    direction, step = torch.randn_like(z), 1e-2
    slope = (
        network.energy(h, mask, z + step * direction) - network.energy(h, mask, z - step * direction)
    ) / (2 * step)
    assert slope.abs().min() > 0.05
    torch.testing.assert_close(-(network(h, mask, z) * direction).sum(dim=(1, 2)), slope, atol=2e-3, rtol=0)
