"""The files of a folder: those to translate, and those that its pages need as they are."""

from pathlib import Path
from typing import NamedTuple

from latentmt.documents.formats import is_known, is_unsupported
from latentmt.documents.sites import generator_of, is_left_out, is_page, is_site_data


class Contents(NamedTuple):
    documents: list[Path]
    assets: list[Path]
    others: list[Path]


def contents_of(folder: Path, output: Path, source_language: str, is_one_format: bool) -> Contents:
    # An output folder within the input holds translations, not sources.
    inner = output.resolve() if folder.resolve() in output.resolve().parents else None
    found = [
        file
        for file in sorted(folder.rglob("*"))
        if not is_left_out(file.relative_to(folder), has_pages=True)
        and file.is_file()
        and inner not in file.resolve().parents
    ]
    visible = [file for file in found if not is_left_out(file.relative_to(folder), has_pages=False)]
    if is_one_format:
        return Contents(visible, [], [])
    known = [file for file in visible if is_known(file, source_language)]
    if not any(map(is_page, visible)):
        return Contents(known, [], sorted({*visible} - {*known}))
    is_generated = any(map(generator_of, {file.parent for file in visible if is_page(file)}))
    documents = [file for file in known if not is_unsupported(file) and not is_site_data(file, is_generated)]
    return Contents(documents, sorted({*found} - {*documents}), [])
