"""How much a check lets pass, where the user has not said."""


def default_tolerance(words: int, confidence: float) -> float:
    return min(7, max(1, 24 / max(1, words)))
