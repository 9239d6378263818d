"""The table of formats.

A format is a module with `render(text, context)`, which returns the text with its translations in it. It may
also have `CHARSET`, which finds the encoding that a file declares. To be updated entry by entry it has
`outline(text, language)` if it has keys, or else `paragraphs(text)`.
"""

from importlib import import_module
from pathlib import PurePath
from types import ModuleType
from typing import NamedTuple

from latentmt.errors import LatentMTError, require_extra
from latentmt.text.languages import base_code


class Format(NamedTuple):
    name: str
    extensions: tuple[str, ...]
    module_name: str
    libraries: tuple[str, ...] = ()
    is_binary: bool = False
    holds_all_languages: bool = False

    def module(self) -> ModuleType:
        require_extra("documents", f"The {self.name} format", *self.libraries)
        return import_module(f"latentmt.documents.{self.module_name}")


TEXT = Format("text", (".txt", ".text"), "plain_text")
_TABLE = (
    TEXT,
    Format(
        "markdown", (".md", ".markdown"), "markdown.markdown_page", ("markdown_it", "mdit_py_plugins", "yaml")
    ),
    Format("mdx", (".mdx",), "markdown.mdx", ("markdown_it", "mdit_py_plugins", "yaml")),
    Format("html", (".html", ".htm"), "html.html_page"),
    Format("docx", (".docx",), "docx.word_file", is_binary=True),
    Format("srt", (".srt",), "subtitles.srt"),
    Format("vtt", (".vtt",), "subtitles.vtt"),
    Format("po", (".po", ".pot"), "catalogues.po"),
    Format("xliff", (".xlf", ".xliff"), "catalogues.xliff"),
    Format("json", (".json", ".arb"), "catalogues.json"),
    Format("yaml", (".yaml", ".yml"), "catalogues.yaml", ("yaml",)),
    Format("android", (".xml",), "catalogues.android"),
    Format("properties", (".properties",), "catalogues.properties"),
    Format("strings", (".strings",), "catalogues.strings"),
    Format("xcstrings", (".xcstrings",), "catalogues.xcstrings", holds_all_languages=True),
)
FORMATS = {kind.name: kind for kind in _TABLE}
EXTENSIONS = {extension: kind for kind in _TABLE for extension in kind.extensions}

# Documents that we cannot translate, each with a way that works.
_UNSUPPORTED = {
    f".{extension}": remedy
    for remedy, extensions in {
        "Convert the file to DOCX": "pdf doc docm odt rtf pages epub ppt pptx odp",
        "Convert the file to XLIFF or PO": "xls xlsx ods mo tmx resx ts stringsdict ftl idml "
        "sdlxliff mqxliff",
        "Convert the file to SRT": "ass ssa sbv ttml",
        "Make PO files with sphinx-build -b gettext, and translate those": "rst",
    }.items()
    for extension in extensions.split()
}


def format_of(path: PurePath | None, name: str | None = None, source_language: str = "") -> Format:
    """The format that is named, by its name or an extension; otherwise that of the path."""
    extension = f".{name.lower().lstrip('.')}" if name else path.suffix.lower() if path else ""
    if kind := EXTENSIONS.get(extension) or (name and FORMATS.get(extension[1:])):
        return kind
    if not name and (not extension or _names_language(extension, source_language)):
        return TEXT
    if remedy := _UNSUPPORTED.get(extension):
        place = f"{path}: " if path and not name else ""
        raise LatentMTError(f"{place}{extension[1:].upper()} is not supported. {remedy}.")
    if name:
        raise LatentMTError(f"Unknown format {name!r}. The formats are {', '.join(FORMATS)}.")
    raise LatentMTError(
        f"{path}: {extension} is no known format. If each line is plain prose, use --format text.\n"
        f"Otherwise the name must end in one of {', '.join(EXTENSIONS)}."
    )


def is_known(path: PurePath, source_language: str) -> bool:
    extension = path.suffix.lower()
    return extension in EXTENSIONS or is_unsupported(path) or _names_language(extension, source_language)


def is_unsupported(path: PurePath) -> bool:
    return path.suffix.lower() in _UNSUPPORTED


def _names_language(extension: str, language: str) -> bool:
    """As corpora are named: test.en."""
    return bool(extension and language) and extension[1:] in (language.lower(), base_code(language))
