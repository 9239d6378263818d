import asyncio
import json
import shutil
import socket
import subprocess
import sys
import threading

import httpx
import pytest
from starlette.exceptions import HTTPException

from latentmt import Translator
from latentmt.engines.folder import PACKAGED_MODEL
from latentmt.serve import lanes
from latentmt.serve.app import _guarded

QUESTION, ANSWER = "Where is the station?", "Wo ist der Bahnhof?"
FIELDS = {"q": QUESTION, "source": "en", "target": "de"}


def post(url, **changes):
    return httpx.post(f"{url}/translate", json=FIELDS | changes, timeout=60)


def test_libretranslatepy(url):
    from libretranslatepy import LibreTranslateAPI

    client = LibreTranslateAPI(f"{url}/")
    assert client.translate(QUESTION, "en", "de") == ANSWER
    assert client.detect(QUESTION) == [{"confidence": 100, "language": "en"}]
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
    assert httpx.post(f"{url}/translate?target=DE", files=parts).json() == {"translatedText": ANSWER}


def test_alternatives_are_distinct_and_shaped_like_q(url):
    answer = post(url, q=["Could you open the window for me?", ""], alternatives=2).json()
    (best, blank), (others, none) = answer["translatedText"], answer["alternatives"]
    assert (best, blank, none) == (Translator().translate("Could you open the window for me?"), "", [])
    assert 0 < len(others) == len({best, *others}) - 1 <= 2


def test_escaped_html_stays_escaped(url):
    markup = post(url, q="<p>I like &lt;script&gt; a lot.</p><script>var a</script>", format="html").json()[
        "translatedText"
    ]
    assert (
        markup.startswith("<p>Ich")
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
        answer = post(
            server.url, q=[QUESTION, "Où est la gare, s'il vous plaît ?"], source="auto", api_key="sésame"
        ).json()
        assert [found["language"] for found in answer["detectedLanguage"]] == ["en", "fr"]
        allowed = [
            httpx.get(f"{one}/health", headers=site).headers.get("access-control-allow-origin")
            for one in (server.url, url)
        ]
        assert allowed == [site["Origin"], None]


def test_a_long_request_holds_up_nothing_and_outlives_sigterm(serving):
    body = json.dumps(FIELDS | {"q": [QUESTION] * 8000}).encode()
    head = "POST /translate HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\n"
    head += f"Content-Length: {len(body)}\r\n\r\n"
    with serving() as server, socket.create_connection(("127.0.0.1", httpx.URL(server.url).port)) as long:
        long.sendall(head.encode() + body)
        assert httpx.post(f"{server.url}/translate", params=FIELDS | {"alternatives": 1}).status_code == 200
        with pytest.raises(BlockingIOError):
            long.recv(1, socket.MSG_DONTWAIT)
        server.terminate()
        assert long.makefile("rb").read().count(ANSWER.encode()) == 8000
        assert (server.wait(30), server.stdout.read()) == (0, "")  # and no text was logged


def test_past_the_waiting_limit_work_is_refused():
    async def crowd():
        queue, release = lanes.Lanes(), threading.Event()
        waiting = [
            asyncio.create_task(queue.run(release.wait, lanes.LONG_COST))
            for _ in range(lanes.MAX_LONG_WAITING + 1)
        ]
        await asyncio.sleep(0)
        release.set()
        return await asyncio.gather(*waiting, return_exceptions=True)

    *served, refused = asyncio.run(crowd())
    assert (served, refused.status_code) == ([True] * lanes.MAX_LONG_WAITING, 429)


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
        "40",
        "--seed",
        "1",
    )
    line = [sys.executable, "-m", "schemathesis.cli", "run", f"{url}/openapi.json", *checks]
    result = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0 and "passed" in result.stdout, result.stdout
