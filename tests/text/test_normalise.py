import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from latentmt.text.normalise import normalise


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("„Geht’s?“ «Oui»", '"Geht\'s?" "Oui"'),
        (" a\xa0b\t c\u2028d\x85e ", "a b c d e"),
        ("\ufeffsea\xadside\u200b", "seaside"),
        ("cafe\u0301…", "café..."),
        ("x" * 255 + "e\u0301", "x" * 255 + "é"),
        ("می\u200cروم", "می\u200cروم"),
    ],
)
def test_typography_becomes_plain(typed, plain):
    assert normalise(typed) == plain


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text())
def test_normalising_twice_changes_nothing(text):
    assert normalise(normalise(text)) == normalise(text)
