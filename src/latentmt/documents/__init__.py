"""Subtitles, message catalogues and pages. Translations replace text in place; the rest is copied."""

import codecs
from functools import partial
from io import BytesIO
from pathlib import Path

import webencodings

from latentmt.documents.rendering import Translate, TranslateOne, render_translated
from latentmt.errors import LatentMTError, require_extra
from latentmt.files import read_lines

__all__ = ["Translate", "is_document", "translate_document"]

MAX_DOCUMENT_BYTES = 20_000_000
_CATALOGUES = (".po", ".pot")
_EXTENSIONS = (".srt", ".vtt", *_CATALOGUES, ".html", ".htm")
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def is_document(path: Path) -> bool:
    return path.suffix.lower() in _EXTENSIONS


def translate_document(
    source: Path, translate: Translate, target_language: str, encoding: str = "utf-8"
) -> str:
    """Return the translated document, to be saved as UTF-8 with its line endings as they are."""
    if not is_document(source):
        raise LatentMTError(f"{source} is not a document. Its name must end in {', '.join(_EXTENSIONS)}.")
    extension = source.suffix.lower()
    data = _read(source)
    render = partial(_render, extension, _decode(data, str(source), encoding), target_language)
    translated = render_translated(render, translate, str(source))
    # Players and browsers recognise UTF-8 by the mark, but gettext refuses it.
    marked = data.startswith(_BYTE_ORDER_MARKS) and extension not in _CATALOGUES
    return "\ufeff" + translated if marked else translated


def _read(source: Path) -> bytes:
    try:
        with source.open("rb") as stream:
            data = stream.read(MAX_DOCUMENT_BYTES + 1)
    except OSError as error:
        raise LatentMTError(f"Cannot read {source}: {error.strerror}. Check the path.") from None
    if len(data) > MAX_DOCUMENT_BYTES:
        raise LatentMTError(f"{source} is larger than {MAX_DOCUMENT_BYTES:,} bytes. Split it.")
    return data


def _decode(data: bytes, name: str, encoding: str) -> str:
    # read_lines names the line of a bad byte, but drops the line endings that a document keeps.
    for _ in read_lines(BytesIO(data), name, encoding):
        pass
    return webencodings.decode(data, webencodings.Encoding(encoding, codecs.lookup(encoding)))[0]


def _render(extension: str, text: str, target_language: str, translate: TranslateOne) -> str:
    if extension == ".srt":
        require_extra("documents", "Translating SRT subtitles", "srt")
        from latentmt.documents.subrip import render_subrip

        return render_subrip(text, translate)
    if extension == ".vtt":
        require_extra("documents", "Translating WebVTT subtitles", "webvtt")
        from latentmt.documents.vtt import render_vtt

        return render_vtt(text, translate)
    if extension in _CATALOGUES:
        require_extra("documents", "Translating a message catalogue", "polib")
        from latentmt.documents.po import render_catalogue

        return render_catalogue(text, target_language, translate)
    from latentmt.documents.html import render_html

    return render_html(text, target_language, translate)
