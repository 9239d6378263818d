"""The candidates of the sentences that were translated last."""

from collections import OrderedDict
from collections.abc import Callable, Sequence

from latentmt.engines.protocol import Candidate, Found
from latentmt.text.subwords import ModelText


class Cache:
    """It needs no lock: threads that race may only translate a sentence twice."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._found: OrderedDict[tuple[object, ...], list[Candidate]] = OrderedDict()

    def through(
        self, rule: str, translate: Callable[[list[ModelText]], Found], sentences: Sequence[ModelText]
    ) -> Found:
        """`rule` tells apart the ways of translating that share the cache."""
        keys, kept = [(rule, *sentence) for sentence in sentences], self._found
        unique = dict(zip(keys, sentences, strict=True))
        found = {key: own for key in unique if (own := kept.pop(key, None))}
        new = [key for key in unique if key not in found]
        found.update(zip(new, translate([unique[key] for key in new]), strict=True))
        kept.update(found)
        try:
            while len(kept) > self._size:
                kept.popitem(last=False)
        except KeyError:  # another thread has emptied it
            pass
        return [found[key] for key in keys]
