import pytest

from latentmt.text.casing import Casing, learn_casing


def test_the_lexicon_holds_usual_mid_sentence_forms():
    sentences = ["Dogs like Anna's dogs.", "We like dogs. Like them!", "WE LIKE DOGS", "We Like Dogs"]
    assert learn_casing(sentences).split() == ["Anna's", "dogs", "like", "them"]


@pytest.mark.parametrize(
    ("typed", "ordinary", "capitals"),
    [
        ("I THINK ANNA'S DOG LIKES NASA.", "I think Anna's dog likes NASA.", True),
        ('WE ASKED: "WHERE IS ZED?"', 'We asked: "Where is Zed?"', True),
        ("The Night of the Lazy Fox", "The night of the lazy fox", False),
        ("I Don't Like The WHO", "I don't like the WHO", False),
        ("It is VERY cold.", "It is very cold.", False),
        ("STOP the dog!", "Stop the dog!", False),
        ("The WHO, the US and XYZ", "The WHO, the US and XYZ", False),
        ("I like Baker.", "I like Baker.", False),
        ("NHKです。", "NHKです。", False),
    ],
)
def test_recasing(casing_file, typed, ordinary, capitals):
    assert Casing(casing_file).recase(typed) == (ordinary, capitals)


def test_an_ordinary_sentence_does_not_read_the_lexicon(tmp_path):
    assert Casing(tmp_path / "absent.txt").recase("I like Anna.") == ("I like Anna.", False)
