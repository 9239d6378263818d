"""A toy language whose translation is ambiguous: each sentence is written wholly in one of two dialects."""

import random

NOUNS = ["cat", "dog", "bird", "fish", "horse", "mouse"]
ADJECTIVES = ["red", "big", "old", "shy"]
VERBS = ["sees", "likes", "finds"]
DIALECTS = ("ka", "zo")
SETTINGS = {"subwords.size": 190, "corpus.slot_share": 0, "distil.references": 0.9, "latent.steps": 300}


def translation(source, dialect):
    """Adjectives follow their nouns, and there is no article."""
    words = [word for word in source.lower().rstrip(".").split() if word != "the"]
    for at in reversed(range(len(words))):
        if words[at] in ADJECTIVES:
            words[at : at + 2] = words[at + 1], words[at]
    return " ".join(dialect + word[:3][::-1] for word in words) + "."


def sources(count, seed):
    rng = random.Random(seed)

    def phrase():
        return " ".join(["the", *rng.sample(ADJECTIVES, rng.randrange(2)), rng.choice(NOUNS)])

    return [f"{phrase()} {rng.choice(VERBS)} {phrase()}.".capitalize() for _ in range(count)]


def write_corpus(prefix, count, seed):
    rng, lines = random.Random(seed), sources(count, seed)
    prefix.with_suffix(".en").write_text("".join(f"{line}\n" for line in lines))
    prefix.with_suffix(".xx").write_text(
        "".join(f"{translation(line, rng.choice(DIALECTS))}\n" for line in lines)
    )
    return prefix


def accuracy(lines, outputs):
    """The share of outputs that are right in one dialect or the other."""
    pairs = zip(lines, outputs, strict=True)
    return sum(
        output in [translation(line, dialect) for dialect in DIALECTS] for line, output in pairs
    ) / len(lines)
