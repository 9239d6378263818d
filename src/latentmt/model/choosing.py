"""Which models translate a pair, when the user names none."""

from pathlib import Path

from latentmt.model.pairs import Pair
from latentmt.model.store import at_hand
from latentmt.offline import refuse_if_offline


def choose_models(wanted: Pair) -> list[Path]:
    """One model, or two that meet in English. Each is installed, else packaged, else fetched."""
    local = at_hand()
    if way := way_among(wanted, [*local]):
        return [local[pair] for pair in way]
    refuse_if_offline(
        f"No installed model translates {wanted.source} to {wanted.target}",
        f"With a network, run: latentmt models install {wanted}",
    )
    from latentmt.model.registry import Registry  # and with it the network's libraries

    registry = Registry()
    return [local.get(pair) or registry.install(pair) for pair in registry.way(wanted, [*local])]


def way_among(wanted: Pair, *offers: list[Pair]) -> list[Pair]:
    """The pair's own model, else its two legs, else nothing. Each comes from the first offer that has it."""
    for steps in ([wanted], wanted.legs):
        found = [next(filter(None, map(step.closest, offers)), None) for step in steps]
        if found and all(found):
            return [*filter(None, found)]
    return []
