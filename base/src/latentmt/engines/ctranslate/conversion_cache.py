"""Where converted models are kept: the user's cache."""

import hashlib
import re
import sys
from pathlib import Path

from latentmt.engines.ctranslate.pretrained_model import DESCRIPTION
from latentmt.errors import require_extra


def converted(name: str, source_language: str | None, target_language: str | None) -> Path:
    """The converted folder of a hub id or a model folder, which is made the first time."""
    original = Path(name)
    purpose = name if original.is_dir() else f"{name} is no folder. As a hub id, it"
    require_extra("hub", purpose, "platformdirs", "ctranslate2", "tokenizers")
    from platformdirs import user_cache_path

    identity: object = name
    if original.is_dir():  # whose files may be trained further
        files = sorted(path for path in original.iterdir() if path.is_file())
        identity = (
            original.resolve(),
            [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files],
        )
    label = re.sub(r"[^\w.-]", "", original.name)[:60]
    folder = (
        user_cache_path("latentmt") / f"{label}-{hashlib.sha256(ascii(identity).encode()).hexdigest()[:16]}"
    )
    if not (folder / DESCRIPTION).is_file():
        from latentmt.engines.ctranslate.pretrained_conversion import convert_pretrained

        convert_pretrained(name, folder, source_language, target_language)
        print(f"{name} is converted, and kept in {folder}.", file=sys.stderr)
    return folder
