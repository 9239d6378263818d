import numpy as np
import pytest

from latentmt import LatentMTError, Translator
from latentmt.engines.folder import ModelFolder
from latentmt.engines.onnx import OnnxEngine
from latentmt.engines.pytorch import load_engine
from latentmt.evaluation.systems import Systems
from latentmt.inference.refinement import refined
from latentmt.inference.search import Inference, draw_latents, infer
from tests import toy

LINES = toy.sources(100, seed=7)


@pytest.mark.parametrize("system", ["teacher-beam", "teacher-greedy@torch", "shallow", "cmlm"])
def test_the_baselines_learn_the_toy_language(ctc_run, system):
    assert toy.accuracy(LINES, Systems(ModelFolder(ctc_run)).build(system).translate(LINES)) > 0.7


def test_the_posterior_carries_the_choice_of_dialect(toy_run):
    model = ModelFolder(toy_run)
    engine, subwords, chosen = OnnxEngine(model), model.subwords(), []
    for line in LINES:
        source = engine.encode(subwords.encode(line))
        wanted = [subwords.encode(toy.translation(line, dialect)) for dialect in toy.DIALECTS]
        chosen.append(engine.decode(source, engine.posterior_mean(source, wanted)) == wanted)
    assert np.mean(chosen) > 0.8


@pytest.mark.parametrize("method", ["delta", "energy", "score"])
def test_refining_helps_latents_that_mix_the_dialects(toy_run, method):
    model = ModelFolder(toy_run)
    engine, subwords, before, after = load_engine(model), model.subwords(), [], []
    for seed, line in enumerate(LINES):
        source = engine.encode(subwords.encode(line))
        z = draw_latents(source, Inference(samples=4, seed=seed))
        for scores, latents in ((before, z), (after, refined(engine, source, z, method, 2))):
            scores.append(toy.accuracy([line] * 4, map(subwords.decode, engine.decode(source, latents))))
    assert np.mean(after) > np.mean(before) + 0.05


@pytest.mark.parametrize("rescore", [False, True])
def test_search_beats_the_prior_mean(toy_run, rescore):
    translator = Translator(toy_run)
    searched = toy.accuracy(LINES, translator.translate(LINES, refine="none", samples=16, rescore=rescore))
    assert searched > max(0.85, toy.accuracy(LINES, translator.translate(LINES, refine="none")))


@pytest.mark.parametrize("refine", ["none", "delta", "energy", "score"])
def test_samples_without_noise_equal_plain_refinement(toy_run, refine):
    translator = Translator(toy_run)
    plain = translator.translate(LINES[:20], refine=refine)
    assert translator.translate(LINES[:20], refine=refine, samples=2, temperature=0) == plain


def test_a_seed_repeats_and_another_differs(ctc_run):
    def search(seed):
        return Translator(ctc_run).translate_detailed(LINES[:10], samples=4, refine="none", seed=seed)

    assert search(1) == search(1) != search(2)


def test_a_sentence_does_not_vanish_when_the_prior_mean_writes_only_blanks(ctc_run):
    model = ModelFolder(ctc_run)
    engine = OnnxEngine(model)
    engine.shortcut = lambda sentence, score_step: []
    assert infer(engine, model.subwords().encode(LINES[0]), Inference())[0].pieces


@pytest.mark.parametrize(
    "options",
    [
        {"steps": -1},
        {"steps": 65},
        {"samples": 0},
        {"samples": 257},
        {"temperature": float("nan")},
        {"seed": -1},
        {"refine": "beam"},
    ],
)
def test_settings_out_of_range_are_refused(ctc_run, options):
    with pytest.raises(LatentMTError, match=r"must be from|Use none, delta"):
        Translator(ctc_run).translate("The cat sees the dog.", **options)
