import io
import json
import multiprocessing
import os
import shutil
import subprocess
import sys
from unittest.mock import Mock

import pytest
import sentencepiece
import torch
import transformers

import latentmt
from latentmt import LatentMTError, Translator
from latentmt.engines.ctranslate.pretrained_conversion import convert_pretrained
from latentmt.engines.ctranslate.pretrained_model import PretrainedModel, _Tokenizer
from latentmt.model.prompts import Abilities, Prompt
from latentmt.training.torch_pretrained import OriginalModel
from tests import toy
from tests.decoding.everyday import DOUBTFUL

pytestmark = pytest.mark.filterwarnings("ignore:Recommended. pip install sacremoses")

LETTERS = list("▁abcdefghijklmnopqrstuvwxyzEGR:.")
SIZES = {
    "d_model": 32,
    "encoder_layers": 1,
    "decoder_layers": 1,
    "encoder_attention_heads": 2,
    "decoder_attention_heads": 2,
    "encoder_ffn_dim": 32,
    "decoder_ffn_dim": 32,
    "max_position_embeddings": 64,
    "init_std": 0.3,
}


def numbered(tokens):
    return {token: index for index, token in enumerate(tokens)}


def tiny_t5(folder):
    pieces = [(piece, -1.0) for piece in ["<pad>", "</s>", "<unk>", *LETTERS]]
    tokenizer = transformers.T5Tokenizer(vocab=pieces, extra_ids=0)
    config = transformers.T5Config(
        vocab_size=len(tokenizer),
        d_model=32,
        d_kv=16,
        d_ff=32,
        num_layers=1,
        num_heads=2,
        decoder_start_token_id=0,
        task_specific_params={"translation_en_to_de": {"prefix": "translate English to German: "}},
    )
    return tokenizer, transformers.T5ForConditionalGeneration(config)


def tiny_marian(folder, tags=(">>deu<<", ">>nld<<"), target="gmw"):
    subwords = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["".join(LETTERS[1:])]),
        model_writer=subwords,
        model_type="char",
        minloglevel=2,
        hard_vocab_limit=False,
    )
    (folder / "pieces").write_bytes(subwords.getvalue())
    vocabulary = numbered(["</s>", "<unk>", *LETTERS, *tags, "<pad>"])
    (folder / "vocab.json").write_text(json.dumps(vocabulary))
    files = [str(folder / name) for name in ("pieces", "pieces", "vocab.json")]
    tokenizer = transformers.MarianTokenizer(*files, source_lang="en", target_lang=target)
    pad = vocabulary["<pad>"]
    config = transformers.MarianConfig(
        vocab_size=len(vocabulary), pad_token_id=pad, decoder_start_token_id=pad, eos_token_id=0, **SIZES
    )
    return tokenizer, transformers.MarianMTModel(config)


def tiny_bilingual_marian(folder):
    return tiny_marian(folder, tags=(), target="de")


def tiny_nllb(folder):
    tags = ["eng_Latn", "deu_Latn", "ron_Latn", "zho_Hans", "zho_Hant"]
    vocabulary = numbered(["<s>", "<pad>", "</s>", "<unk>", *LETTERS])
    tokenizer = transformers.NllbTokenizer(vocab=vocabulary, merges=[], extra_special_tokens=tags)
    config = transformers.M2M100Config(vocab_size=len(tokenizer), **SIZES)
    return tokenizer, transformers.M2M100ForConditionalGeneration(config)


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folders = {}
    for build in (tiny_t5, tiny_marian, tiny_bilingual_marian, tiny_nllb):
        torch.manual_seed(0)
        folder = folders[build] = tmp_path_factory.mktemp(build.__name__)
        for part in build(folder):
            part.save_pretrained(folder)
    return folders


def spelled(text):
    return list("▁" + text.replace(" ", "▁"))


