"""Other people's designs on the kernels, and a student that starts from one."""

import random
from dataclasses import replace

import numpy as np
import pytest
import torch

from latentmt.architecture import LatentLayout, RefinerLayout, SearchWeights
from latentmt.decoding.beam_search import search
from latentmt.decoding.lattice_search import LatticeSearch
from latentmt.engines.native import library
from latentmt.engines.native.autoregressive import NativeTransformer, Steps
from latentmt.engines.native.encoder import NativeEncoder
from latentmt.engines.native.student import NativeEngine
from latentmt.engines.protocol import Lattice
from latentmt.engines.pytorch import load_engine
from latentmt.engines.torch_networks import build_network, open_network
from latentmt.model.folder import ModelFolder, write_description
from latentmt.model.importers.firefox import import_firefox
from latentmt.model.importers.marian import import_marian
from latentmt.model.importers.original import Original
from latentmt.model.importers.t5 import import_t5
from latentmt.model.ngrams import Ngrams
from latentmt.model.words import Words
from latentmt.networks.inherited import student_design
from latentmt.training.finishing.model_writer import write_int8_weights
from tests.model.importers.firefox_models import random_firefox
from tests.model.importers.hub_models import random_opus, random_t5

HUB_KINDS = ["t5", "later t5", "classic", "tc-big", "two-vocabularies"]
KINDS = [*HUB_KINDS, "firefox", "firefox with two vocabularies"]


def imported(folder, kind):
    """The model folder, and transformers' model if there is one."""
    files, out, original = folder / "files", folder / "model", None
    if kind.endswith("t5"):
        original = random_t5(files, kind != "t5")
        import_t5(Original(str(files)), out, "en", "de")
    elif kind in HUB_KINDS:
        original = random_opus(files, kind)
        import_marian(Original(str(files)), out, "en", "de")
    else:
        random_firefox(files, two_vocabularies=kind != "firefox", shortlist=kind == "firefox")
        import_firefox(files, out, "en", "de")
    return ModelFolder(out), original


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    return {kind: imported(tmp_path_factory.mktemp("design"), kind) for kind in KINDS}


def drawn(model, lengths=(1, 37, 9, 16)):
    """Sentences as the encoder reads them, and an output for each."""
    vocabularies, draw = model.vocabularies, random.Random(0).choices
    sources, targets = range(3, len(vocabularies.source) - 3), range(3, len(vocabularies.target) - 3)
    sentences = [[*vocabularies.before, *draw(sources, k=n), *vocabularies.after] for n in lengths]
    return sentences, [draw(targets, k=n + 3) for n in lengths]


def all_scores(network, sentence, output):
    """[positions, pieces]: each piece's log-probability after each beginning of the output."""
    steps, added = Steps(network, [sentence]), [network.start, *output]
    columns = []
    for piece in range(network.vocabulary):
        steps.roll_back(0, 0)
        columns.append(steps.extend([0], [added], 1, [[piece] * len(added)]).given_scores)
    return np.transpose(columns)


def assert_same_distributions(ours, logits, model):
    """Rounding to 7 bits moves a logit by a few hundredths of the logits' spread."""
    allowed = sorted(
        {*range(model.description.pieces)} - model.description.marks | {model.vocabularies.target.special.end}
    )
    theirs = logits[:, allowed].log_softmax(dim=-1).numpy()
    errors = np.abs(ours[:, allowed] - theirs) / theirs.std()
    assert errors.mean() < 0.04 and errors.max() < 0.3


@pytest.mark.parametrize("kind", HUB_KINDS)
def test_the_logits_are_those_of_transformers(models, kind):
    model, original = models[kind]
    network, ((sentence,), (output,)) = NativeTransformer(model), drawn(model, [30])
    with torch.no_grad():
        theirs = original(
            torch.tensor([sentence]), decoder_input_ids=torch.tensor([[network.start, *output]])
        )
    assert_same_distributions(all_scores(network, sentence, output), theirs.logits[0], model)
    states = NativeEncoder(model).states([sentence[-2:], sentence])[1]
    assert np.abs(states - theirs.encoder_last_hidden_state[0].numpy()).mean() < 0.04


def test_an_ssru_equals_pytorch(models):
    model, _ = models["firefox with two vocabularies"]
    (sentence,), (output,) = drawn(model, [12])
    teacher = open_network(model, "teacher")
    logits = teacher.logits(teacher(torch.tensor([sentence[:-1]]), torch.tensor([output])))[0]
    assert_same_distributions(all_scores(NativeTransformer(model), sentence, output), logits, model)


@pytest.mark.parametrize("kind", KINDS)
def test_neither_the_instruction_set_nor_the_batch_changes_a_search(models, kind):
    model, _ = models[kind]
    sentences, _ = drawn(model)
    plain, *others = (
        NativeTransformer(model, library=library.open_library(library.library_path(name)))
        for name in library.usable_instruction_sets()
    )
    for beam in (1, 3):
        expected = [search(plain, [sentence], beam)[0] for sentence in sentences]
        assert all(search(network, sentences, beam) == expected for network in (plain, *others))
        assert not any(model.description.marks & {*one.pieces} for own in expected for one in own)


