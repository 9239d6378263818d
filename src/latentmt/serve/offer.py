"""The pairs that a server offers, and their models, which are loaded on first use within a bound."""

import gc
import logging
import threading
from collections.abc import Mapping
from itertools import count, product
from pathlib import Path
from typing import Any

from latentmt.errors import LatentMTError
from latentmt.model.pairs import PIVOT, Pair, is_code, serves, standard_code
from latentmt.model.store import size_of
from latentmt.translator import Translator
from latentmt.translator.opening import open_model
from latentmt.translator.pivot import Pivot
from latentmt.translator.route import Model

log = logging.getLogger(__name__)

MAX_MEGABYTES = 1000
_MAX_TRANSLATORS = 32  # each has a cache of sentences, and fifty languages make 2,450 pairs
_MOST_NAMED = 6  # pairs, in a message
_WARM_UP = "A <b>3</b> b."  # loads the weights, and all that text handling needs


class Unloadable(Exception):
    """The server's fault, not the client's."""


def published(code: str) -> str:
    """As LibreTranslate spells it."""
    code = standard_code(code) if is_code(code) else code.lower()
    return "zh-Hans" if code == "zh" else code


def memory_of(folder: Path) -> int:
    """About what a model takes once it has translated: its files, their packed copies and its vocabulary."""
    return 2 * size_of(folder) + 20_000_000


class Offer:
    """The `named` translators stay loaded. `folders` are loaded when needed, and `options` are theirs."""

    def __init__(
        self,
        named: list[Translator],
        folders: Mapping[Pair, Path] | None = None,
        max_megabytes: int = MAX_MEGABYTES,
        **options: Any,
    ) -> None:
        self.named: dict[Pair, Translator] = {}
        for translator in named:
            pair = Pair(*map(published, translator.model.languages))
            if self.named.setdefault(pair, translator) is not translator:
                raise LatentMTError(
                    f"Two models translate {pair.source} to {pair.target}. Give one for each pair."
                )
        self._folders = {Pair(*map(published, pair)): folder for pair, folder in (folders or {}).items()}
        self._ways = _ways([*dict.fromkeys([*self.named, *self._folders])])
        self.targets: dict[str, list[str]] = {code: [] for pair in self._ways for code in pair}
        for source, target in sorted(self._ways):
            self.targets[source].append(target)
        self._max_bytes, self._options = max_megabytes * 1_000_000, options
        self._lock, self._clock = threading.Lock(), count()
        self._models: dict[Pair, tuple[Model, int]] = {}  # with the memory that each takes
        self._translators: dict[Pair, Translator] = {}
        self._used: dict[Pair, int] = {}  # when each pair, and each leg, was last asked for

    def pair(self, source: str, target: str) -> Pair | None:
        """The offered pair that a client means. None where the text is in the wanted language already."""
        wanted = Pair(published(source), published(target))
        if wanted in self._ways:
            return wanted
        if serves(*wanted) and any(serves(code, wanted.target) for code in self.targets):
            return None
        if found := wanted.closest(self._ways):
            return found
        pairs = ", ".join(" to ".join(pair) for pair in self._ways)
        is_short = len(self._ways) <= _MOST_NAMED
        hint = f"This server translates {pairs}" if is_short else "/languages lists the pairs that are"
        raise LatentMTError(f"{source} to {target} is not supported. {hint}.")

    def translator(self, pair: Pair) -> Translator:
        """A pair that is loaded waits for no other's loading."""
        if translator := self.named.get(pair):
            return translator
        self._used.update(dict.fromkeys([pair, *self._ways[pair]], next(self._clock)))
        if translator := self._translators.get(pair):
            return translator
        with self._lock:
            return self._translators.get(pair) or self._load(pair)

    def _load(self, pair: Pair) -> Translator:
        legs = self._ways[pair]
        try:
            unloaded = [leg for leg in legs if leg not in self.named and leg not in self._models]
            missing = {leg: memory_of(self._folders[leg]) for leg in unloaded}
            self._make_room(sum(missing.values()), legs)
            for leg, size in missing.items():
                model = open_model(self._folders[leg], leg, None, 1, "cpu")
                Translator(model, cache=0).translate(_WARM_UP)
                self._models[leg] = model, size
        except (LatentMTError, OSError) as error:
            log.error("%s", error)  # it names folders, which are not a client's business
            raise Unloadable from None
        models = [self.named[leg].model if leg in self.named else self._models[leg][0] for leg in legs]
        if len(self._translators) >= _MAX_TRANSLATORS:
            del self._translators[min(self._translators, key=self._used.__getitem__)]
        model = models[0] if len(models) == 1 else Pivot(*models)
        self._translators[pair] = Translator(model, offline=True, **self._options)
        return self._translators[pair]

    def _make_room(self, needed: int, kept: list[Pair]) -> None:
        """The models of one request are loaded even if they alone are over the bound."""
        before = len(self._models)
        for leg in sorted(self._models.keys() - kept, key=self._used.__getitem__):
            if needed + sum(size for _, size in self._models.values()) > self._max_bytes:
                del self._models[leg]
                for pair in [pair for pair in self._translators if leg in self._ways[pair]]:
                    del self._translators[pair]
        if len(self._models) < before:
            gc.collect()  # a model refers to itself, and its arrays do not hasten a collection


def _ways(direct: list[Pair]) -> dict[Pair, list[Pair]]:
    """Each pair that can be translated, and the one or two models that it takes."""
    ways = {pair: [pair] for pair in direct}
    for into, out_of in product(direct, direct):
        pair = Pair(into.source, out_of.target)
        if pair.legs and serves(into.target, PIVOT) and serves(out_of.source, PIVOT):
            ways.setdefault(pair, [into, out_of])
    return ways