@pytest.mark.parametrize(
    ("build", "languages", "source", "target_prefix"),
    [
        (tiny_t5, ("en-US", "de"), spelled("translate English to German: a cat"), None),
        (tiny_marian, ("en", "de"), [">>deu<<", *spelled("a cat")], None),
        (tiny_bilingual_marian, ("en", "de"), spelled("a cat"), None),
        (tiny_nllb, ("ro", "de"), ["ron_Latn", *spelled("a cat")], [["deu_Latn"]]),
        (tiny_nllb, ("zh", "zh-TW"), ["zho_Hans", *spelled("a cat")], [["zho_Hant"]]),
    ],
)
def test_each_family_gets_its_prefix_or_tags(originals, tmp_path, build, languages, source, target_prefix):
    folder = tmp_path / "teacher"
    convert_pretrained(str(originals[build]), folder, *languages)
    teacher = PretrainedModel(folder)
    assert teacher.name == str(originals[build])
    engine = teacher._translators[os.getpid()] = Mock(wraps=teacher._translators[os.getpid()])
    assert engine._mock_wraps.compute_type.startswith("int8")

    blank, translation = teacher.translate([" ", "a cat"])

    assert engine.translate_batch.call_args.args == ([[*source, "</s>"]],)
    assert engine.translate_batch.call_args.kwargs["target_prefix"] == target_prefix
    # CTranslate2 reads a token that its vocabulary lacks as unknown, without a word.
    vocabulary = json.loads((folder / "shared_vocabulary.json").read_bytes())
    original = transformers.AutoTokenizer.from_pretrained(originals[build])
    for token in [*source, *(target_prefix or [[]])[0]]:
        assert vocabulary.index(token) == original.convert_tokens_to_ids(token)
    assert blank == ""
    assert "_" not in translation
    assert len(teacher.translate(["a cat " * 20, "a"], beam=2)) == 2
    assert teacher.translate([]) == []


def test_the_converted_model_scores_like_the_original(originals, tmp_path):
    convert_pretrained(str(originals[tiny_nllb]), tmp_path / "teacher", "en", "de")
    teacher = PretrainedModel(tmp_path / "teacher")
    source, target = ["eng_Latn", *spelled("a cat"), "</s>"], ["deu_Latn", *spelled("katze")]
    (converted,) = teacher._translators[os.getpid()].score_batch([source], [target])
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(originals[tiny_nllb])
    ids = [
        torch.tensor([[teacher._tokenizer.vocabulary[token] for token in side]])
        for side in (source, [*target, "</s>"])
    ]
    expected = model(ids[0], labels=ids[1]).logits.log_softmax(-1)[0].gather(1, ids[1].T)
    assert converted.log_probs == pytest.approx(expected.flatten().tolist(), abs=0.2)


def copy_without_weights(original, tmp_path):
    return shutil.copytree(original, tmp_path / "original", ignore=shutil.ignore_patterns("*.safetensors"))


@pytest.mark.parametrize(
    ("build", "languages", "message"),
    [
        (tiny_t5, ("de", "en"), "translates en to de, but not de to en"),
        (tiny_marian, ("fr", "de"), "does not translate from fr"),
        (tiny_marian, ("en", "ja"), "does not translate into ja"),
        (tiny_bilingual_marian, ("en", "fr"), "does not translate into fr"),
        (tiny_nllb, ("en", "ja"), "does not translate into ja"),
        (tiny_t5, ("en", "de"), "Cannot load"),
    ],
)
def test_languages_are_checked_before_the_weights(originals, tmp_path, build, languages, message):
    original = copy_without_weights(originals[build], tmp_path)
    with pytest.raises(LatentMTError, match=message):
        convert_pretrained(str(original), tmp_path / "teacher", *languages)
    assert list(tmp_path.iterdir()) == [original]


def test_unsupported_and_missing_models_are_refused(tmp_path):
    with pytest.raises(LatentMTError, match="is no folder"):
        convert_pretrained(str(tmp_path / "missing"), tmp_path / "teacher", "en", "de")
    transformers.GPT2Config().save_pretrained(tmp_path)
    with pytest.raises(LatentMTError, match="is a gpt2 model"):
        convert_pretrained(str(tmp_path), tmp_path / "teacher", "en", "de")
    with pytest.raises(LatentMTError, match="holds no converted teacher"):
        PretrainedModel(tmp_path)


