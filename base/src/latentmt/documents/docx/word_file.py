"""Word's DOCX: the parts of the archive that hold text, and the limits on unpacking them."""

import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from latentmt.documents import xml_tree
from latentmt.documents.docx.paragraphs import translated_xml
from latentmt.documents.docx.styles import Styles
from latentmt.documents.render_context import RenderContext
from latentmt.documents.xml_tree import Element
from latentmt.files import MalformedError, faults_of
from latentmt.text.languages import same_language

MAX_UNPACKED_BYTES = 500_000_000
MAX_TEXT_BYTES = 50_000_000
MAX_MEMBERS = 10_000

_CONTENT_TYPES = "[Content_Types].xml"
_BODY = "wordprocessingml.document.main+xml"
_HOLDS_TEXT = re.compile(r"wordprocessingml\.(?:document\.main|header|footer|footnotes|endnotes|styles)\+xml")
_PROOFING_LANGUAGE = re.compile(r'(<w:lang\b[^>]*?\sw:val=")([^"]*)')
_NOT_WORD = "this is not a whole DOCX file, or it has a password. Save it again from Word, without one."


def render(content: bytes, context: RenderContext) -> bytes:
    with _unpacking():
        archive = ZipFile(BytesIO(content))
    with archive:
        sources = _texts(archive)
        xml_tree.check_size(*sources.values())
        trees = {}
        for name, text in sources.items():
            with faults_of(f"{context.name}, {name}"):
                trees[name] = xml_tree.parse(text)
        styles = Styles(next((tree for tree in trees.values() if tree.name == "styles"), None))
        translations = {
            name: translated_xml(
                tree, styles, replace(context, name=f"{context.name}, {name}", row_name="paragraph")
            )
            for name, tree in trees.items()
        }
        return content if translations == sources else _packed(archive, translations, context)


@contextmanager
def _unpacking() -> Iterator[None]:
    """Around the reading of the archive alone, so that no fault of ours passes for damage."""
    try:
        yield
    except (BadZipFile, KeyError, EOFError, RuntimeError, ValueError, zlib.error):
        raise MalformedError(None, _NOT_WORD) from None


def _texts(archive: ZipFile) -> dict[str, str]:
    """The sizes in the archive's index can be trusted, as zipfile unpacks no more than they say."""
    members = archive.infolist()
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
        raise MalformedError(None, _NOT_WORD)
    if len(members) > MAX_MEMBERS or sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise MalformedError(
            None, f"it unpacks to over {MAX_UNPACKED_BYTES:,} bytes or {MAX_MEMBERS:,} files. Split it."
        )

    def read(names: list[str]) -> dict[str, bytes]:
        if sum(archive.getinfo(name).file_size for name in names) > MAX_TEXT_BYTES:
            raise MalformedError(None, f"its text unpacks to over {MAX_TEXT_BYTES:,} bytes. Split it.")
        return {name: _unpacked(archive, name) for name in names}

    with _unpacking():
        listed = read([_CONTENT_TYPES])[_CONTENT_TYPES].decode("utf-8-sig")
    types = _content_types(xml_tree.parse(listed), archive.namelist())
    if not any(_BODY in content_type for content_type in types.values()):
        raise MalformedError(None, _NOT_WORD)
    parts = read([name for name, content_type in types.items() if _HOLDS_TEXT.search(content_type)])
    with _unpacking():
        # A default type also falls on the data that other programs attach.
        return {
            name: data.decode("utf-8-sig")
            for name, data in parts.items()
            if not name.startswith("customXml/")
        }


def _content_types(listed: Element, names: list[str]) -> dict[str, str]:
    """A part's type is given for its name or else for its extension, in any letter case."""
    types = {}
    for entry in listed.children:
        key = entry.attributes.get("PartName" if entry.name == "Override" else "Extension", "")
        types[key.lower()] = entry.attributes.get("ContentType", "")
    return {
        name: types.get(f"/{name.lower()}") or types.get(name.lower().rpartition(".")[2], "")
        for name in names
        if name != _CONTENT_TYPES
    }


def _unpacked(archive: ZipFile, name: str) -> bytes:
    with _unpacking(), archive.open(name) as member:
        # Without a size, it would inflate a gigabyte at once.
        return member.read(archive.getinfo(name).file_size)


def _packed(archive: ZipFile, translations: dict[str, str], context: RenderContext) -> bytes:
    def relabelled(found: re.Match[str]) -> str:
        return (
            found[1] + context.target_language
            if same_language(found[2], context.source_language)
            else found[0]
        )

    packed = BytesIO()
    with ZipFile(packed, "w") as output:
        for member in archive.infolist():
            if member.filename in translations:
                # Or Word would check the spelling of the translation in the source's language.
                data = _PROOFING_LANGUAGE.sub(relabelled, translations[member.filename]).encode()
            else:
                data = _unpacked(archive, member.filename)
            output.writestr(copy(member), data)
    return packed.getvalue()
