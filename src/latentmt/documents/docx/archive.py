"""Word's DOCX: the parts of the archive that hold text, and the limits on unpacking them."""

import re
import zlib
from copy import copy
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from latentmt.documents import xml_tree
from latentmt.documents.docx.paragraphs import translated_xml
from latentmt.documents.job import Job
from latentmt.files import MalformedError, faults_of
from latentmt.text.languages import same_language

MAX_UNPACKED_BYTES = 500_000_000
MAX_TEXT_BYTES = 50_000_000
MAX_MEMBERS = 10_000

_CONTENT_TYPES = "[Content_Types].xml"
_HOLDS_TEXT = re.compile(r"wordprocessingml\.(?:document\.main|header|footer|footnotes|endnotes|styles)\+xml")
_PROOFING_LANGUAGE = re.compile(r'(<w:lang\b[^>]*?\sw:val=")([^"]*)')
_NOT_WORD = "this is not a whole DOCX file, or it has a password. Save it again from Word, without one."


def render(content: bytes, job: Job) -> bytes:
    try:
        with ZipFile(BytesIO(content)) as archive:
            sources = _texts(archive)
            translations = {}
            for name, text in sources.items():
                with faults_of(f"{job.name}, {name}"):
                    translations[name] = translated_xml(xml_tree.parse(text), job)
            return content if translations == sources else _packed(archive, translations, job)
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

    def read(names: list[str]) -> dict[str, str]:
        if sum(archive.getinfo(name).file_size for name in names) > MAX_TEXT_BYTES:
            raise MalformedError(None, f"its text unpacks to over {MAX_TEXT_BYTES:,} bytes. Split it.")
        return {name: _unpacked(archive, name).decode("utf-8-sig") for name in names}

    listed = xml_tree.parse(read([_CONTENT_TYPES])[_CONTENT_TYPES]).children
    names = [
        part.attributes["PartName"].lstrip("/")
        for part in listed
        if part.name == "Override" and _HOLDS_TEXT.search(part.attributes["ContentType"])
    ]
    if not (texts := read([name for name in names if name in archive.NameToInfo])):
        raise MalformedError(None, _NOT_WORD)
    return texts


def _unpacked(archive: ZipFile, name: str) -> bytes:
    with archive.open(name) as member:
        return member.read(
            archive.getinfo(name).file_size
        )  # without a size, it would inflate a gigabyte at once


def _packed(archive: ZipFile, translations: dict[str, str], job: Job) -> bytes:
    def relabelled(found: re.Match[str]) -> str:
        return found[1] + job.target_language if same_language(found[2], job.source_language) else found[0]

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
