import asyncio
import json
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack

import httpx
import pytest
from starlette.exceptions import HTTPException

from latentmt import Translator
from latentmt.engines.protocol import Candidate
from latentmt.model.folder import PACKAGED_MODEL
from latentmt.serve import connections, downloads, lanes
from latentmt.serve.app import _guarded
from latentmt.serve.batching import Batcher
from latentmt.translator.backend import Backend
from tests.decoding.everyday import DOUBTFUL
from tests.serve.clients import FIELDS, QUESTION, in_process, post, raw_request, upload

ANSWER = Translator().translate(QUESTION)


def test_libretranslatepy(url):
    from libretranslatepy import LibreTranslateAPI

    client = LibreTranslateAPI(f"{url}/")
    assert client.translate(QUESTION, "en", "de") == ANSWER
    assert [found["language"] for found in client.detect(QUESTION)] == ["en"]
    assert {"code": "en", "name": "English", "targets": ["de"]} in client.languages()


def test_deep_translator(url):
    from deep_translator import LibreTranslator

    assert LibreTranslator("en", "de", api_key="unused", custom_url=f"{url}/").translate(QUESTION) == ANSWER


def test_libretranslate_aio(url):
    from libretranslate_aio import AsyncLibreTranslate, LibreTranslate

    async def batch():
        async with AsyncLibreTranslate(url) as client:
            return await client.translate([QUESTION, QUESTION], source="auto", target="de")

    assert asyncio.run(batch()).translated_text == [ANSWER, ANSWER]
    with LibreTranslate(url) as client:
        assert client.translate(QUESTION, source="auto", target="de").detected_language.language == "en"


def test_fields_may_come_in_parts_and_in_any_case(url):
    parts = {"q": (None, QUESTION), "source": (None, "EN-us")}
    assert httpx.post(f"{url}/translate?target=DE", files=parts).json()["translatedText"] == ANSWER


def test_a_form_may_be_raw_utf8_with_empty_options(url):
    def form(q):
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        return httpx.post(
            f"{url}/translate", content=b"source=en&target=de&format=&alternatives=&q=" + q, headers=headers
        ).json()

    assert form("It costs 5 €.".encode())["translatedText"] == Translator().translate("It costs 5 €.")
    assert form(b"caf\xe9") == form(b"caf%E9") == {"error": "The form is not UTF-8."}


def test_detection_says_how_sure_it_is(url):
    texts = [QUESTION, "Où est la gare, s'il vous plaît ?", "12345"]
    english, french, digits = (httpx.post(f"{url}/detect", json={"q": q}, timeout=60).json() for q in texts)
    assert [(found["language"], found["confidence"] > 50) for found in english + french] == [
        ("en", True),
        ("fr", True),
        ("en", False),
    ]
    assert max(found["confidence"] for found in digits) < 20
    answer = post(url, q="Ich weiß nicht, wo der Bahnhof ist.", source="auto").json()
    assert (answer["translatedText"], answer["detectedLanguage"]["language"]) == (
        "Ich weiß nicht, wo der Bahnhof ist.",
        "de",
    )


def test_a_list_is_detected_as_one_text(url):
    texts = ["OK", "Où est la gare, s'il vous plaît ?", "Je voudrais réserver une table."]
    found = httpx.post(f"{url}/detect", json={"q": texts}, timeout=60).json()
    assert [one["language"] for one in found] == ["fr", "en"]


@pytest.mark.parametrize("source", ["en", "auto"])
def test_a_file_is_translated_and_downloaded(url, source):
    address = upload(url, "C:\\a\\grüße;.JSON", json.dumps({"a": QUESTION}), source=source).json()[
        "translatedFileUrl"
    ]
    assert address.startswith(f"{url}/download_file/")
    download = httpx.get(address)
    assert download.json() == {"a": ANSWER}
    assert download.headers["content-disposition"].endswith("filename*=UTF-8''gr%C3%BC%C3%9Fe%3B.de.JSON")
    assert httpx.get(f"{url}/download_file/a.json").status_code == 404


