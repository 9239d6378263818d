import shutil
from array import array
from dataclasses import replace

import numpy as np
import pytest

from latentmt import LatentMTError, Translator
from latentmt.architecture import SearchWeights
from latentmt.decoding.latent_search import Inference, draw_latents, infer
from latentmt.decoding.refinement import refined
from latentmt.engines.native.student import NativeEngine
from latentmt.engines.protocol import Lattice
from latentmt.engines.pytorch import load_engine
from latentmt.evaluation.systems import Systems
from latentmt.model.folder import ModelFolder, write_description
from latentmt.text.subwords import BLANK
from tests import toy

LINES = toy.sources(100, seed=7)


@pytest.mark.parametrize(
    "system",
    ["teacher-beam", "teacher-beam@native", "teacher-greedy@torch", "shallow", "shallow@native", "cmlm"],
)
def test_the_baselines_learn_the_toy_language(ctc_run, system):
    assert toy.accuracy(LINES, Systems(ModelFolder(ctc_run)).build(system).translate(LINES)) > 0.7


def test_the_posterior_carries_the_choice_of_dialect(toy_run):
    model = ModelFolder(toy_run)
    engine, subwords, chosen = NativeEngine(model), model.subwords(), []
    for line in LINES:
        source = engine.encode([subwords.encode(line)])
        wanted = [subwords.encode(toy.translation(line, dialect)) for dialect in toy.DIALECTS]
        chosen.append(engine.decode(source, engine.posterior_mean(source, wanted)) == wanted)
    assert np.mean(chosen) > 0.8


@pytest.mark.parametrize("method", ["delta", "energy", "score"])
def test_refining_helps_latents_that_mix_the_dialects(toy_run, method):
    model = ModelFolder(toy_run)
    engine, subwords, before, after = load_engine(model), model.subwords(), [], []
    for seed, line in enumerate(LINES):
        source = engine.encode([subwords.encode(line)])
        z = draw_latents(engine, source, Inference(samples=4, seed=seed))
        for scores, latents in ((before, z), (after, refined(engine, source, z, method, 2))):
            scores.append(toy.accuracy([line] * 4, map(subwords.decode, engine.decode(source, latents))))
    assert np.mean(after) > np.mean(before) + 0.05


@pytest.mark.parametrize("rescore", [False, True])
def test_search_beats_the_prior_mean(toy_run, rescore):
    translator = Translator(toy_run)
    searched = toy.accuracy(
        LINES, translator.translate(LINES, refine="none", beam=1, samples=16, rescore=rescore)
    )
    assert searched > max(0.85, toy.accuracy(LINES, translator.translate(LINES, refine="none", beam=1)))


@pytest.mark.parametrize("engine", ["native", "torch"])
def test_searching_the_lattice_mixes_the_dialects_less(ctc_run, engine, tmp_path):
    # A reference's dialect is random, so the weights that BLEU chooses here are too.
    model = shutil.copytree(ctc_run / "model", tmp_path / "model")
    write_description(model, replace(ModelFolder(model).description, search=SearchWeights(0.8, -1.0)))
    translator = Translator(model, engine=engine, refine="none")
    searched, best_path = (toy.accuracy(LINES, translator.translate(LINES, beam=beam)) for beam in (8, 1))
    assert searched > best_path + 0.1


@pytest.mark.parametrize("refine", ["none", "delta", "energy", "score"])
def test_samples_without_noise_equal_plain_refinement(toy_run, refine):
    translator = Translator(toy_run)
    plain = translator.translate(LINES[:20], refine=refine)
    assert translator.translate(LINES[:20], refine=refine, samples=2, temperature=0) == plain


def test_a_seed_repeats_and_another_differs(ctc_run):
    def search(seed):
        return Translator(ctc_run).translate_detailed(LINES[:10], samples=4, refine="none", seed=seed)

    assert search(1) == search(1) != search(2)


@pytest.mark.parametrize("blank_decodes", [1, 2])
def test_a_sentence_does_not_vanish_when_the_decoder_writes_only_blanks(ctc_run, blank_decodes):
    model = ModelFolder(ctc_run)
    engine, sentence = NativeEngine(model), model.subwords().encode(LINES[0])
    blanks, lattice = (
        [Lattice(array("H", [BLANK] * 8), array("f", [0] * 8), 1, [1] * n) for n in (1, 8)],
        engine.lattice,
    )
    del blanks[blank_decodes:]
    engine.lattice = lambda *arguments: blanks.pop(0) if blanks else lattice(*arguments)
    ((found,),) = infer(engine, None, Inference(), [sentence])
    assert found.pieces and (found.pieces == sentence) == (blank_decodes == 2)


@pytest.mark.parametrize(
    "options",
    [
        {"steps": -1},
        {"steps": 65},
        {"samples": 0},
        {"samples": 257},
        {"temperature": float("nan")},
        {"seed": -1},
        {"beam": 0},
        {"beam": 65},
        {"refine": "beam"},
    ],
)
def test_settings_out_of_range_are_refused(ctc_run, options):
    with pytest.raises(LatentMTError, match=r"must be from|Use none, delta"):
        Translator(ctc_run).translate("The cat sees the dog.", **options)
