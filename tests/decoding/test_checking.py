"""The checking rule, with the packaged teacher as the checker."""

import random
from math import inf

import pytest

from latentmt.decoding.beam_search import greedy
from latentmt.decoding.checking import Draft, Progress, check, default_tolerance
from latentmt.engines.native.autoregressive import NativeTransformer, Steps
from latentmt.model.folder import ModelFolder
from latentmt.text.subwords import END
from tests.decoding.everyday import PAIRS

LIMIT = 24
INNER = {at for at, piece in enumerate(ModelFolder(None).subwords().pieces) if piece.isalpha()}


@pytest.fixture(scope="module")
def folder():
    return ModelFolder(None)


@pytest.fixture(scope="module")
def network(folder):
    return NativeTransformer(folder)


@pytest.fixture(scope="module")
def pairs(folder):
    """Sources, and drafts of which every other one is shuffled."""
    encode, order = folder.subwords().encode, random.Random(0)
    drafts = [encode(target) for _, target in PAIRS[:12]]
    for draft in drafts[::2]:
        order.shuffle(draft)
    return [encode(source) for source, _ in PAIRS[:12]], drafts


def checked(network, sources, drafts, tolerance, rows=8, limit=LIMIT):
    sentences = [Progress(Draft((*one, END), tolerance), limit, INNER) for one in drafts]
    check(Steps(network, sources), sentences, rows)
    return sentences


@pytest.mark.parametrize("limit", [3, LIMIT])
def test_with_no_tolerance_it_is_greedy_search(network, pairs, limit):
    expected = greedy(Steps(network, pairs[0]), [limit] * len(pairs[0]))
    for one, [(total, pieces, _)] in zip(checked(network, *pairs, 0, 64, limit), expected, strict=True):
        assert (one.pieces, sum(own.score for own in one.written)) == (pieces, pytest.approx(total))


@pytest.mark.parametrize("tolerance", [1, 5])
def test_neither_the_rows_of_a_step_nor_the_batch_change_the_result(network, pairs, tolerance):
    alone = [
        checked(network, [source], [draft], tolerance, 1)[0] for source, draft in zip(*pairs, strict=True)
    ]
    assert checked(network, *pairs, tolerance, 200) == checked(network, *pairs, tolerance, 30) == alone


def test_an_endless_tolerance_keeps_any_order_of_the_pieces_on_offer(network, pairs):
    drafts = [
        pieces[-2::-1] for [(_, pieces, _)] in greedy(Steps(network, pairs[0]), [LIMIT] * len(pairs[0]))
    ]
    assert [one.pieces[:-1] for one in checked(network, pairs[0], drafts, inf)] == drafts


def test_it_corrects_a_word_and_finds_its_place_again(network, folder, monkeypatch):
    subwords, steps = folder.subwords(), []
    source = subwords.encode("My brother has lost his keys again.")
    extend = Steps.extend
    monkeypatch.setattr(Steps, "extend", lambda *given: steps.append(1) or extend(*given))
    for draft, text, most in [
        ("Mein Bruder hat wieder seine Schlüssel verloren.", "wieder seine Schlüssel", 1),
        ("Mein Bruder hat seine Schlüssel wieder verloren.", "seine Schlüssel wieder", 1),
        ("Mein Hund hat wieder seine Schlüssel verloren.", "wieder seine Schlüssel", 3),
    ]:
        steps.clear()
        (one,) = checked(network, [source], [subwords.encode(draft)], 4, 16)
        assert subwords.decode(one.pieces) == f"Mein Bruder hat {text} verloren."
        assert len(steps) <= most


class Scripted:
    """A model for which, after each prefix, some pieces have scores and the others are unlikely."""

    start, end = 0, 9

    def __init__(self, scores):
        self._scores, self._read = scores, []

    def roll_back(self, _, past):
        del self._read[past:]

    def extend(self, _, added, keep, given, limits):
        rows = []
        for piece, asked in zip(added[0], given[0], strict=True):
            self._read.append(piece)
            scores = self._scores.get(tuple(self._read[1:]), {self.end: 0})
            best = max(scores, key=scores.get)
            rows.append((best, scores[best], scores.get(asked, -20)))
        return zip(*rows, strict=True)


@pytest.mark.parametrize(
    ("scores", "draft", "inner", "expected"),
    [
        ({(): {3: 0, 1: -1}}, Draft((1, 2, 9), 5), {2}, [3, 9]),  # the start of a word goes with its end
        ({(): {3: 0, 1: -1}}, Draft((1, 2, 9), 5), set(), [1, 9]),
        ({(): {1: 0}}, Draft((1, 2, 9), 5, unspelt=2), set(), [1, 2, 9]),
        ({(): {1: 0}}, Draft((1, 2, 9), 0, unspelt=2), set(), [1, 9]),
        ({(): {1: 0}, (1,): {4: 0, 2: -3}}, Draft((1, 2, 9), 5), set(), [1, 2, 9]),
        ({(): {1: 0}, (1,): {4: 0, 2: -3}}, Draft((5, 1, 2, 9), 5), set(), [1, 4, 9]),  # after a correction
    ],
)
@pytest.mark.parametrize("rows", [1, 8])
def test_what_is_kept_of_a_draft(scores, draft, inner, expected, rows):
    check(Scripted(scores), [sentence := Progress(draft, LIMIT, inner)], rows)
    assert sentence.pieces == expected


def test_long_and_doubtful_sentences_get_less_tolerance():
    assert default_tolerance(5, 0.8) > default_tolerance(15, 0.8) > default_tolerance(15, 0.5) > 0
