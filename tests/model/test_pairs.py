import pytest

from latentmt import LatentMTError
from latentmt.model.pairs import Pair, full_name

OFFERED = [Pair("en", code) for code in ("de", "nb", "pt", "pt-BR", "sr", "zh", "zh-Hant")]


@pytest.mark.parametrize(
    ("typed", "code"),
    {
        "DE": "de",
        "de_CH": "de",
        "German": "de",
        "deu": "de",
        "no": "nb",
        "pt": "pt",
        "pt-PT": "pt",
        "pt-br": "pt-BR",
        "pb": "pt-BR",
        "zh-CN": "zh",
        "zh-Hans": "zh",
        "zh-TW": "zh-Hant",
        "zh_hant": "zh-Hant",
        "zt": "zh-Hant",
        "Deutsch": "de",
        "sr-Cyrl": "sr",
        "sr-Latn": None,
        "fr": None,
    }.items(),
)
def test_another_region_will_do_and_another_script_will_not(typed, code):
    assert Pair.wanted(None, typed).closest(OFFERED) == (code and Pair("en", code))


@pytest.mark.parametrize(
    ("name", "pair"),
    {
        "en-fr": ("en", "fr"),
        "EN-FR": ("en", "fr"),
        "en-zh_hant": ("en", "zh-Hant"),
        "zh-Hant-en": ("zh-Hant", "en"),
        "pt-BR-en": ("pt-BR", "en"),
        "en-pt-BR": ("en", "pt-BR"),
        "fr": None,
        "../en-fr": None,
    }.items(),
)
def test_a_pairs_name_is_read_and_written(name, pair):
    assert Pair.named(name) == pair
    assert pair is None or Pair.named(str(Pair(*pair))) == pair


def test_defaults_and_mistakes():
    assert [Pair.wanted(None, None), Pair.wanted("fr", None)] == [("en", "de"), ("fr", "en")]
    with pytest.raises(LatentMTError, match="Name the text's language with --from"):
        Pair.wanted(None, "en-GB")
    for label in ("Elvish", "Traditional Chinese", "sr@latin", "../de"):
        with pytest.raises(LatentMTError, match="Give its code"):
            Pair.wanted(None, label)


def test_names_tell_forms_apart():
    names = [*map(full_name, ["fr", "pt-BR", "zh-Hant"])]
    assert names == ["French", "Portuguese (Brazil)", "Chinese (Traditional)"]
