import re

import pytest

from latentmt.errors import LatentMTError
from latentmt.text.restore.numbers import NumberLocaliser


@pytest.mark.parametrize(
    ("source", "target", "typed", "local"),
    [
        ("en", "de", "$1,234,567.89", "$1.234.567,89"),
        ("de-AT", "en", "1.500", "1,500"),
        ("en", "fr", "1,500.5", "1\u202f500,5"),
        ("fr", "en", "1 500,5 %", "1,500.5 %"),
        ("en", "de", "0.5-2.5", "0,5-2,5"),
        *[("en", "de", same, same) for same in ("1987", "10.0.0.1", "1,2,3", "7:30", "06.05.2031")],
    ],
)
def test_separators_are_rewritten_in_well_formed_numbers(source, target, typed, local):
    parts = re.split("( )", typed)
    assert "".join(NumberLocaliser(source, target).localise(parts)) == local


def test_an_unlisted_language_is_refused():
    with pytest.raises(LatentMTError, match="--numbers keep"):
        NumberLocaliser("en", "tlh")
