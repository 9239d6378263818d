"""The table of formats.

A format is a module with `render(text, job)`, which returns the text with `job`'s translations in it. It may
also have `CHARSET`, which finds the encoding that a file declares, and `outline(text)`, which lets an earlier
translation be updated.
"""

from importlib import import_module
from pathlib import PurePath
from types import ModuleType
from typing import NamedTuple

from latentmt.errors import LatentMTError, require_extra


class Format(NamedTuple):
    name: str
    extensions: tuple[str, ...]
    module_name: str = ""
    libraries: tuple[str, ...] = ()
    is_binary: bool = False

    def module(self) -> ModuleType:
        require_extra("documents", f"The {self.name} format", *self.libraries)
        return import_module(f"latentmt.documents.{self.module_name}")


TEXT = Format("text", (".txt",))
_TABLE = (
    TEXT,
    Format("markdown", (".md", ".markdown"), "markdown.page", ("markdown_it", "mdit_py_plugins")),
    Format("html", (".html", ".htm"), "html.page"),
    Format("docx", (".docx",), "docx.archive", is_binary=True),
    Format("srt", (".srt",), "subtitles.srt"),
    Format("vtt", (".vtt",), "subtitles.vtt"),
    Format("po", (".po", ".pot"), "catalogues.po"),
    Format("xliff", (".xlf", ".xliff"), "catalogues.xliff"),
    Format("json", (".json", ".arb"), "catalogues.json"),
    Format("yaml", (".yaml", ".yml"), "catalogues.yaml", ("yaml",)),
    Format("android", (".xml",), "catalogues.android"),
    Format("properties", (".properties",), "catalogues.properties"),
    Format("strings", (".strings",), "catalogues.strings"),
)
FORMATS = {kind.name: kind for kind in _TABLE}
EXTENSIONS = {extension: kind for kind in _TABLE for extension in kind.extensions}

# Read as plain text, these would come out broken. Each with what to convert it to.
_UNSUPPORTED = {
    f".{extension}": remedy
    for remedy, extensions in {
        "DOCX": "pdf doc docm odt rtf pages epub ppt pptx odp",
        "XLIFF or PO": "xls xlsx ods mo tmx resx ts xcstrings stringsdict ftl idml sdlxliff mqxliff",
        "SRT": "ass ssa sbv ttml",
    }.items()
    for extension in extensions.split()
}


def format_of(path: PurePath | None, name: str | None = None) -> Format:
    """The format that is named, by its name or an extension; otherwise that of the path."""
    extension = f".{name.lower().lstrip('.')}" if name else path.suffix.lower() if path else ""
    if extension in _UNSUPPORTED:
        place = f"{path}: " if path and not name else ""
        raise LatentMTError(
            f"{place}{extension[1:].upper()} is not supported. Convert the file to {_UNSUPPORTED[extension]}."
        )
    if not name:
        return EXTENSIONS.get(extension, TEXT)
    if kind := FORMATS.get(extension[1:]) or EXTENSIONS.get(extension):
        return kind
    raise LatentMTError(f"Unknown format {name!r}. The formats are {', '.join(FORMATS)}.")


def is_known(path: PurePath) -> bool:
    return path.suffix.lower() in EXTENSIONS or path.suffix.lower() in _UNSUPPORTED
