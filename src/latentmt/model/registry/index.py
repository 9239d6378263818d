"""The registry's list of models, and the best released one for each pair."""

from collections import defaultdict
from contextlib import suppress
from typing import Annotated, Any
from urllib.parse import urljoin

import msgspec
from msgspec import Meta, Struct

from latentmt.errors import LatentMTError
from latentmt.model.pairs import Pair, is_code, standard_code
from latentmt.model.registry.transfer import check_leads_to

LICENCE = "MPL 2.0"
_METRICS = "comet22", "chrf", "spbleu", "bleu"  # the most telling first
_ARCHITECTURES = "tiny", "base-memory", "base"  # the weakest first


class File(Struct, rename="camel"):
    """Gzipped. The registry may give the size and the hash of the weights only."""

    path: str
    uncompressed_size: Annotated[int, Meta(gt=0)] | None = None
    uncompressed_hash: str | None = None


class Files(Struct, rename="camel"):
    model: File
    vocab: File | None = None
    src_vocab: File | None = None
    trg_vocab: File | None = None
    lexical_shortlist: File | None = None


class Release(Struct, rename="camel"):
    architecture: Annotated[str, Meta(pattern=r"^[\w. -]{1,40}\Z")]  # it is printed
    source_language: str
    target_language: str
    files: Files
    release_status: str | None = None
    metrics: Any = None

    @property
    def pair(self) -> Pair:
        return Pair(standard_code(self.source_language), standard_code(self.target_language))

    @property
    def is_usable(self) -> bool:
        files = self.files
        return (
            (self.release_status or "").startswith("Release")
            and is_code(self.source_language)
            and is_code(self.target_language)
            and bool(files.vocab or (files.src_vocab and files.trg_vocab))
        )

    @property
    def size(self) -> int:
        """Of the weights, which are most of a model."""
        return self.files.model.uncompressed_size or 0

    def score(self, metric: str) -> float | None:
        with suppress(LookupError, TypeError, ValueError):
            return float(self.metrics["flores200-plus"][metric])
        return None


class _Index(Struct, rename="camel"):
    models: dict[str, list[msgspec.Raw]]
    base_url: str = "."


def read_index(content: bytes, url: str) -> tuple[str, dict[Pair, Release]]:
    """Where the files' paths start, and each pair's best release."""
    try:
        index = msgspec.json.decode(content, type=_Index)
        base = urljoin(url, index.base_url or ".").rstrip("/")
    except (ValueError, RecursionError):
        raise LatentMTError(
            f"{url} is not a list of models. Set LATENTMT_REGISTRY to the address of a mirror's models.json."
        ) from None
    check_leads_to(url, base)
    releases = defaultdict(list)
    for entry in (entry for entries in index.models.values() for entry in entries):
        with suppress(ValueError, RecursionError):  # one odd entry must not hide the other hundred
            if (release := msgspec.json.decode(entry, type=Release)).is_usable:
                releases[release.pair].append(release)
    return base, {pair: _best(releases[pair]) for pair in sorted(releases)}


def _best(rivals: list[Release]) -> Release:
    """By a score that they all have, and else by their kind and size."""
    metric = next((name for name in _METRICS if all(one.score(name) is not None for one in rivals)), "")
    ranks = {name: rank for rank, name in enumerate(_ARCHITECTURES)}
    return max(rivals, key=lambda one: (one.score(metric) or 0, ranks.get(one.architecture, 0), one.size))
