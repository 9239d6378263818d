import asyncio
import json
import socket
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import httpx
import pytest

from latentmt import Translator
from latentmt.cancellation import Cancelled, run_cancellable
from latentmt.documents import xml_tree
from latentmt.engines.protocol import Candidate
from latentmt.errors import LatentMTError
from latentmt.serve import connections
from latentmt.serve.messages import FileRequest, Upload
from latentmt.serve.offer import Offer
from latentmt.serve.service import Service
from latentmt.translator.backend import Backend
from tests.serve.clients import QUESTION, in_process, upload

FRENCH = "Je voudrais réserver une table pour demain soir."
WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"
HALF = xml_tree.MAX_ELEMENTS // 2


def docx(body, footer=""):
    parts = {"document.main": f"<w:body>{body}</w:body>", "footer": footer}
    listed = "".join(f'<Override PartName="/{name}" ContentType="{WORD_TYPE}.{name}+xml"/>' for name in parts)
    with ZipFile(stream := BytesIO(), "w", ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", f"<Types>{listed}</Types>")
        for name, content in parts.items():
            archive.writestr(name, f'<w:document xmlns:w="w">{content}</w:document>')
    return stream.getvalue()


def translate_file(translator, name, content):
    file = Upload(name, content if isinstance(content, bytes) else content.encode())
    return Service(Offer([translator])).translate_file(FileRequest(file=file, source="en", target="de"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.pdf", "a", "PDF is not supported"),
        ("a.exe", "a", "must end in one of"),
        ("a.json", '{"a": "b', "line 1: not valid JSON (Unterminated string starting at column 7)."),
        ("a.txt", "café".encode("cp1252"), "not UTF-8. Save it as UTF-8."),
        ("a.txt", "cafe".encode("utf-16-le"), "Save it as UTF-8."),
        ("a.xml", '<?xml version="1.0" encoding="odd"?><a/>', "unknown encoding 'odd'. Correct that."),
        ("a.xml", "<a/>", "this XML holds <a>"),
        ("a.txt", b"a" * 20_200_000, "larger than 20,000,000 bytes"),
        ("a.docx", docx("<w:p/>" * HALF, "<w:p/>" * HALF), "over 750,000 XML elements"),
        ("a.xlf", f"<xliff>{'<a/>' * 2 * HALF}</xliff>", "over 750,000 XML elements"),
        ("a.xml", f"<resources>{'&lt;' * 3 * HALF}</resources>", "over 750,000 XML elements or references"),
    ],
    ids=range(11),
)
def test_a_refusal_names_the_cause_and_no_option(url, name, content, message):
    response = upload(url, name, content)
    assert response.status_code == (413 if "larger" in message else 400)
    assert message in response.json()["error"] and "--" not in response.json()["error"]


@pytest.mark.parametrize("template", ["{0}\r\n\r\n{0}\r\n", "{0}\r{0}\r", "{0}\n{0}\r\n{0}"])
def test_a_text_file_keeps_its_line_ends(url, template):
    address = upload(url, "a.txt", template.format(QUESTION)).json()["translatedFileUrl"]
    assert httpx.get(address).content.decode() == template.format(Translator().translate(QUESTION))


@pytest.mark.parametrize("name", ["a.txt", "a.json"])
def test_every_doubtful_or_untranslated_sentence_is_counted(tmp_path, name):
    def copying_short_ones(batch):
        return [[Candidate(one if len(one) < 4 else one[:1], -50)] for one in batch]

    (tmp_path / "memory.tsv").write_text("Save\tSave\n")
    translator = Translator(memory=tmp_path / "memory.tsv", min_confidence=1).with_backend(
        Backend(copying_short_ones, 100)
    )
    lines = [f"{QUESTION} {QUESTION} {FRENCH} {FRENCH}"] * 2 + ["Yes.", "Save", "12"]
    _, tally = translate_file(translator, name, json.dumps(lines) if "json" in name else "\n".join(lines))
    assert (tally.doubtful, tally.untranslated) == (4, 5)


def test_a_message_that_a_format_leaves_is_counted(url):
    assert upload(url, "a.json", json.dumps(["{n, plural, one {A dog"])).json()["untranslated"] == 1


@pytest.mark.parametrize(
    ("name", "start", "repeated", "fault"),
    [
        ("a.xlf", "<xliff>", "<a/>", "<"),
        ("a.xml", "<resources>", "<a/>", "<"),
        ("a.html", "", "<br>", "<a"),
        ("a.yaml", "", "- 1\n", "- ["),
        ("a.po", "", 'msgctxt "{}"\nmsgid "a"\nmsgstr ""\n', "?"),
    ],
)
def test_parsing_stops_once_the_work_is_cancelled(name, start, repeated, fault):
    """The fault at the file's end shows whether the parser came so far."""

    def work():
        translate_file(Translator(), name, start + "".join(map(repeated.format, range(50))) + fault)

    with pytest.raises(LatentMTError):
        work()
    with pytest.raises(Cancelled):
        run_cancellable(work, iter([False] * 10 + [True]).__next__)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.docx", docx("<w:p/>" * 50)),
        ("a.md", "***\n\n" * 50),
        ("a.md", "*1* " * 50),
        ("a.json", json.dumps(["1"] * 50)),
    ],
)
def test_a_file_with_nothing_to_translate_can_be_cancelled_too(name, content):
    with pytest.raises(Cancelled):
        run_cancellable(
            lambda: translate_file(Translator(), name, content), iter([False] * 10 + [True]).__next__
        )


def test_an_unread_download_does_not_hold_up_sigterm(serving):
    with serving() as server, socket.socket() as reader:
        address = httpx.URL(
            upload(server.url, "a.txt", b"a" * 19_000_000, source="de").json()["translatedFileUrl"]
        )
        reader.connect(("127.0.0.1", address.port))
        reader.sendall(f"GET {address.path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode() * 2)
        assert reader.recv(12) == b"HTTP/1.1 200"
        server.terminate()
        assert (server.wait(60), server.stdout.read()) == (0, "")


def test_an_answer_that_is_never_read_loses_its_connection(monkeypatch):
    monkeypatch.setattr(connections, "WATCH_SECONDS", 0.01)
    monkeypatch.setattr(connections.Connection, "_reading_seconds", 0.05)

    async def unread():
        async with in_process(Translator()) as (server, connect):
            reader, writer = await connect()
            url = "http://{}:{}".format(*writer.get_extra_info("peername"))
            answer = await asyncio.to_thread(upload, url, "a.txt", b"a" * 19_000_000, source="de")
            writer.write(
                f"GET {httpx.URL(answer.json()['translatedFileUrl']).path} HTTP/1.0\r\n\r\n".encode()
            )
            await reader.readline()
            while server.server_state.connections:
                await asyncio.sleep(0.01)
            return len(await reader.read())

    assert asyncio.run(unread()) < 19_000_000
