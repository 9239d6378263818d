"""Translating the content of one file after another with the same translator and options."""

import json
from dataclasses import dataclass, field
from io import BufferedIOBase
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from latentmt.documents.format_table import TEXT, Format
from latentmt.documents.review import UNTRANSLATED, ReviewRow
from latentmt.errors import LatentMTError
from latentmt.files import read_batches
from latentmt.text.passage import Passage
from latentmt.translator import Translator
from latentmt.translator.judging import Verdict
from latentmt.translator.results import Restored, Tally, Translation
from latentmt.translator.routing import weakest
from latentmt.translator.spreading import Spread

if TYPE_CHECKING:
    from latentmt.documents.render_context import RenderContext

MAX_DOCUMENT_BYTES = 20_000_000
MAX_ARCHIVE_BYTES = 200_000_000  # pictures make these large


@dataclass
class ContentTranslator:
    translator: Translator
    encoding: str | None = None
    as_json: bool = False
    foreign: int = 0  # counts the lines and passages that were left as they are, being in another language
    doubtful: int = 0  # and those under the least confidence
    verdict: Verdict | None = None  # on the weakest passage
    tally: Tally = field(default_factory=Tally)
    review: list[ReviewRow] | None = None  # gathered only if it is wanted

    def __post_init__(self) -> None:
        self.spread = Spread(self.translator)

    def run(
        self,
        source: BufferedIOBase,
        output: BinaryIO,
        kind: Format,
        name: str,
        path: Path | None = None,
        keeps_line_ends: bool = False,
    ) -> None:
        if kind is not TEXT:
            output.write(self.document(read_whole(source, kind, name), kind, name, path))
            output.flush()
            return
        count = 0
        for lines in read_batches(source, name, self.encoding or "utf-8"):
            ends = [line.end if keeps_line_ends and not self.as_json else "\n" for line in lines]
            texts = self._lines([line.text for line in lines], name, count)
            output.write("".join(text + end for text, end in zip(texts, ends, strict=True)).encode())
            output.flush()
            count += len(lines)

    def document(self, content: bytes, kind: Format, name: str, path: Path | None = None) -> bytes:
        from latentmt.documents.rendering import translate_document

        return translate_document(content, kind, self.context(name, path), self.passages, self.encoding)

    def context(self, name: str, path: Path | None) -> "RenderContext":
        from latentmt.documents.render_context import RenderContext

        if self.as_json:
            raise LatentMTError(f"--json is for plain text, and {name} is read as a document. Leave it out.")
        return RenderContext(
            name,
            self.translator.source_language,
            self.translator.target_language,
            self.translator.least_confidence,
            path,
            review=[] if self.review is None else self.review,
            tally=self.tally,
        )

    def _lines(self, lines: list[str], name: str, rows_before: int) -> list[str]:
        results: list[Restored] | list[Translation]
        if self.as_json:
            self._count(results := self.spread.translate_detailed(lines))
            self.tally.untranslated += sum(one.untranslated for one in results)
            texts, written = [one.translation for one in results], [*map(_json, results)]
        else:
            for passage in (results := self.passages([[line] for line in lines])):
                self.tally.add(passage)
            texts = written = ["".join(map(str, one.parts)) for one in results]
        if self.review is not None:
            for at, (line, text) in enumerate(zip(lines, texts, strict=True)):
                is_left = text == line and results[at].origin != "memory"
                verdict = (
                    (0.0, UNTRANSLATED) if is_left else (results[at].confidence or 0.0, results[at].origin)
                )
                if any(map(str.isalpha, line)):
                    self.review.append(ReviewRow(name, "", rows_before + at + 1, line, text, *verdict))
        return written

    def passages(self, passages: list[Passage]) -> list[Restored]:
        self._count(results := self.spread.translate_passages(passages))
        judged = [(one.confidence, one.origin) for one in results if one.confidence is not None]
        self.verdict = weakest([*judged, *filter(None, [self.verdict])]) if judged else self.verdict
        return results

    def _count(self, results: list[Restored] | list[Translation]) -> None:
        least = self.translator.least_confidence
        self.foreign += sum(result.foreign for result in results)
        self.doubtful += sum(
            result.confidence is not None and result.confidence < least for result in results
        )


def read_whole(source: BufferedIOBase, kind: Format, name: str) -> bytes:
    limit = MAX_ARCHIVE_BYTES if kind.is_binary else MAX_DOCUMENT_BYTES
    content = source.read(limit + 1)
    if len(content) > limit:
        raise LatentMTError(f"{name} is larger than {limit:,} bytes. Split it.")
    return content


def _json(result: Translation) -> str:
    nested = {
        name: [one._asdict() for one in getattr(result, name)] for name in ("alternatives", "sentences")
    }
    return json.dumps(vars(result) | nested, ensure_ascii=False)
