import shutil
import weakref

import httpx
import pytest

from latentmt import Translator
from latentmt.model.pairs import Pair
from latentmt.model.store import at_hand
from latentmt.serve.offer import Offer, memory_of
from tests.mirror import install_toy
from tests.serve.clients import QUESTION, post

TOY = "The dog finds the fish."


def test_installed_pairs_and_their_pivots_are_served_and_nothing_is_fetched(serving, mirror, store, tmp_path):
    mirror.add("en-it")
    install_toy(store, "fr-en", "en-zh", "en-zh_Hant", "en-pt_BR", "en-es")
    (tmp_path / "memory.tsv").write_text(f"{TOY}\tAus dem Speicher.\n")
    with serving("--memory", tmp_path / "memory.tsv") as server:
        listed = {one["code"]: one for one in httpx.get(f"{server.url}/languages").json()}
        assert listed["en"]["targets"] == ["de", "es", "pt-BR", "zh-Hans", "zh-Hant"]
        assert listed["fr"]["targets"] == ["de", "en", "es", "pt-BR", "zh-Hans", "zh-Hant"]
        assert listed["zh-Hant"] == {"code": "zh-Hant", "name": "Chinese (Traditional)", "targets": []}
        # The memory is German, so no other pair may use it.
        assert [post(server.url, q=TOY, target=code).json()["translatedText"] for code in ("de", "pb")] == [
            "Aus dem Speicher.",
            "kagod kanif kasif.",
        ]
        answer = post(server.url, q=TOY, source="FR", alternatives=2).json()
        direct = Translator(source_language="fr", target_language="de").translate_detailed(TOY)
        assert (answer["translatedText"], answer["confidence"]) == (direct.translation, direct.confidence)
        refused = post(server.url, target="it")
        assert refused.status_code == 400 and "/languages lists" in refused.json()["error"]

        shutil.rmtree(store / "en-es")
        failed = post(server.url, target="es")
        assert failed.status_code == 500 and str(store) not in failed.text
        assert post(server.url, q=QUESTION).status_code == 200
    assert not mirror.requested


def test_codes_are_matched_as_libretranslate_does(store):
    install_toy(store, "en-zh", "en-zh_Hant", "en-pt", "en-pt_BR")
    offer = Offer([], at_hand())
    asked = ["zh", "ZH-hans", "zh-CN", "zt", "zh-hant", "zh-TW", "pb", "pt-br", "pt", "pt-PT"]
    meant = ["zh-Hans"] * 3 + ["zh-Hant"] * 3 + ["pt-BR"] * 2 + ["pt"] * 2
    assert [offer.pair("en", code).target for code in asked] == meant
    assert offer.pair("zh", "zh-Hans") is None


@pytest.fixture
def room_for_two(store):
    install_toy(store, "fr-en", "en-es", "en-it")
    return Offer([], at_hand(), max_megabytes=2 * memory_of(store / "fr-en") // 1_000_000 + 1)


def test_the_least_recently_used_model_is_let_go_and_a_pivot_shares_its_legs(room_for_two):
    def loaded(name):
        return weakref.ref(room_for_two.translator(Pair.named(name)).model)

    french, spanish, pivot = map(loaded, ["fr-en", "en-es", "fr-es"])
    assert pivot()._legs == (french(), spanish()) and loaded("fr-en")() is french()
    italian = loaded("en-it")
    assert [one() is not None for one in (french, spanish, pivot, italian)] == [True, False, False, True]
    assert room_for_two.translator(Pair("en", "es")).translate(TOY) == "kagod kanif kasif."