def test_downloads_expire_and_make_way(monkeypatch):
    monkeypatch.setattr(downloads, "MAX_HELD_BYTES", 5)
    monkeypatch.setattr(downloads, "KEPT_MINUTES", 0)

    async def held():
        store = downloads.Downloads()
        names = [store.add(downloads.Download("a.txt", b"abc")) for _ in range(2)]
        at_first = [bool(store.get(name)) for name in names]
        await asyncio.sleep(0.01)
        return at_first, store.get(names[1])

    assert asyncio.run(held()) == ([False, True], None)


def test_the_settings_describe_the_server(url):
    settings = httpx.get(f"{url}/frontend/settings").json()
    assert (settings["charLimit"], settings["keyRequired"], settings["filesTranslation"]) == (
        200_000,
        False,
        True,
    )
    assert {".txt", ".docx"} < set(settings["supportedFilesFormat"])
    assert settings["language"]["target"] == {"code": "de", "name": "German"}


def test_alternatives_are_distinct_and_shaped_like_q(url):
    answer = post(url, q=["Could you open the window for me?", ""], alternatives=2).json()
    (best, blank), (others, none) = answer["translatedText"], answer["alternatives"]
    assert (best, blank, none) == (Translator().translate("Could you open the window for me?"), "", [])
    assert 0 < len(others) == len({best, *others}) - 1 <= 2


def test_each_sentence_has_its_source_as_typed(url):
    sources = ["She said “hello” to 3 dogs.", "Is <b>it</b> late?", QUESTION]
    text = "- {} {}\n\n  Je voudrais réserver une table pour demain soir. {}".format(*sources)
    sentences = post(url, q=text, sentences=True).json()["sentences"]
    assert [one["source"] for one in sentences] == sources
    assert [one["doubtful"] for one in sentences] == [one["confidence"] < 0.5 for one in sentences]


def test_escaped_html_stays_escaped(url):
    markup = post(url, q="<p>I like &lt;script&gt; a lot.</p><script>var a</script>", format="html").json()[
        "translatedText"
    ]
    assert (
        markup.startswith("<p>")
        and "I like" not in markup
        and markup.endswith("</p><script>var a</script>")
        and "&lt;script&gt;" in markup
    )


@pytest.mark.parametrize(
    ("changes", "status", "message"),
    [
        ({"q": ""}, 400, "q: String should have at least 1"),
        ({"q": []}, 400, "q: List should have at least 1"),
        ({"q": 7}, 400, "q: "),
        ({"target": None}, 400, "target: Field required"),
        ({"target": "fr"}, 400, "translates en to de"),
        ({"format": "pdf"}, 400, "format: "),
        ({"alternatives": 11}, 400, "alternatives: "),
        ({"q": "a" * 200_001}, 400, "limit here is 200,000"),
        ({"q": "<i>" * 5000, "format": "html"}, 400, "nest"),
        ({"q": "a" * 1_000_001}, 413, "larger than"),
    ],
    ids=range(10),
)
def test_a_mistake_is_explained(url, changes, status, message):
    response = post(url, **changes)
    assert response.status_code == status and message in response.json()["error"]


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        b"[]",
        b"[" * 100_000,
        b"\xff",
        json.dumps(FIELDS | {"q": "\ud800"}).encode(),
        json.dumps(FIELDS | {"q": ["\ud800"]}).encode(),
    ],
    ids=range(6),
)
def test_malformed_json_is_a_400(url, body):
    assert (
        httpx.post(f"{url}/translate", content=body, headers={"Content-Type": "application/json"}).status_code
        == 400
    )


def test_a_body_of_unstated_length_is_limited_too(url):
    body, headers = iter([b" " * 100_000] * 11), {"Content-Type": "application/json"}
    assert httpx.post(f"{url}/translate", content=body, headers=headers).status_code == 413


