"""Documentation sites: which generator builds a page, and which files in a folder are no pages."""

from enum import Enum
from pathlib import Path, PurePath

from latentmt.documents.format_table import is_unsupported
from latentmt.documents.prose import reads_as_prose


class Generator(Enum):
    """Each with the names by which a site's folder shows it."""

    MKDOCS = ("mkdocs.yml", "mkdocs.yaml")
    DOCUSAURUS = ("docusaurus.config.*", "website/docusaurus.config.*")
    VITEPRESS = (".vitepress",)
    HUGO = ("hugo.toml", "hugo.yaml", "hugo.json", "config/_default", "archetypes")
    JEKYLL = ("_config.yml",)


_PAGES = (".md", ".markdown", ".mdx", ".html", ".htm")
_DATA = (".json", ".yaml", ".yml", ".xml", ".txt")
_CATALOGUE_FOLDERS = ("i18n", "l10n", "lang", "locale", "locales", "_locales", "translations")
_CODE = (".svg", ".css", ".scss", ".sass", ".less", ".js", ".mjs", ".ts", ".mts", ".map", ".py", ".rb", ".sh")
_SAMPLED_BYTES = 1 << 16
# Their names say that a program reads them, in any folder of pages.
_SETTINGS = ("robots.txt", "requirements*.txt", "package*.json", "_category_.*", "sitemap.xml", ".*")
# The hidden files that a build needs. Any other may hold a secret.
_NEEDED = (".vitepress", ".pages", ".nav.yml", ".meta.yml", ".authors.yml", ".nojekyll")


def generator_of(folder: Path) -> Generator | None:
    """That of the nearest site around the folder, within its repository."""
    for parent in (absolute := folder.resolve(), *absolute.parents):
        for generator in Generator:
            if any(any(parent.glob(name)) for name in generator.value):
                return generator
        if (parent / ".git").exists():
            break
    return None


def is_page(path: PurePath) -> bool:
    return path.suffix.lower() in _PAGES


def is_left_out(name: PurePath, has_pages: bool) -> bool:
    needed = _NEEDED if has_pages else ()
    return any((part.startswith(".") and part not in needed) or part == "node_modules" for part in name.parts)


def is_site_data(path: Path, is_generated: bool) -> bool:
    """Whether a file among pages is a setting or a template, which a translation would break."""
    if any(map(path.match, _SETTINGS)):
        return True
    if path.suffix.lower() in _DATA:
        return is_generated and not any(part.lower() in _CATALOGUE_FOLDERS for part in path.absolute().parts)
    return is_generated and path.suffix.lower() in (".html", ".htm") and _is_template(path)


def may_hold_prose(asset: Path) -> bool:
    if asset.suffix.lower() in _CODE:
        return False
    with asset.open("rb") as stream:
        start = stream.read(_SAMPLED_BYTES)
    is_text = b"\0" not in start and reads_as_prose(start.decode(errors="replace"))
    return is_text or is_unsupported(asset) or asset.match("_category_.*")


def _is_template(page: Path) -> bool:
    content = page.read_bytes()
    return b"{%" in content or b"{{" in content or b"---" in content[:6]
