import ctranslate2
import numpy as np
import onnx
import pytest

from latentmt.engines.ctranslate import Autoregressive
from latentmt.engines.folder import PACKAGED_MODEL, ModelFolder
from latentmt.engines.onnx import OnnxEngine
from latentmt.engines.protocol import padded
from latentmt.engines.pytorch import load_engine
from latentmt.inference.refinement import score_step
from latentmt.inference.search import Inference, draw_latents
from tests import toy


def sentences(model, count=30):
    return list(map(model.subwords().encode, toy.sources(count, seed=5)))


def test_every_graph_equals_pytorch(toy_run):
    model = ModelFolder(toy_run)
    exported, exact, agreed = OnnxEngine(model), load_engine(model), []
    for sentence in sentences(model):
        ours, theirs = exported.encode(sentence), exact.encode(sentence)
        np.testing.assert_allclose(ours.mean, theirs.mean, atol=0.1)
        np.testing.assert_allclose(ours.std, theirs.std, atol=0.1)
        z = draw_latents(theirs, Inference(samples=4))
        outputs, totals = exact.decode_scored(theirs, z)
        agreed += [a == b for a, b in zip(exported.decode(ours, z), outputs, strict=True)]
        for stepped, start in enumerate([ours.mean, score_step(exported, ours, ours.mean)]):
            assert exported.shortcut(sentence, stepped) == exported.decode(ours, start)[0]
        # The shortlist leaves some probability out, which raises every score a little.
        assert -0.4 < np.median(np.subtract(exported.decode_scored(ours, z)[1], totals)) < 1.5
        np.testing.assert_allclose(exported.score_move(ours, z), exact.score_move(theirs, z), atol=0.2)
        ragged = [outputs[0], outputs[1][:2], []]
        np.testing.assert_allclose(
            exported.posterior_mean(ours, ragged), exact.posterior_mean(theirs, ragged), atol=0.3
        )
        np.testing.assert_allclose(
            exported.teacher_scores(sentence, ragged), exact.teacher_scores(sentence, ragged), atol=0.2
        )
    assert np.mean(agreed) > 0.85


def test_the_converted_teacher_translates_as_pytorch_does(ctc_run):
    model = ModelFolder(ctc_run)
    converted = Autoregressive(ctc_run / "teacher" / "ctranslate2", model.subwords().pieces)
    engine, batch = load_engine(model), sentences(model)
    pairs = zip(
        converted.search(batch, 1), engine.teacher.search(engine.tensor(padded(batch)), 1), strict=True
    )
    assert np.mean([ours == theirs for ours, theirs in pairs]) > 0.85


def test_the_converted_teacher_scores_as_pytorch_does(ctc_run):
    model = ModelFolder(ctc_run)
    folder, pieces = ctc_run / "teacher" / "ctranslate2", model.subwords().pieces
    engine, converted, batch = load_engine(model), ctranslate2.Translator(str(folder)), sentences(model)
    outputs = Autoregressive(folder, pieces).search(batch, 1)
    assert toy.accuracy(toy.sources(len(batch), seed=5), map(model.subwords().decode, outputs)) > 0.85
    for source, output in zip(batch, outputs, strict=True):
        (scored,) = converted.score_batch([[pieces[k] for k in source]], [[pieces[k] for k in output]])
        assert [np.mean(scored.log_probs)] == pytest.approx(engine.teacher_scores(source, [output]), abs=0.03)


@pytest.mark.parametrize("packaged", [False, True])
def test_no_int8_product_can_saturate_without_vnni(ctc_run, packaged):
    checked = 0
    for path in (PACKAGED_MODEL if packaged else ctc_run / "model").glob("*.onnx"):
        tensors = onnx.load(path).graph.initializer
        for tensor in (tensor for tensor in tensors if tensor.data_type == onnx.TensorProto.INT8):
            weights = onnx.numpy_helper.to_array(tensor).astype(int)
            assert 2 * 255 * np.abs(weights).max() <= np.iinfo(np.int16).max
            checked += 1
    assert checked > 40
