import ctranslate2
import numpy as np
import onnx
import pytest

from latentmt.engines.ctranslate import ConvertedTransformer
from latentmt.engines.onnx import OnnxEngine
from latentmt.engines.protocol import padded
from latentmt.engines.pytorch import load_engine
from latentmt.inference.search import Inference, draw_latents
from latentmt.model.folder import PACKAGED_MODEL, ModelFolder
from tests import toy


def sentences(model, count=30):
    return list(map(model.subwords().encode, toy.sources(count, seed=5)))


def assert_near(ours, theirs):
    """As a whole: a sharp attention turns a rounding into an outlier, at another place on each processor."""
    assert np.shape(ours) == np.shape(theirs)
    assert np.linalg.norm(np.subtract(ours, theirs)) < 0.08 * np.linalg.norm(theirs)


def test_every_graph_equals_pytorch(toy_run):
    model = ModelFolder(toy_run)
    exported, exact, agreed = OnnxEngine(model), load_engine(model), []
    for sentence in sentences(model):
        ours, theirs = exported.encode([sentence]), exact.encode([sentence])
        assert_near(ours.mean, theirs.mean)
        assert_near(exported.prior_std(ours), exact.prior_std(theirs))
        z = draw_latents(exact, theirs, Inference(samples=4))
        paths, outputs = exported.lattice(ours, z, 3).best_paths(), exact.decode(theirs, z)
        agreed += [path.pieces == output for path, output in zip(paths, outputs, strict=True)]
        # The shortlist leaves some probability out, which raises every score a little.
        scores = [[path.score for path in each] for each in (paths, exact.lattice(theirs, z).best_paths())]
        assert -0.1 < np.median(np.subtract(*scores)) < 0.3
        assert_near(exported.score_move(ours, z), exact.score_move(theirs, z))
        ragged = [outputs[0], outputs[1][:2], []]
        assert_near(exported.posterior_mean(ours, ragged), exact.posterior_mean(theirs, ragged))
        assert_near(exported.teacher_scores([sentence], [ragged]), exact.teacher_scores([sentence], [ragged]))
    assert np.mean(agreed) > 0.85


def test_the_graphs_are_valid_and_share_the_kernels_weights(ctc_run):
    for path in (ctc_run / "model").glob("*.onnx"):
        onnx.checker.check_model(path)
        for tensor in onnx.load(path, load_external_data=False).graph.initializer:
            if tensor.data_type == onnx.TensorProto.INT8:
                assert tensor.external_data[0].value in ("student.bin", "teacher.bin")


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
