import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import latentmt
from latentmt import LatentMTError, Translator
from latentmt.architecture import Depth, LatentLayout, Shape
from latentmt.model.description import Description
from latentmt.model.design import Design, SpecialPieces, StackDesign, VocabularyLayout
from latentmt.model.folder import ModelFolder, read_description, write_description
from tests import toy

FROZEN = Path(__file__).parents[1] / "engines" / "format-5"


def imported(source, target, shape, depth, design):
    return Description("en", "de", source, target, 200, shape, depth, design=design)


def vocabulary(pieces, file, numbering=None, **special):
    return VocabularyLayout(pieces, file, numbering, SpecialPieces(blank=None, **special), has_slots=False)


MARIAN = StackDesign(norm_place="after", positions="marian_sinusoids", norm_epsilon=1e-6)
OPUS = StackDesign(norm_place="after", activation="swish")
T5 = StackDesign("rms", "before", 1e-6, "relu", "distance_buckets", 128, has_biases=False)
GATED_T5 = replace(T5, activation="gated_gelu", head_size=64)
T5_PIECES = vocabulary(32128, "spiece.model", end=1, unknown=2, start=0, pad=0)
T5_DESIGN = Design(T5, T5, prompt="translate English to German: ", ends_source=True)
T5_SMALL = imported(T5_PIECES, T5_PIECES, Shape(512, 2048, 8), Depth(6, 6), T5_DESIGN)
FAMILIES = {
    "Firefox, with two vocabularies": imported(
        vocabulary(32000, "source.spm", end=0, start=None, pad=None),
        vocabulary(48000, "target.spm", end=0, start=None, pad=None),
        Shape(256, 1536, 8),
        Depth(6, 2),
        Design(MARIAN, replace(MARIAN, self_attention="ssru"), shares_embedding=False, has_output_bias=True),
    ),
    "OPUS-MT": imported(
        *(vocabulary(58101, f"{side}.spm", "vocab.json", end=0, start=58100, pad=58100) for side in "st"),
        Shape(512, 2048, 8),
        Depth(6, 6),
        Design(OPUS, OPUS, has_output_bias=True, prompt=">>deu<<", ends_source=True),
    ),
    "T5": T5_SMALL,
    "a later T5": replace(
        T5_SMALL, shape=Shape(512, 1024, 6), design=Design(GATED_T5, GATED_T5, has_tied_output=False)
    ),
    "a student from T5": replace(
        T5_SMALL,
        latent=LatentLayout(6, 3, True, 8, "ctc", 1.6),
        design=replace(
            T5_DESIGN,
            student_encoder=T5,
            student_decoder=replace(T5, has_distance_penalty=True),
            shares_encoder=True,
        ),
    ),
}


@pytest.fixture
def model(tmp_path):
    return shutil.copytree(FROZEN, tmp_path / "model")


@pytest.mark.parametrize("family", FAMILIES)
def test_another_family_is_described(tmp_path, family):
    write_description(tmp_path, FAMILIES[family])
    path = tmp_path / "model.json"
    assert read_description(path.read_bytes(), path)[1] == FAMILIES[family]
    assert FAMILIES[family].unsupported() == []


def test_a_setting_that_no_engine_follows_is_refused_by_name(model):
    design = Design(teacher_encoder=StackDesign(self_attention="ssru"))
    write_description(model, replace(ModelFolder(model).description, design=design))
    with pytest.raises(
        LatentMTError, match=r"it has design\.teacher_encoder\.self_attention='ssru'\. Upgrade"
    ):
        Translator(model)


@pytest.mark.parametrize(
    "changes",
    [
        {"latent": None},
        {"target_vocabulary": VocabularyLayout(190, special=SpecialPieces(end=190))},
        {"design": Design(teacher_encoder=StackDesign(norm="batch"))},
    ],
)
def test_parts_that_no_model_has_together_are_refused(model, changes):
    write_description(model, replace(ModelFolder(model).description, **changes))
    with pytest.raises(LatentMTError, match=r"model\.json is damaged"):
        Translator(model)


def test_a_model_with_no_student_translates_with_its_teacher(model, tmp_path):
    description = replace(ModelFolder(model).description, latent=None, score=None, energy=None)
    (model / "student.bin").unlink()
    write_description(model, description)
    lines = toy.sources(5, seed=6)
    for location in (model, latentmt.export(model, tmp_path / "new.zip")):
        assert Translator(location).translate(lines) == Translator(FROZEN).translate(lines, use="teacher")
    with pytest.raises(LatentMTError, match="has only a teacher"):
        Translator(model, use="student")
    with pytest.raises(LatentMTError, match="has only a teacher"):
        latentmt.train("unread.tsv", tmp_path / "run", "en", "xx", init=model)
