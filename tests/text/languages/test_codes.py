import pytest

from latentmt.text.languages import closest_labels, language_name, same_language
from latentmt.text.languages.locale_names import proper_names


@pytest.mark.parametrize(
    ("label", "language"),
    [
        ("EN", "en"),
        ("en-US", "en"),
        ("de_DE", "de"),
        ("en", "en-GB"),
        (" English (US) ", "en"),
        ("Deutsch", "de"),
        ("Englisch", "en"),
        ("francais", "fr"),
        ("日本語", "ja"),
        ("deu_Latn", "de"),
        ("zh-Hant-TW", "zh"),
        ("es-419", "es"),
        ("sr@latin", "sr"),
        ("xh-ZA", "xh"),
        ("Tiếng Việt", "vi"),
    ],
)
def test_codes_regions_and_names_match(label, language):
    assert same_language(label, language)


@pytest.mark.parametrize("label", ["de", "", "end", "en_notes", "English to German", "en-de.tsv"])
def test_other_labels_do_not_match(label):
    assert not same_language(label, "en")


def test_the_exact_region_is_preferred():
    labels = ["pt_BR", "pt-PT", "en"]
    assert closest_labels(labels, "pt-br") == ["pt_BR"]
    assert closest_labels(labels, "pt") == ["pt_BR", "pt-PT"]


def test_language_name():
    assert [language_name(code) for code in ("de", "ro-RO", "xx")] == ["German", "Romanian", "xx"]


def test_every_language_has_its_proper_names():
    assert {"Germa", "Janua", "Monda"} < proper_names("en-GB")
    assert "Deuts" in proper_names("de") and not proper_names("xx")
    assert all(isinstance(proper_names(code), frozenset) for code in ("wa", "ht", "pi", "nv", "io", "ja"))
