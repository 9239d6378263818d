"""The lock file: which source each translation came from, and the people's texts that an update took out.

It has one JSON object on each line, so that two branches' changes merge as lines do.
"""

import json
import os
import unicodedata
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from latentmt.documents.format_table import Format
from latentmt.documents.outlines import Key
from latentmt.errors import LatentMTError
from latentmt.files import decoded

FORMAT = 1
_NAME_BYTES = 255
_CONFLICT_MARKS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")
_quoted = json.JSONEncoder(ensure_ascii=False).encode


class Record(NamedTuple):
    """An entry or a paragraph of the output, by its digests."""

    key: Key  # empty for a paragraph
    source: str  # empty for a paragraph that a person added
    translation: str
    edited: bool
    around: str = ""  # the source's comments on an entry, or the layout before a paragraph


class Retired(NamedTuple):
    """A person's text that is no longer in the output."""

    key: Key
    source: str  # empty if it is not known
    text: str
    unreviewed: bool = False


@dataclass
class Lock:
    language: str
    records: list[Record] = field(default_factory=list)
    retired: list[Retired] = field(default_factory=list)

    def encoded(self) -> bytes:
        lines = [_quoted({"latentmt_lock": FORMAT, "language": self.language})]
        for key, source, translation, edited, around in sorted(self.records, key=lambda one: one.key):
            lines.append(  # by hand, which is several times as fast
                f'{{"key": [{", ".join(map(_quoted, key))}], "source": "{source}", '
                f'"translation": "{translation}", "edited": {"true" if edited else "false"}'
                + (f', "around": "{around}"}}' if around else "}")
            )
        # Among those of one key and source, the latest comes last.
        retired = sorted(dict.fromkeys(self.retired), key=lambda one: (one.key, one.source))
        lines += [_quoted(one._asdict()) for one in retired]
        return "\n".join([*lines, ""]).encode(errors="backslashreplace")


def digest(text: str | bytes) -> str:
    if isinstance(text, str):  # however a system spells line ends and accents
        text = unicodedata.normalize("NFC", text.replace("\r\n", "\n")).encode(errors="surrogatepass")
    return sha256(text).hexdigest()[:16]


def lock_path(output: Path, kind: Format, language: str) -> Path:
    """Hidden, because Android's build refuses a stray file and a site's would publish it."""
    name = f"{output.name}.{language}" if kind.holds_all_languages else output.name
    if len(os.fsencode(f".{name}.lock")) > _NAME_BYTES:
        name = digest(name)
    return output.with_name(f".{name}.lock")


def parse_lock(content: bytes, path: Path) -> Lock:
    """Both sides of a merge conflict are read, since the output shows which of them holds."""
    lines = [line for line in decoded(content, str(path)).split("\n") if line.strip()]
    try:
        header, *rows = json.loads(
            f"[{','.join(one for one in lines if not one.startswith(_CONFLICT_MARKS))}]"
        )
        if header["latentmt_lock"] > FORMAT:
            raise LatentMTError(f"{path} was written by a newer latentmt. Upgrade.")
        lock = Lock(str(header["language"]))
        for row in rows:
            _add(lock, row)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise LatentMTError(f"{path} is damaged. Restore it from version control.") from None
    return lock


def _add(lock: Lock, row: dict[str, Any]) -> None:
    if "text" in row:
        lock.retired.append(Retired(tuple(row["key"]), row["source"], str(row["text"]), row["unreviewed"]))
    elif "latentmt_lock" not in row:
        lock.records.append(
            Record(tuple(row["key"]), row["source"], row["translation"], row["edited"], row.get("around", ""))
        )
