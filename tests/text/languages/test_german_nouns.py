import pytest

from latentmt.text.languages.german_nouns import declined


class References:
    words = ("neue", "neues", "neuer", "neuem", "bücher", "buch", "hand", "hunde")

    def has_word(self, word):
        return word.lower() in self.words

    def probability(self, word, after):
        return 0.01 * ((after, word) in (("das", "Buch"), ("einen", "Käse")))


@pytest.mark.parametrize(
    ("before", "noun", "after", "expected"),
    [
        ("Das ist ein neuer ", "Mappe", ".", "Das ist eine neue Mappe"),
        ("Das ist eine sehr neue ", "Hund", ".", "Das ist ein sehr neuer Hund"),
        ("Ich sehe meine neue ", "Hund", ".", "Ich sehe meinen neuen Hund"),
        ("Ich sehe keinen neuen ", "Handbuch", ".", "Ich sehe kein neues Handbuch"),
        ("Ich mag die ", "Käse", ".", "Ich mag den Käse"),
        ("Die ", "Hund", " ist da.", "Der Hund"),
        ("Die ", "Eintrag", " löschen", "Den Eintrag"),
        ("Neuer ", "Mappe", "", "Neue Mappe"),
        ("Wir haben ", "Mappe", "", "Wir haben Mappe"),
        ("Geh zum ", "Sitzung", ".", "Geh zur Sitzung"),
        ("Es steht in der ", "Buch", ".", "Es steht in dem Buch"),
        ("Im neuen ", "Liste", " steht es.", "In der neuen Liste"),
        ("Der Name der ", "Buch", ".", "Der Name des Buchs"),
        ("Ja (für das ", "Anlage", ").", "Ja (für die Anlage"),
    ],
)
def test_the_article_and_adjectives_agree_with_the_noun(before, noun, after, expected):
    assert "".join(declined(before, noun, after, False, References())) == expected


@pytest.mark.parametrize(
    ("before", "noun", "expected"),
    [
        *[("", *pair) for pair in (("Mappe", "Mappen"), ("Handbuch", "Handbücher"), ("Hund", "Hunde"))],
        *[
            ("", *pair)
            for pair in (("Ordner", "Ordner"), ("Konto", "Konten"), ("Pull-Request", "Pull-Requests"))
        ],
        ("mit dem neuen ", "Hund", "mit den neuen Hunden"),
        ("Ich sehe ein neues ", "Ergebnis", "Ich sehe neue Ergebnisse"),
    ],
)
def test_plurals(before, noun, expected):
    assert "".join(declined(before, noun, ".", True, References())) == expected
