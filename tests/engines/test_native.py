import multiprocessing
import os
import pickle
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from latentmt import LatentMTError, Translator
from latentmt.architecture import Shape
from latentmt.decoding.beam_search import search
from latentmt.decoding.latent_search import Inference, draw_latents
from latentmt.engines.native import library
from latentmt.engines.native.autoregressive import NativeTransformer
from latentmt.engines.native.student import NativeEngine
from latentmt.engines.protocol import padded
from latentmt.engines.pytorch import load_engine
from latentmt.model.folder import ModelFolder
from latentmt.text.subwords import MASK
from tests.engines.random_model import MAX_PIECES, PIECES, random_model

LAYOUTS = {
    "whole vectors": (Shape(64, 128, 4),),
    "no multiple of a vector": (Shape(42, 75, 3), 5),
    "narrow": (Shape(12, 7, 2), 1, False),
    "predicted length": (Shape(40, 33, 1), 19, True, "length"),
}
_random = random.Random(0)
SENTENCES = [[_random.randrange(MASK + 1, PIECES) for _ in range(n)] for n in (1, MAX_PIECES, 2, 9, 16, 17)]
OUTPUTS = [[sentence[::-1], [], (sentence * 3)[:70]] for sentence in SENTENCES]
LINES = ["Where is the station?", "I like apples.", "We sleep a lot, and then we eat."] * 30


@pytest.fixture(scope="module", params=LAYOUTS)
def model(request, tmp_path_factory):
    return random_model(tmp_path_factory.mktemp("random"), *LAYOUTS[request.param])


def results(engine, sentences=SENTENCES, outputs=OUTPUTS):
    """What every network gives, as a table for each sentence."""
    source = engine.encode(sentences)
    z, count = draw_latents(engine, source, Inference(samples=3)), len(sentences)
    latents = {
        "mean": source.mean,
        "std": engine.prior_std(source),
        "score": engine.score_move(source, z),
        "posterior": engine.posterior_mean(source, [own[k] for k in range(3) for own in outputs]),
    }
    ends, lattice = np.cumsum(list(map(len, sentences))), engine.lattice(source, z, 2)
    pieces, scores = (
        np.split(np.reshape(part, (-1, 2)), np.cumsum(lattice.lengths)[:-1]) for part in lattice[:2]
    )
    return [
        {name: values[:, ends[at] - len(sentences[at]) : ends[at]] for name, values in latents.items()}
        | {"lengths": lattice.lengths[at::count], "teacher": teacher}
        | {"pieces": np.concatenate(pieces[at::count]), "scores": np.concatenate(scores[at::count])}
        for at, teacher in enumerate(engine.teacher_scores(sentences, outputs))
    ]


def test_every_network_equals_pytorch(model):
    compared = 0
    for ours, theirs in zip(results(NativeEngine(model)), results(load_engine(model)), strict=True):
        for name in ("mean", "std", "score", "posterior", "teacher"):
            np.testing.assert_allclose(ours[name], theirs[name], atol=0.05, err_msg=name)
        if ours["lengths"] == theirs["lengths"]:  # two predicted lengths can be all but tied
            np.testing.assert_allclose(ours["scores"][:, 0], theirs["scores"][:, 0], atol=0.08)
            clear = theirs["scores"][:, 0] - theirs["scores"][:, 1] > 0.15
            np.testing.assert_equal(ours["pieces"][clear, 0], theirs["pieces"][clear, 0])
            compared += 1
    assert compared >= len(SENTENCES) - 1


@pytest.mark.parametrize("name", library.INSTRUCTION_SETS[1:])
def test_each_instruction_set_equals_plain_c_bit_for_bit(model, name):
    if name not in library.usable_instruction_sets():
        pytest.skip(f"this processor lacks {name}")
    ours, plain = (library.open_library(library.library_path(one)) for one in (name, "plain"))
    np.testing.assert_equal(results(NativeEngine(model, ours)), results(NativeEngine(model, plain)))
    searches = [search(NativeTransformer(model, "teacher", one), SENTENCES, 3) for one in (ours, plain)]
    assert searches[0] == searches[1]


def test_a_batch_equals_its_sentences_on_any_thread(model):
    engine, tasks = NativeEngine(model), [([one], [own]) for one, own in zip(SENTENCES, OUTPUTS, strict=True)]
    with ThreadPoolExecutor(24) as pool:
        alone = list(pool.map(lambda task: results(engine, *task)[0], tasks * 8))
    np.testing.assert_equal(alone, results(engine) * 8)


@pytest.mark.parametrize("beam", [1, 4])
def test_steps_with_a_cache_score_as_a_whole_sentence_does(beam):
    model = ModelFolder()
    network, subwords = NativeTransformer(model, "teacher"), model.subwords()
    long = "My sister told me that her neighbours never open their windows before the sun has gone down."
    sentences = list(map(subwords.encode, [*LINES[:3], long]))
    found = search(network, sentences, beam)
    assert found == [search(network, [sentence], beam)[0] for sentence in sentences]
    scores = network.mean_log_probabilities(sentences, [[one.pieces for one in own] for own in found])
    np.testing.assert_allclose([[one.score for one in own] for own in found], scores, atol=0.01)
    assert len(found[-1][0].pieces) > 16 and all(len({*map(str, own)}) == beam for own in found)
    exact = load_engine(model)
    expected = exact.teacher.search(exact.tensor(padded(sentences[:2])), beam)
    assert [own[0].pieces for own in found[:2]] == expected


@pytest.mark.parametrize("sentence", [[], [PIECES], [7] * 1000])
def test_what_the_kernels_cannot_take_never_reaches_them(model, sentence):
    with pytest.raises(ValueError, match=r"positions|no piece"):
        NativeEngine(model).encode([sentence])


def test_latentmt_isa_caps_the_choice(monkeypatch):
    usable = library.usable_instruction_sets()
    for cap, chosen in [*zip(usable, usable, strict=True), ("AVX512VNNI", usable[-1]), ("", usable[-1])]:
        monkeypatch.setenv("LATENTMT_ISA", cap)
        assert library.instruction_set() == chosen
    monkeypatch.setenv("LATENTMT_ISA", "sse")
    with pytest.raises(LatentMTError, match="use plain, armv8, neon, ssse3"):
        Translator()


def test_without_kernels_nothing_translates(monkeypatch, tmp_path):
    monkeypatch.setattr(library, "FOLDER", tmp_path)
    with pytest.raises(LatentMTError, match=r"kernels cannot be loaded.*Install latentmt again"):
        Translator()


def test_the_native_engine_imports_no_other():
    script = "import sys, latentmt; latentmt.Translator().translate('Hi.', rescore=True); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"torch", "safetensors"} & {*loaded}


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_translator_with_threads_serves_a_pool_of_processes(method):
    translator = Translator(threads=2)
    expected = translator.translate(LINES)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.map_async(translator.translate, [LINES, LINES[0]]).get(120) == [expected, expected[0]]


def test_a_translator_with_threads_works_after_a_fork():
    translator = Translator(threads=2)
    expected = translator.translate(LINES)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: os._exit(translator.translate(LINES) != expected), daemon=True
    )
    child.start()
    child.join(120)
    assert child.exitcode == 0


def test_a_translator_outlives_a_change_of_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(Path(__file__).parent)
    translator = Translator("format-2")
    monkeypatch.chdir(tmp_path)
    for one in (translator, pickle.loads(pickle.dumps(translator))):
        assert one.translate("The cat sees the dog.", beam=2, rescore=True).endswith("god.")
