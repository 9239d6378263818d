"""What an update finds, for a file of any kind."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from latentmt.documents.outlines import Key
from latentmt.documents.updating.lock import Retired

MISSING = "missing"
STALE = "stale, since its source has changed"
DROPPED = "stale, since its source has gone"
BROKEN = "broken, since its placeholders differ from the source's"


@dataclass
class Changes:
    retired: list[Retired]  # by this update and earlier ones
    problems: list[tuple[str, str]] = field(default_factory=list)  # each with its place
    notices: list[tuple[str, str]] = field(default_factory=list)  # of what became of a person's text
    is_edited: bool = False  # whether the output holds anything of a person's
    returned: set[Retired] = field(default_factory=set)
    _by_source: dict[str | Key, list[Retired]] = field(default_factory=lambda: defaultdict(list))
    _places: dict[Retired, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for one in self.retired:
            self._by_source[one.source or one.key].append(one)

    def retire(self, retired: Retired, place: str) -> None:
        self.retired.append(retired)
        self._by_source[retired.source or retired.key].append(retired)
        self._places[retired] = place

    def recall(self, source: str | Key, key: Key, place: str, fits: Callable[[str], bool]) -> Retired | None:
        """The latest text for a source's digest, by choice that of the same key.

        A text whose source is not known is asked for by its key.
        """
        found = [one for one in reversed(self._by_source.get(source, [])) if fits(one.text)]
        if not found:
            return None
        best = max(found, key=lambda one: one.key == key)
        self.returned.add(best)
        if best not in self._places:
            self.notices.append((place, f"a person's text has returned: {best.text!r}"))
        return best

    def still_retired(self) -> list[Retired]:
        return [one for one in self.retired if one not in self.returned]

    def listing(self) -> list[tuple[str, str]]:
        return self.notices + [
            (place, f"a person's text is taken out, and kept in the lock file: {one.text!r}")
            for one, place in self._places.items()
            if one not in self.returned
        ]
