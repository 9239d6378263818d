from hypothesis import given, settings
from hypothesis import strategies as st

from latentmt.text.symbols import SYMBOLS


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"the dog. ,犬", " the ", "window", *SYMBOLS[:2]])).map("".join))
def test_encoding_in_bulk_gives_the_same_pieces(subwords, text):
    assert subwords.bulk_encoder()(text) == subwords.encode(text)
