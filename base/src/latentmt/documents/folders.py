"""The files of a folder: those to translate, and those that its pages need as they are."""

import filecmp
import logging
import shutil
from pathlib import Path, PurePath
from typing import NamedTuple

from latentmt.documents.format_table import is_known, is_unsupported
from latentmt.documents.sites import generator_of, is_left_out, is_page, is_site_data, may_hold_prose
from latentmt.errors import LatentMTError
from latentmt.files import binary_output, resolved

log = logging.getLogger(__name__)


class Contents(NamedTuple):
    documents: list[Path]
    assets: list[Path]
    faults: list[str]


def files_within(folder: Path, around: frozenset[Path] = frozenset()) -> tuple[list[Path], list[str]]:
    """The files, through links too, and a message for each folder or link that cannot be read."""
    files: list[Path] = []
    faults: list[str] = []
    try:
        if (real := folder.resolve()) in around:  # a link back up leads to nothing new
            return files, faults
        for path in sorted(folder.iterdir()):
            if is_left_out(PurePath(path.name), has_pages=True):
                continue
            if path.is_dir():
                inner_files, inner_faults = files_within(path, around | {real})
                files += inner_files
                faults += inner_faults
            elif path.is_file():
                files.append(path)
            elif path.is_symlink() and not path.exists():
                log.warning(f"{path} is a link that leads nowhere, and is left out.")
    except OSError as error:
        faults.append(f"Cannot read {folder}: {error.strerror}. Check its rights.")
    return files, faults


def contents_of(folder: Path, output: Path, source_language: str, is_one_format: bool) -> Contents:
    # An output folder within the input holds translations, not sources.
    inner = output.resolve() if folder.resolve() in resolved(output).parents else None
    files, faults = files_within(folder)
    found = [file for file in files if inner not in file.resolve().parents]
    visible = [file for file in found if not is_left_out(file.relative_to(folder), has_pages=False)]
    known = [file for file in visible if is_one_format or is_known(file, source_language)]
    if not known and not faults:
        raise LatentMTError(f"{folder} holds no file of a known format. Check the path, or use --format.")
    if is_one_format or not any(map(is_page, visible)):
        if others := sorted({*visible} - {*known}):
            log.warning(f"Files of no known format, such as {others[0]}, left out: {len(others):,}.")
        return Contents(known, [], faults)
    is_generated = any(map(generator_of, {file.parent for file in visible if is_page(file)}))
    documents = [file for file in known if not is_unsupported(file) and not is_site_data(file, is_generated)]
    return Contents(documents, sorted({*found} - {*documents}), faults)


def copy_asset(source: Path, target: Path, is_update: bool) -> None:
    # Someone may have put a screenshot in their own language there.
    if not (target.is_file() and (is_update or target.stat().st_mtime > source.stat().st_mtime)):
        with source.open("rb") as stream, binary_output(target) as output:
            shutil.copyfileobj(stream, output)
    elif not filecmp.cmp(source, target, shallow=False):
        log.warning(f"{target} differs from its source, and is kept. Delete it to have it copied again.")
        return
    if may_hold_prose(source):
        log.warning(f"{source} is copied as it is, so the words in it are not translated.")