def test_several_pairs_a_key_and_an_origin(serving, url, tmp_path):
    reverse = shutil.copytree(PACKAGED_MODEL, tmp_path / "fr") / "model.json"
    reverse.write_text(json.dumps(json.loads(reverse.read_text()) | {"source_language": "fr"}))
    site = {"Origin": "https://site.example"}
    with serving(
        "-m", PACKAGED_MODEL, "-m", reverse.parent, "--allow-origin", site["Origin"], key="sésame"
    ) as server:
        assert [post(server.url, api_key=key).status_code for key in (None, "x", 7, "sésame")] == [
            403,
            403,
            403,
            200,
        ]
        assert upload(server.url, "a.txt", QUESTION).status_code == 403
        answer = post(
            server.url, q=[QUESTION, "Où est la gare, s'il vous plaît ?"], source="auto", api_key="sésame"
        ).json()
        assert [found["language"] for found in answer["detectedLanguage"]] == ["en", "fr"]
        allowed = [
            httpx.get(f"{one}/health", headers=site).headers.get("access-control-allow-origin")
            for one in (server.url, url)
        ]
        assert allowed == [site["Origin"], None]


def test_a_request_in_flight_outlives_sigterm(serving):
    with serving() as server, socket.create_connection(("127.0.0.1", httpx.URL(server.url).port)) as long:
        long.sendall(raw_request(q=[QUESTION] * 500))
        assert post(server.url).status_code == 200
        server.terminate()
        assert long.makefile("rb").read().count(ANSWER.encode()) == 500
        assert (server.wait(30), server.stdout.read()) == (0, "")  # and no text was logged


def test_past_the_waiting_limit_work_is_refused():
    async def crowd():
        lane, release, stays = lanes.Lanes().for_cost(lanes.LONG_COST), threading.Event(), asyncio.Event()
        waiting = [
            asyncio.create_task(lane.run(release.wait, stays.wait)) for _ in range(lanes.MAX_LONG_WAITING + 1)
        ]
        await asyncio.sleep(0)
        release.set()
        return await asyncio.gather(*waiting, return_exceptions=True)

    *served, refused = asyncio.run(crowd())
    assert (served, refused.status_code) == ([True] * lanes.MAX_LONG_WAITING, 429)


def test_requests_that_arrive_together_share_a_call_but_not_a_failure():
    calls = []

    def inverses(numbers):
        calls.append(numbers)
        return [1 / number for number in numbers]

    async def together(numbers):
        batcher = Batcher(inverses)
        return await asyncio.gather(*map(batcher.run, numbers), return_exceptions=True)

    assert (asyncio.run(together([1, 2])), calls) == ([1, 0.5], [[1, 2]])
    failed, served = asyncio.run(together([0, 4]))
    assert isinstance(failed, ZeroDivisionError) and served == 0.25


def test_concurrent_requests_get_their_own_answers(url):
    texts = [[f"I have {count} cats.", "Yes.\nNo."] if count % 2 else f"Room {count}" for count in range(30)]

    async def together():
        async with httpx.AsyncClient() as client:
            return await asyncio.gather(
                *(client.post(f"{url}/translate", json=FIELDS | {"q": q}) for q in texts)
            )

    answers = [response.json()["translatedText"] for response in asyncio.run(together())]
    assert answers == [*map(Translator().translate, texts)]


def test_a_long_request_holds_up_nothing_and_stops_when_its_client_has_gone():
    started, gone, calls = threading.Event(), threading.Event(), []

    def stuck_at_first(batch):
        calls.append(batch)
        if not started.is_set():
            started.set()
            gone.wait(30)
        return [[Candidate(sentence, 0)] for sentence in batch]

    slow = Translator().with_backend(Backend(stuck_at_first, batch_pieces=1))

    async def leave():
        async with in_process(slow) as (server, connect):
            _, writer = await connect()
            writer.write(raw_request(q=f"{QUESTION} " * 2000))
            await asyncio.to_thread(started.wait)
            assert await is_answered(connect, QUESTION + " " * lanes.INSTANT_COST)
            writer.close()
            while server.server_state.tasks:
                await asyncio.sleep(0.01)
            gone.set()
            # The lane has one thread, so this is answered only once the first has ended.
            assert await is_answered(connect, QUESTION + " " * lanes.LONG_COST)

    async def is_answered(connect, text):
        reader, writer = await connect()
        writer.write(raw_request(q=text))
        return b" 200 " in await reader.readline()

    asyncio.run(leave())
    assert len(calls) == 3  # one for each request