def test_a_models_own_code_is_never_run(originals, tmp_path, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda _: "yes")
    original = shutil.copytree(originals[tiny_t5], tmp_path / "original")
    (original / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    for name, classes in [
        ("config.json", {"AutoConfig": "own.Config", "AutoModelForSeq2SeqLM": "own.Model"}),
        ("tokenizer_config.json", {"AutoTokenizer": ["own.Tokenizer", None]}),
    ]:
        settings = json.loads((original / name).read_bytes())
        (original / name).write_text(json.dumps(settings | {"auto_map": classes}))
    convert_pretrained(str(original), tmp_path / "teacher", "en", "de")
    assert len(PretrainedModel(tmp_path / "teacher").translate(["a"])) == 1
    assert not (tmp_path / "ran").exists()


@pytest.fixture
def cache(tmp_path, monkeypatch):
    for name in ("XDG_CACHE_HOME", "HOME"):
        monkeypatch.setenv(name, str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_a_model_is_converted_once_for_all_its_languages_and_then_needs_no_pytorch(originals, cache):
    with pytest.raises(LatentMTError, match="Choose with --from and --to"):
        Translator(originals[tiny_nllb], target_language="de")
    Translator(originals[tiny_nllb], source_language="en", target_language="de")
    script = (
        "import sys, latentmt; sys.addaudithook(lambda event, _: event == 'socket.connect' and sys.exit(3));"
        "latentmt.Translator(sys.argv[1], source_language='ro', target_language='zh').translate('a cat');"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script, originals[tiny_nllb]], text=True).split()
    assert not {"torch", "transformers"} & {*loaded}
    assert len(list(cache.rglob("model.bin"))) == 1


@pytest.mark.parametrize("build", [tiny_t5, tiny_bilingual_marian])
def test_spans_survive_whatever_the_model_writes(originals, cache, build):
    translator, spans = (
        Translator(originals[build]),
        ["<b>", "</b>", "1.250,75", "{name}", "a@b.example", "🙂"],
    )
    assert (translator.source_language, translator.target_language) == ("en", "de")
    result = translator.translate_detailed(
        "pay <b>the cat</b> 1,250.75 at {name} or 🙂 mail a@b.example now.", glossary={"cat": "Mieze"}, beam=2
    )
    assert [result.translation.count(span) for span in [*spans, "Mieze"]] == [1] * 7
    assert 0 <= result.confidence < 0.5


def test_a_pretrained_fallback_takes_the_doubtful_sentences_in_a_forked_process_too(originals, cache):
    hard, alone = DOUBTFUL.lower(), Translator(originals[tiny_t5])
    translator = Translator(fallback=originals[tiny_t5], min_confidence=0.5, tolerance=0, cache=0)
    lines = ["Where is the station?", hard]
    expected = ["Wo ist der Bahnhof?", alone.translate(hard)]
    assert translator.translate(lines) == expected
    child = multiprocessing.get_context("fork").Process(
        target=lambda: os._exit(translator.translate(lines) != expected), daemon=True
    )
    child.start()
    child.join(120)
    assert child.exitcode == 0


@pytest.mark.parametrize("name", ["tests/mistyped", "./runs/mine", "/runs/mine", "runs/a/model", "mine"])
def test_a_mistyped_path_never_reaches_the_network(name, monkeypatch):
    monkeypatch.setitem(sys.modules, "latentmt.translator.pretrained", None)
    with pytest.raises(LatentMTError, match="it is no folder"):
        Translator(name)


@pytest.mark.parametrize(
    ("language", "tag"),
    [
        *zip(
            ["mk", "sq", "be", "kk", "ne", "am", "te", "ka", "hy", "km", "tl"],
            [
                "mkd_Cyrl",
                "als_Latn",
                "bel_Cyrl",
                "kaz_Cyrl",
                "npi_Deva",
                "amh_Ethi",
                "tel_Telu",
                "kat_Geor",
                "hye_Armn",
                "khm_Khmr",
                "tgl_Latn",
            ],
            strict=True,
        ),
        ("sr", "srp_Cyrl"),
        ("ps", "pbt_Arab"),
        ("qu", "quy_Latn"),
        ("ff", "fuv_Latn"),
    ],
)
def test_nllb_finds_the_tag_of_a_language_in_any_script(language, tag):
    assert Abilities("m", "nllb", tags=["eng_Latn", tag]).prompt("en", language).target_tag == tag


@pytest.mark.parametrize(
    ("targets", "tags", "language", "prefix"),
    [
        ("pt", ["pob", "por"], "pt-BR", ">>pob<< "),
        ("pt", ["pob", "por"], "pt", ">>por<< "),
        ("ROMANCE", ["fr", "pt", "pt_BR"], "pt-BR", ">>pt_BR<< "),
        ("pt", [], "pt-BR", ""),
    ],
)
def test_marian_tells_regions_apart(targets, tags, language, prefix):
    assert Abilities("m", "marian", [["en", targets, ""]], tags).prompt("en", language).prefix == prefix


@pytest.mark.parametrize("group", ["roa", "ROMANCE"])
def test_a_marian_model_of_a_group_takes_only_its_members(group):
    abilities = Abilities("m", "marian", [[group, "en", ""]])
    assert abilities.prompt("ro", "en") == Prompt()
    with pytest.raises(LatentMTError, match="does not translate from ja"):
        abilities.prompt("ja", "en")


@pytest.mark.parametrize(
    ("declared", "taken", "refused"),
    [
        ("jap", "ja", "fr"),
        ("cat_oci_spa", "ca oc es", "ja"),
        ("fr+es", "fr es", "pt"),
        ("sh", "hr sr bs", "ru"),
        ("ceb", "ceb", "fr"),
        ("pt_br", "pt", "br"),
        ("mul", "fr ja", ""),
    ],
)
def test_marian_takes_the_languages_that_its_name_means(declared, taken, refused):
    into, out_of = (Abilities("m", "marian", [[*pair, ""]]) for pair in (("en", declared), (declared, "en")))
    for language in taken.split():
        assert into.prompt("en", language) == out_of.prompt(language, "en") == Prompt()
    for language in refused.split():
        for abilities, pair in [(into, ("en", language)), (out_of, (language, "en"))]:
            with pytest.raises(LatentMTError, match="does not translate"):
                abilities.prompt(*pair)


def test_a_script_that_a_model_does_not_write_is_refused():
    with pytest.raises(LatentMTError, match="does not write the script of sr-Latn"):
        Abilities("m", "nllb", tags=["eng_Latn", "srp_Cyrl"]).prompt("en", "sr-Latn")
    both = Abilities("m", "marian", [["en", "zls", ""]], ["srp_Cyrl", "srp_Latn"])
    assert [both.prompt("en", code).prefix for code in ("sr", "sr-Latn")] == [
        ">>srp_Cyrl<< ",
        ">>srp_Latn<< ",
    ]


def test_madlad_gets_its_tag():
    abilities = Abilities.of("m", {"model_type": "t5"}, {}, numbered(["<2de>", "<2zh>", "<2zh_Hant>", "a"]))
    assert [abilities.prompt("fr", code).prefix for code in ("de", "zh", "zh-TW")] == [
        "<2de> ",
        "<2zh> ",
        "<2zh_Hant> ",
    ]
    with pytest.raises(LatentMTError, match="does not translate into ja"):
        abilities.prompt("fr", "ja")


def test_a_saved_max_length_cuts_nothing_and_bytes_become_letters(tmp_path):
    pieces = [(piece, -1.0) for piece in ["<pad>", "</s>", "<unk>", "<0xC3>", "<0x84>", *LETTERS]]
    saved = transformers.T5Tokenizer(vocab=pieces, extra_ids=0).backend_tokenizer
    saved.enable_truncation(3)
    saved.save(str(tmp_path / "tokenizer.json"))
    tokenizer = _Tokenizer(tmp_path)
    assert tokenizer.cut("", "a long cat") == spelled("a long cat")
    assert tokenizer.joined(["▁", "<0xC3>", "<0x84>", "r", "<pad>"]) == "Är"


def test_only_nllb_gets_plain_punctuation():
    typed = "“It’s 9–5”—or so…"
    assert Prompt(source_tag="eng_Latn").shown(typed) == '"It\'s 9-5" - or so...'
    assert Prompt().shown(typed) == typed


@pytest.mark.parametrize(("build", "languages"), [(tiny_marian, ("en", "de")), (tiny_nllb, ("ro", "de"))])
def test_pytorch_is_given_what_ctranslate2_is(originals, build, languages):
    original = OriginalModel(str(originals[build]), *languages, torch.device("cpu"))
    original._model = Mock(wraps=original._model)
    assert original.translate([" ", "a cat"])[0] == ""
    given, tokens = original._model.generate.call_args.kwargs, original._tokenizer.convert_ids_to_tokens
    first, forced = (">>deu<<", None) if build is tiny_marian else ("ron_Latn", "deu_Latn")
    assert tokens(given["input_ids"][0].tolist()) == [first, *spelled("a cat"), "</s>"]
    assert (given["forced_bos_token_id"] and tokens(given["forced_bos_token_id"])) == forced


def toy_german(line):
    return " ".join(word[:3][::-1] for word in line.lower().split() if word != "the") + "."


@pytest.fixture(scope="module")
def trained_marian(tmp_path_factory):
    """A pretrained model that really translates, if only a toy language."""
    folder = tmp_path_factory.mktemp("trained")
    words = [*toy.NOUNS, *toy.ADJECTIVES, *toy.VERBS]
    lines = toy.sources(400, seed=7)
    subwords = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*lines, *map(toy_german, lines)]),
        model_writer=subwords,
        model_type="word",
        vocab_size=6 * len(words),
        hard_vocab_limit=False,
        minloglevel=2,
    )
    (folder / "pieces").write_bytes(subwords.getvalue())
    processor = sentencepiece.SentencePieceProcessor(model_proto=subwords.getvalue())
    vocabulary = numbered(["</s>", "<unk>", *processor.id_to_piece([*range(3, len(processor))]), "<pad>"])
    (folder / "vocab.json").write_text(json.dumps(vocabulary))
    files = [str(folder / name) for name in ("pieces", "pieces", "vocab.json")]
    tokenizer, pad = (
        transformers.MarianTokenizer(*files, source_lang="en", target_lang="de"),
        vocabulary["<pad>"],
    )
    torch.manual_seed(0)
    marks = {"pad_token_id": pad, "decoder_start_token_id": pad, "eos_token_id": 0, "dropout": 0.0}
    model = transformers.MarianMTModel(
        transformers.MarianConfig(vocab_size=len(vocabulary), **marks, **SIZES | {"init_std": 0.1})
    )
    batch = tokenizer(lines, text_target=[*map(toy_german, lines)], padding=True, return_tensors="pt")
    batch["labels"][batch["labels"] == pad] = -100
    optimiser = torch.optim.Adam(model.parameters(), 1e-2)
    for rows in torch.randint(len(lines), (250, 32)):
        optimiser.zero_grad()
        model(**{key: tensor[rows] for key, tensor in batch.items()}).loss.backward()
        model.model.shared.weight.grad[pad] = 0  # CTranslate2 starts Marian's decoder from zeros
        optimiser.step()
    for part in (tokenizer, model):
        part.save_pretrained(folder)
    return folder


