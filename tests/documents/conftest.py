import re
from pathlib import Path

import pytest

from latentmt.documents import translate_document

PROTECTED = re.compile(r"(<[^<>]*>|%(?:\(\w+\))?\w|\{[^{}]*\})")


@pytest.fixture
def asked():
    """The texts of each call to `shout`."""
    return []


@pytest.fixture
def shout(asked):
    """A translator that upper-cases all but the protected spans."""

    def upper(text):
        return "".join(
            part if index % 2 else part.upper() for index, part in enumerate(PROTECTED.split(text))
        )

    def translate(texts):
        asked.append(texts)
        return [upper(text) for text in texts]

    return translate


@pytest.fixture
def reverse():
    return lambda texts: [" ".join(reversed(text.split())) for text in texts]


@pytest.fixture
def translated(tmp_path, shout):
    def translate_file(name, content, translate=shout, language="de", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return translate_document(path, translate, language, **options)

    return translate_file


@pytest.fixture
def samples():
    folder = Path(__file__).parents[3] / "shared" / "data" / "formats"
    if not folder.is_dir():
        pytest.skip("the shared samples are absent")
    return folder
