import copy
import re
from functools import cache
from pathlib import PurePath

import pytest

from latentmt import Translator
from latentmt.documents.format_table import format_of
from latentmt.documents.render_context import RenderContext, joined
from latentmt.documents.rendering import translate_document
from latentmt.documents.updating.lock import Lock
from latentmt.documents.updating.update import TextUpdate
from latentmt.text.passage import Role, Verbatim
from latentmt.translator.results import Restored

PROTECTED = re.compile(r"(<[^<>]*>|%(?:\(\w+\)|\d\$)?[\w@]|%?\{[^{}]*\})")
SIGNS = {
    Role.OPEN: "«",
    Role.CLOSE: "»",
    Role.WORD: "◊",
    Role.NUMBER: "№",
    Role.MARK: "·",
    Role.BREAK: "¶",
    Role.END: "¦",
}


def pieces(passage):
    """The passage with its placeholders and tags set apart, as the text layer does."""
    for part in joined(passage):
        if isinstance(part, str):
            yield from (Verbatim(one) if at % 2 else one for at, one in enumerate(PROTECTED.split(part)))
        else:
            yield part


@pytest.fixture
def asked():
    """The passages of each call to `shout`, with a sign for each piece of markup."""
    return []


@pytest.fixture
def shout(asked):
    def translate(passages):
        asked.append(
            ["".join(SIGNS.get(getattr(part, "role", None), part) for part in one) for one in passages]
        )
        return [[part.upper() if type(part) is str else part for part in pieces(one)] for one in passages]

    return translate


@pytest.fixture(scope="session")
def reverse():
    """A translator that reverses the words, and takes each pair of tags along with its words."""

    def reversed_passage(passage):
        atoms = [
            atom
            for part in pieces(passage)
            for atom in (re.split("( )", part) if type(part) is str else [part])
        ]
        levels = [[]]
        for atom in atoms:
            role = getattr(atom, "role", None)
            if role is Role.OPEN:
                levels.append([[atom]])
            elif role is Role.CLOSE:
                opener, *inner = levels.pop()
                levels[-1].append([*opener, *(one for group in inner[::-1] for one in group), atom])
            else:
                levels[-1].append([atom])
        return [atom for group in levels[0][::-1] for atom in group]

    return lambda passages: [reversed_passage(passage) for passage in passages]


@pytest.fixture(scope="session")
def writes():
    """A translator that writes the given text for every passage, before the passage's markup."""
    return lambda text: (
        lambda passages: [
            [*pieces([text]), *(part for part in one if not isinstance(part, str))] for one in passages
        ]
    )


@pytest.fixture(scope="session")
def through():
    def translate_content(name, content, translate, language="de", encoding=None, earlier=None, path=None):
        kind, context = format_of(PurePath(name)), RenderContext(name, "en", language, path=path)
        data = content if isinstance(content, bytes) else content.encode()

        def restored(passages):
            return [*map(Restored, translate(passages))]

        if earlier is None:
            result = translate_document(data, kind, context, restored, encoding)
        else:
            update = TextUpdate(data, earlier.encode(), "earlier", Lock(language), kind, context, encoding)
            result, _ = update.apply(restored)
        return result if kind.is_binary else result.decode()

    return translate_content


@pytest.fixture
def translated(through, shout):
    return lambda name, content, translate=shout, **options: through(name, content, translate, **options)


@pytest.fixture
def shouter(monkeypatch, tmp_path, shout):
    """A translator that shouts, in an empty folder. The longer a passage, the less it is sure."""

    def translate(_, passages):
        return [Restored(one, confidence=1 / max(1, len("".join(map(str, one))))) for one in shout(passages)]

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Translator, "translate_passages", translate)
    return copy.copy(packaged_translator())


packaged_translator = cache(Translator)


@pytest.fixture
def reported(caplog):
    """The places that warnings have named so far."""
    return lambda: [message.partition(":")[0] for message in caplog.messages]


@pytest.fixture
def samples(shared):
    return shared / "data" / "formats"
