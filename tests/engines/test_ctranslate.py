import ctranslate2
import numpy as np
import pytest

from latentmt.engines.ctranslate.converted_transformer import ConvertedTransformer
from latentmt.engines.protocol import padded
from latentmt.engines.pytorch import load_engine
from latentmt.model.folder import ModelFolder
from tests import toy


def sentences(model, count=30):
    return list(map(model.subwords().encode, toy.sources(count, seed=5)))


def test_the_converted_teacher_translates_as_pytorch_does(ctc_run):
    model = ModelFolder(ctc_run)
    converted = ConvertedTransformer(ctc_run / "teacher" / "ctranslate2", model.subwords().pieces)
    engine, batch = load_engine(model), sentences(model)
    pairs = zip(
        converted.search(batch, 1), engine.teacher.search(engine.tensor(padded(batch)), 1), strict=True
    )
    assert np.mean([ours == theirs for ours, theirs in pairs]) > 0.85


def test_the_converted_teacher_scores_as_pytorch_does(ctc_run):
    model = ModelFolder(ctc_run)
    folder, pieces = ctc_run / "teacher" / "ctranslate2", model.subwords().pieces
    engine, converted, batch = load_engine(model), ctranslate2.Translator(str(folder)), sentences(model)
    outputs = ConvertedTransformer(folder, pieces).search(batch, 1)
    assert toy.accuracy(toy.sources(len(batch), seed=5), map(model.subwords().decode, outputs)) > 0.85
    for source, output in zip(batch, outputs, strict=True):
        (scored,) = converted.score_batch([[pieces[k] for k in source]], [[pieces[k] for k in output]])
        assert [np.mean(scored.log_probs)] == pytest.approx(
            engine.teacher_scores([source], [[output]])[0], abs=0.03
        )
