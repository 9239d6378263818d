"""Time: how `--minutes` is shared among the stages, and how long the rest of a run will take."""

from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

# The step count matters only once the rate starts to fall, so the start of training can measure the machine.
_MEASURED_SHARE = 0.3
_LEAST_MEASURED_STEPS = 6


class Claim(NamedTuple):
    share: float  # a stage's weight in the budget
    results: dict[str, Any] | None  # once it is finished


@dataclass(frozen=True)
class Allowance:
    seconds: float | None = None  # for this stage, under a budget
    later_seconds: float | None = None  # for the stages after it
    later_ratio: float | None = None  # where those are not known: how many times this stage they take

    def left_in_run(self, left: float, whole: float) -> float | None:
        """Given the seconds that this stage has left, and takes in all."""
        if self.later_ratio is not None:
            return left + self.later_ratio * whole
        return None if self.later_seconds is None else left + self.later_seconds


def allowance(own: float, claims: list[Claim], budget: float | None, is_added: bool) -> Allowance:
    """For a stage with the share `own`. One that `is_added` to a finished run gets the rate of the others."""
    done = sum(share for share, results in claims if results)
    to_do = sum(share for share, _ in claims) - done
    if not own:
        return Allowance(None if budget is None else 0.0)
    if budget is None:
        trained = [
            (share, results["seconds"]) for share, results in claims if results and results.get("steps")
        ]
        if not trained:
            return Allowance(later_ratio=(to_do - own) / own)
        shares, seconds = map(sum, zip(*trained, strict=True))
        return Allowance(None, (to_do - own) * seconds / shares if shares else None)
    if done and is_added:
        rate = budget / done
    else:
        left = budget - sum(results["seconds"] for _, results in claims if results)
        rate = max(left / to_do, budget / (done + to_do) / 2)  # slow preparation must not take it all
    return Allowance(own * rate, (to_do - own) * rate)


def affordable_steps(
    taken: int, durations: list[float], spent: float, seconds: float, most: float
) -> int | None:
    """The steps that a stage should take in all, or None while it is too early to tell.

    The first steps compile kernels and touch fresh memory, so only the later half tells the speed.
    """
    is_measured = spent >= _MEASURED_SHARE * seconds and len(durations) >= _LEAST_MEASURED_STEPS
    if not (is_measured or spent >= seconds or taken >= _MEASURED_SHARE * most):
        return None
    more = (seconds - spent) / fmean(durations[len(durations) // 2 :])
    return max(taken + 1, int(min(taken + more, most)))
