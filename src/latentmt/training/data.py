"""The text that a run is given."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from itertools import chain
from pathlib import Path

from latentmt.corpus.cleaning import Corpus
from latentmt.corpus.readers import has_targets, read_pairs, read_sources
from latentmt.corpus.readers.data_sets import HUB_PREFIX
from latentmt.errors import LatentMTError


@dataclass(frozen=True)
class Data:
    """Corpora of one language pair, read as one."""

    names: tuple[str, ...]
    source_language: str
    target_language: str
    encoding: str

    @property
    def titles(self) -> list[str]:
        """The names without their folders, which are nobody else's business."""
        return [name if name.startswith(HUB_PREFIX) else Path(name).name for name in self.names]

    def pairs(self) -> Iterator[tuple[str, str]]:
        return chain.from_iterable(self.corpora())

    def corpora(self) -> list[Corpus]:
        return [read_pairs(name, *self._options) for name in self.names]

    def sources(self) -> Iterator[str]:
        return chain.from_iterable(read_sources(name, *self._options) for name in self.names)

    def has_targets(self) -> bool:
        return all(has_targets(name, *self._options) for name in self.names)

    def with_targets(self) -> "Data":
        return replace(self, names=tuple(name for name in self.names if has_targets(name, *self._options)))

    def without_targets(self) -> "Data":
        return replace(
            self, names=tuple(name for name in self.names if name not in self.with_targets().names)
        )

    def fingerprint(self, sources_only: bool | None) -> str:
        """Of the text, not of its files. It reads all of them, so a fault is found before any work.

        With None, it covers the targets of those corpora that have them.
        """
        items: Iterator[Sequence[str]]
        if sources_only is None:
            items = chain(self.with_targets().pairs(), self.without_targets().sources())
        else:
            items = self.sources() if sources_only else self.pairs()
        digest, is_empty = blake2b(digest_size=8), True
        for item in items:
            digest.update(ascii(item).encode())
            is_empty = is_empty and not "".join(item).strip()
        if is_empty and self.names:
            raise LatentMTError(f"There is no text in {', '.join(self.names)}. Give a corpus that has some.")
        return digest.hexdigest()

    @property
    def _options(self) -> tuple[str, str, str]:
        return self.source_language, self.target_language, self.encoding
