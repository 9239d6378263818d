import shutil

import numpy as np
import pytest
import transformers

from latentmt.engines.native.positions import position_codes
from latentmt.model.folder import ModelFolder
from latentmt.model.importers.firefox import import_firefox
from latentmt.model.importers.firefox_files import read_model
from latentmt.model.importers.marian import import_marian
from latentmt.model.importers.original import Original
from latentmt.model.importers.t5 import import_t5
from tests.model.importers.firefox_models import SETTINGS, model_bytes, random_firefox, random_tensors
from tests.model.importers.hub_models import random_opus, random_t5

pytestmark = pytest.mark.filterwarnings("ignore:Recommended. pip install sacremoses")
SENTENCE = "the big cat sees a dog, ☃ too."


def weights_of(folder):
    return ModelFolder(folder).int8_weights("teacher").dequantised()


def assert_close(found, expected):
    expected = np.asarray(expected)
    np.testing.assert_allclose(found, expected, atol=np.abs(expected).max() / 80)


@pytest.mark.parametrize("later", [False, True])
def test_t5s_missing_factors_are_folded_into_its_weights(tmp_path, later):
    original = random_t5(tmp_path / "t5", later).state_dict()
    import_t5(Original(str(tmp_path / "t5")), tmp_path / "out", "en", "fr")
    ours, model = weights_of(tmp_path / "out"), ModelFolder(tmp_path / "out")
    assert_close(ours["embedding.table"] * 32**0.5, original["shared.weight"])
    query = original["decoder.block.1.layer.1.EncDecAttention.q.weight"]
    assert_close(ours["decoder.layers.1.cross_attention.query.weight"] / 16**0.5, query)
    assert ("output.weight" in ours) == later
    if later:
        assert_close(ours["output.weight"], original["lm_head.weight"])
    pieces = model.vocabularies.encoder_input("a cat")
    assert model.vocabularies.source.decode(pieces) == "translate English to French: a cat"
    assert pieces[-1] == 1


@pytest.mark.parametrize("kind", ["classic", "tc-big", "two-vocabularies"])
def test_opus_mt_is_numbered_as_its_own_tokenizer_does(tmp_path, kind):
    original = random_opus(tmp_path / "opus", kind, [">>deu<<", ">>nld<<"], "gmw").state_dict()
    import_marian(Original(str(tmp_path / "opus")), tmp_path / "out", None, "nl")
    vocabularies, ours = ModelFolder(tmp_path / "out").vocabularies, weights_of(tmp_path / "out")
    tokenizer = transformers.MarianTokenizer.from_pretrained(tmp_path / "opus")
    assert vocabularies.encoder_input(SENTENCE) == tokenizer(f">>nld<< {SENTENCE}").input_ids
    written = tokenizer(text_target=SENTENCE).input_ids
    assert vocabularies.target.decode(written) == SENTENCE.replace("☃", "\ufffd")
    assert_close(ours["embedding.table"], original["lm_head.weight"])
    assert_close(ours["output.bias"], original["final_logits_bias"][0])
    codes = position_codes(ModelFolder(tmp_path / "out").description.design.teacher_encoder, 512, 32)
    np.testing.assert_allclose(codes, original["model.encoder.embed_positions.weight"], atol=1e-3)
    assert ("source_embedding.table" in ours) == (kind == "two-vocabularies")


@pytest.mark.parametrize("two", [False, True])
def test_firefoxs_matrices_are_turned_and_fused(tmp_path, two):
    original = random_firefox(tmp_path / "files", two_vocabularies=two, gzipped=two)
    import_firefox(tmp_path / "files", tmp_path / "out", "en", "de")
    ours, model = weights_of(tmp_path / "out"), ModelFolder(tmp_path / "out")
    assert_close(ours["encoder.layers.1.feed_forward.up.weight"], original["encoder_l2_ffn_W1"].T)
    fused = np.vstack([original["decoder_l1_rnn_Wf"].T, original["decoder_l1_rnn_W"].T])
    assert_close(ours["decoder.layers.0.attention.forget_input.weight"], fused)
    assert_close(ours["embedding.table"], original["decoder_Wemb" if two else "Wemb"])
    assert (model.shortlist.per_piece[45, 0] == 45) != two  # it has no list, and may only be copied
    assert model.shortlist.common.tolist() == [*range(20)]
    target = model.vocabularies.target
    assert target.decode(target.encode("Ärger")) == ("Ärger" if two else "\ufffdrger")


def test_a_t5_in_shards_of_bfloat16_with_only_a_tokenizer_json_is_imported(tmp_path):
    original = random_t5(tmp_path / "whole").bfloat16()
    original.save_pretrained(tmp_path / "t5", max_shard_size="30KB")
    tokenizer = transformers.T5Tokenizer.from_pretrained(tmp_path / "whole", extra_ids=4)
    expected = tokenizer(f"translate English to German: {SENTENCE}").input_ids
    tokenizer("a", max_length=4, truncation=True)  # which it saves
    tokenizer.save_pretrained(tmp_path / "t5")
    (tmp_path / "t5/spiece.model").unlink(missing_ok=True)
    import_t5(Original(str(tmp_path / "t5")), tmp_path / "out", "en", "de")
    assert ModelFolder(tmp_path / "out").vocabularies.encoder_input(SENTENCE) == expected
    table = original.shared.weight.detach().float()
    assert_close(weights_of(tmp_path / "out")["embedding.table"] * 32**0.5, table)


def test_a_row_within_our_range_is_not_rounded_again(tmp_path):
    random_firefox(tmp_path / "files")
    import_firefox(tmp_path / "files", tmp_path / "out", "en", "de")
    given = read_model(next(tmp_path.glob("files/model*")))[1]["Wemb"].values
    ours = ModelFolder(tmp_path / "out").int8_weights("teacher").int8("embedding.table", *given.shape)[0]
    fits = np.abs(given).max(axis=1) <= 64
    assert fits.any() and not fits.all()
    assert (ours[fits] == given[fits]).all()


def test_firefoxs_real_vocabulary_and_shortlist_are_read(shared, tmp_path):
    files = shutil.copytree(shared / "data/firefox-ende", tmp_path / "files", copy_function=shutil.copyfile)
    files.chmod(0o755)
    settings = SETTINGS | {"enc-depth": 1, "dec-depth": 1, "transformer-heads": 2}
    weights = model_bytes(
        random_tensors({"Wemb": 32_000}), "".join(f"{k}: {v}\n" for k, v in settings.items())
    )
    (files / "model.ende.bin").write_bytes(weights)
    import_firefox(files, tmp_path / "out", "en", "de")
    model = ModelFolder(tmp_path / "out")
    vocabulary = model.vocabularies.source
    (house,) = vocabulary.encode("house")
    assert {"▁house", "▁Haus"} <= {vocabulary.pieces[piece] for piece in model.shortlist.per_piece[house]}
    assert vocabulary.decode(vocabulary.encode("Äpfel, groß!")) == "Äpfel, groß!"
    assert vocabulary.decode(vocabulary.encode("„groß“")) == "\ufffdgroß\ufffd"  # it has no such marks