def test_a_slow_model_stalls_no_other_connection():
    started, answered = threading.Event(), threading.Event()

    def stuck(batch):
        started.set()
        assert answered.wait(20)
        return [[Candidate(sentence, 0)] for sentence in batch]

    async def meanwhile():
        async with in_process(Translator().with_backend(Backend(stuck, batch_pieces=1))) as (_, connect):
            (short, first), (health, second) = await connect(), await connect()
            first.write(raw_request())
            await asyncio.to_thread(started.wait)
            second.write(b"GET /health HTTP/1.0\r\n\r\n")
            status = await health.readline()
            answered.set()
            return status, await short.readline()

    assert asyncio.run(meanwhile()) == (b"HTTP/1.1 200 OK\r\n",) * 2


def test_a_connection_that_sends_no_whole_head_is_closed(monkeypatch):
    monkeypatch.setattr(connections, "WATCH_SECONDS", 0.01)
    monkeypatch.setattr(connections, "HEAD_SECONDS", 0.05)

    async def stall():
        async with in_process(Translator()) as (_, connect):
            opened = [await connect() for _ in range(3)]
            opened[1][1].write(b"POST /tra")
            opened[2][1].write(raw_request() + b"POST /tra")
            return [(await reader.read()).count(b"HTTP/1.1 200") for reader, _ in opened]

    assert asyncio.run(stall()) == [0, 0, 1]


def test_idle_connections_lock_nobody_out(url):
    with ExitStack() as idle:
        for _ in range(connections.MAX_CONNECTIONS + 20):
            idle.enter_context(socket.create_connection(("127.0.0.1", httpx.URL(url).port)))
        assert post(url).json()["translatedText"] == ANSWER


def test_an_endless_head_is_refused(url):
    with socket.create_connection(("127.0.0.1", httpx.URL(url).port)) as connection:
        connection.sendall(b"GET / HTTP/1.1\r\nA: " + b"a" * connections.MAX_HEAD_BYTES)
        assert b" 400 " in connection.recv(100)


def test_a_failure_is_logged_without_the_text(caplog):
    with pytest.raises(HTTPException, match="500"):
        _guarded(int, QUESTION)
    assert "ValueError" in caplog.text and QUESTION not in caplog.text


def test_a_port_in_use_is_one_line(url, command):
    port = httpx.URL(url).port
    assert (
        command("serve", "--port", port).stderr.decode()
        == f"Error: Port {port} is in use. Choose another with --port.\n"
    )


def test_schemathesis_finds_no_server_error(url, tmp_path):
    checks = (
        "--checks",
        "not_a_server_error,response_schema_conformance",
        "--max-examples",
        "25",
        "--phases",
        "fuzzing",
        "--seed",
        "1",
    )
    line = [sys.executable, "-m", "schemathesis.cli", "run", f"{url}/openapi.json", *checks]
    result = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0 and "passed" in result.stdout, result.stdout


def test_an_answer_has_its_confidence_and_origin(serving, tmp_path):
    (tmp_path / "memory.tsv").write_text("Save\tSpeichern\nSave?\tSpeichern?\n")
    texts = ["Save", f"Save? {QUESTION} {DOUBTFUL}"]
    with serving("--memory", tmp_path / "memory.tsv", "--fallback", "teacher", "--tolerance", 0) as process:
        plain, page = (
            post(process.url, q=texts, sentences=True).json(),
            post(process.url, q="<p>Save", format="html").json(),
        )
        others = post(process.url, q=texts[1], alternatives=2).json()["alternatives"]
    assert (plain["origin"], plain["confidence"][0]) == (["memory", "fallback"], 1)
    assert [one["origin"] for one in plain["sentences"][1]][::2] == ["memory", "fallback"]
    assert plain["confidence"][1] == min(one["confidence"] for one in plain["sentences"][1])
    assert page == {"translatedText": "<p>Speichern", "confidence": 1, "origin": "memory"}
    assert others and plain["translatedText"][1] not in others
