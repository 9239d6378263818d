"""Where converted models are kept: the user's cache."""

import sys
from pathlib import Path

from latentmt.engines.ctranslate.pretrained_model import DESCRIPTION
from latentmt.errors import require_extra
from latentmt.model.importers.cache import cache_folder


def converted(name: str, source_language: str | None, target_language: str | None) -> Path:
    """The converted folder of a hub id or a model folder, which is made the first time."""
    purpose = name if Path(name).is_dir() else f"{name} is no folder. As a hub id, it"
    require_extra("hub", purpose, "ctranslate2", "tokenizers")
    folder = cache_folder(name)
    if not (folder / DESCRIPTION).is_file():
        from latentmt.engines.ctranslate.pretrained_conversion import convert_pretrained

        convert_pretrained(name, folder, source_language, target_language)
        print(f"{name} is converted, and kept in {folder}.", file=sys.stderr)
    return folder
