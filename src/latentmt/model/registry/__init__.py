"""Mozilla's registry of Firefox's models, or a mirror of it. Only this package of `model` uses a network."""

from collections.abc import Sequence
from pathlib import Path

from latentmt.errors import LatentMTError
from latentmt.model.choosing import way_among
from latentmt.model.pairs import Pair
from latentmt.model.registry.index import read_index
from latentmt.model.registry.installing import install
from latentmt.model.registry.transfer import index_url, read_url
from latentmt.text.languages import base_code

_MAX_INDEX_BYTES = 20_000_000


class Registry:
    def __init__(self) -> None:
        url = index_url()
        self._base, self.releases = read_index(read_url(url, _MAX_INDEX_BYTES), url)

    def way(self, wanted: Pair, local: Sequence[Pair] = ()) -> list[Pair]:
        """The pairs that translating takes, of which those that are `local` need no download."""
        if way := way_among(wanted, [*local], [*self.releases]):
            return way
        hub_id = f"Helsinki-NLP/opus-mt-{'-'.join(map(base_code, wanted))}"
        raise LatentMTError(
            f"The registry has no released model that leads from {wanted.source} to {wanted.target}. "
            f"Try OPUS-MT's: -m {hub_id}\n`latentmt models list --all` shows the registry's pairs."
        )

    def install(self, pair: Pair) -> Path:
        return install(self.releases[pair], self._base)
