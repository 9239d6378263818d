"""The checking rule, with the packaged teacher as the checker."""

import random
from math import inf

import pytest

from latentmt.decoding.beam_search import greedy
from latentmt.decoding.checking import Draft, check
from latentmt.engines.native.autoregressive import NativeTransformer, Steps
from latentmt.model.folder import ModelFolder
from latentmt.text.subwords import END
from tests.decoding.everyday import PAIRS

LIMIT = 24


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
    whole = [Draft((*one, END), (tolerance,) * (len(one) + 1)) for one in drafts]
    return check(Steps(network, sources), whole, [limit] * len(sources), rows)


@pytest.mark.parametrize("limit", [3, LIMIT])
def test_with_no_tolerance_it_is_greedy_search(network, pairs, limit):
    expected = greedy(Steps(network, pairs[0]), [limit] * len(pairs[0]))
    for one, [(total, pieces, _)] in zip(checked(network, *pairs, 0, 64, limit), expected, strict=True):
        assert (one.written, sum(one.scores)) == (pieces, pytest.approx(total))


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
    assert [one.written[:-1] for one in checked(network, pairs[0], drafts, inf)] == drafts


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
        assert subwords.decode(one.written) == f"Mein Bruder hat {text} verloren."
        assert len(steps) <= most