@pytest.mark.parametrize("engine", ["CTranslate2", "PyTorch"])
def test_a_student_learns_from_a_pretrained_model_and_sources_alone(
    trained_marian, tmp_path, monkeypatch, engine
):
    monkeypatch.setattr("latentmt.training.work.text.ctranslate2_runs_on", lambda _: engine == "CTranslate2")
    (tmp_path / "sources.en").write_text("\n".join(toy.sources(400, seed=8)))
    settings = {"subwords.size": 140, "corpus.slot_share": 0, "teacher.steps": 80, "latent.steps": 120}
    settings |= {"score.enabled": False, "energy.enabled": False}
    model = latentmt.train(
        tmp_path / "sources.en",
        tmp_path / "run",
        "en",
        "de",
        teacher=trained_marian,
        recipe="tiny",
        settings=settings,
    )
    assert f"on {engine}." in (tmp_path / "run/train.log").read_text()
    lines = toy.sources(40, seed=9)
    assert sum(map(str.__eq__, Translator(model).translate(lines), map(toy_german, lines))) >= 28


def test_both_engines_translate_alike_and_are_evaluated_together(trained_marian, cache, tmp_path):
    lines = toy.sources(20, seed=9)
    (tmp_path / "test.en").write_text("\n".join(lines))
    (tmp_path / "test.de").write_text("\n".join(expected := [*map(toy_german, lines)]))
    rows = latentmt.evaluate(tmp_path / "test", trained_marian)
    assert [(row["engine"], row["baseline"]) for row in rows] == [
        ("ctranslate2", "pretrained"),
        ("native", "pretrained"),
    ]
    for engine in ("ctranslate2", "native"):
        # Its pieces are whole words, so the text layer would take every letter for an unknown one.
        found = Translator(trained_marian, engine=engine).model._model.search(lines, 1)
        assert sum(own[0].text == line for own, line in zip(found, expected, strict=True)) >= 18