@pytest.mark.parametrize("kind", ["t5", "classic", "firefox"])
def test_pieces_added_together_and_after_a_roll_back_score_as_single_steps_do(models, kind):
    model, _ = models[kind]
    network, (sentences, outputs) = NativeTransformer(model), drawn(model, [20, 23])
    inputs, expected = [[network.start, *output] for output in outputs], [[], []]
    single = Steps(network, sentences)
    for cache, own in enumerate(inputs):
        for piece in own:
            single.step([cache], [piece])
            expected[cache].append((single.pieces[0], single.scores[0]))
    steps = Steps(network, sentences)
    steps.extend([1, 0], [inputs[1][:17] + [5] * 6, inputs[0][:2] + [7] * 20])
    steps.roll_back(0, 2)
    steps.roll_back(1, 17)
    wanted = expected[0][2:], expected[1][17:]
    best = [[piece for piece, _ in own] for own in wanted]
    scored = steps.extend([0, 1], [inputs[0][2:], inputs[1][17:]], 3, best)
    assert list(zip(scored.pieces[::3], scored.scores[::3], strict=True)) == [*wanted[0], *wanted[1]]
    assert scored.given_scores == scored.scores[::3]


def test_what_a_cache_cannot_take_never_reaches_the_kernels(models):
    network = NativeTransformer(models["t5"][0])
    steps = Steps(network, [[5, 1]])
    for wrong, message in [
        (lambda: steps.extend([0], [[5] * (steps.room + 1)]), "full"),
        (lambda: steps.extend([0, 0], [[5], [5]]), "named once"),
        (lambda: steps.extend([0], [[]]), "at least one"),
        (lambda: steps.extend([0], [[network.vocabulary]]), "no piece"),
        (lambda: steps.extend([0], [[5]], 1, [[network.vocabulary]]), "no piece"),
        (lambda: steps.extend([0], [[5, 5]], 1, [[5]]), "one given piece"),
        (lambda: steps.roll_back(0, 1), "cannot go back"),
    ]:
        with pytest.raises(ValueError, match=message):
            wrong()
    steps.extend([0], [[5] * steps.room])
    with pytest.raises(ValueError, match="full"):
        steps.step([0], [5])


def with_student(model):
    description = replace(
        model.description,
        latent=LatentLayout(2, 2, True, 6, "ctc", 1.6),
        score=RefinerLayout(1, 0.7),
        blank_penalty=-1.5,
        max_pieces=100,
        design=student_design(model.description.design),
    )
    torch.manual_seed(0)
    networks = {name: build_network(name, description, imported=model) for name in ("latent", "score")}
    for name, tensor in networks["latent"].requires_grad_(False).named_parameters():
        size = networks["latent"].step_sizes.get(name, 0.2)
        if tensor.ndim == 1 or not tensor.any():
            tensor += 0.3 * size * torch.randn_like(tensor)
    write_int8_weights(model.path, networks | {"score": networks["score"].requires_grad_(False)})
    write_description(model.path, description)
    return ModelFolder(model.path)


@pytest.mark.parametrize("kind", ["t5", "later t5", "two-vocabularies", "firefox"])
def test_a_student_on_its_teachers_encoder_equals_pytorch(tmp_path, kind):
    model, _ = imported(tmp_path, kind)
    if model.has_shortlist:  # PyTorch offers every piece
        model.shortlist._replace(common=np.arange(model.description.pieces, dtype=np.uint16)).save(model.path)
    model = with_student(model)
    (sentences, outputs), engines = drawn(model), (NativeEngine(model), load_engine(model))
    z = np.random.default_rng(0).normal(size=(2, sum(map(len, sentences)), 6)).astype(np.float32)
    ours, theirs = (
        (
            source.mean,
            engine.score_move(source, z),
            engine.posterior_mean(source, outputs),
            engine.lattice(source, z, 2),
        )
        for engine in engines
        for source in [engine.encode(sentences)]
    )
    for found, expected in zip(ours[:3], theirs[:3], strict=True):
        assert np.abs(found - expected).mean() < 0.04 * expected.std()
    assert ours[3].lengths == theirs[3].lengths
    scores = np.reshape(theirs[3].scores, (-1, 2))
    assert np.abs(np.subtract(ours[3].scores[::2], scores[:, 0])).mean() < 0.04
    is_clear = scores[:, 0] - scores[:, 1] > 0.3
    best = [np.array(one[3].pieces[::2])[is_clear] for one in (ours, theirs)]
    np.testing.assert_equal(*best)
    assert is_clear.mean() > 0.2


def test_a_lattice_search_drops_the_marks_of_the_description(models):
    description = models["t5"][0].description
    pieces = np.array([[[4], [0], [4], [4], [1], [2], [3]]])  # T5's blank is 0, and its end 1
    lattice = Lattice.unpadded(pieces, np.zeros(pieces.shape), np.array([7]))
    tables = Ngrams.empty(description.pieces), Words.empty(description.pieces)
    found = LatticeSearch(library.kernels(), *tables, SearchWeights(0, 0), marks=description.marks, end=1)(
        lattice, 2
    )
    assert list(found[0][0].pieces) == lattice.best_paths(description.marks)[0].pieces == [4, 4, 2, 3]
