"""Random edits to a source and its translation, over several releases, in every format that has text."""

import json
import random
import re
from pathlib import Path
from xml.etree import ElementTree

import polib
import pytest
import yaml

from latentmt import translate_file
from latentmt.documents.format_table import FORMATS, format_of
from latentmt.documents.updating.abridging import Abridged


def each(template, joint="\n", around="§\n"):
    def write(entries):
        texts = (template.format(key=key, text=text, at=at + 1) for at, (key, text) in enumerate(entries))
        return around.replace("§", joint.join(texts))

    return write


def nested(entries):
    tree = {}
    for key, text in entries:
        if key[-1] in "012":
            tree.setdefault("list", []).append(text)
        else:
            (tree.setdefault(f"group{int(key[1:]) % 2}", {}) if key[-1] in "3456" else tree)[key] = text
    return tree


def markdown(entries):
    shapes = ["## {}", "{}", "- {}\n- item", "> {}", "| head |\n|-|\n| {} |", "```\ncode\n```\n\n{}"]
    return "\n\n".join(shapes[TEXTS.index(text) % len(shapes)].format(text) for _, text in entries) + "\n"


def string_catalogue(entries):
    strings = {key: {"localizations": {"en": {"stringUnit": {"value": text}}}} for key, text in entries}
    return json.dumps({"sourceLanguage": "en", "strings": strings}, indent=2)


WRITERS = {
    "a.json": lambda entries: json.dumps(nested(entries), indent=2),
    "a.arb": lambda entries: json.dumps({"@@locale": "en", **dict(entries)}),
    "a.yml": lambda entries: yaml.dump({"en": nested(entries)}, sort_keys=False),
    "a.yaml": lambda entries: yaml.dump(nested(entries), sort_keys=False, default_flow_style=None),
    "a.properties": each("# on {key}\n{key} = {text}"),
    "a.strings": each('/* on {key} */\n"{key}" = "{text}";', "\n\n"),
    "a.xml": each('  <string name="{key}">{text}</string>', around="<resources>\n§\n</resources>"),
    "a.po": each('#: {key}.c\nmsgid "{text}"\nmsgstr ""', "\n\n"),
    "a.xlf": each(
        '<trans-unit id="{key}"><source>{text}</source></trans-unit>',
        around='<xliff version="1.2"><file><body>\n§\n</body></file></xliff>',
    ),
    "a.xliff": each(
        '<unit id="{key}"><segment><source>{text}</source></segment></unit>',
        around='<xliff version="2.0" srcLang="en"><file id="f">\n§\n</file></xliff>',
    ),
    "a.xcstrings": string_catalogue,
    "a.md": markdown,
    "a.mdx": each("<Note>\n    {text}\n</Note>", "\n\n"),
    "a.html": each("<p>{text}</p>", around="<html><head></head><body>\n§\n</body></html>"),
    "a.txt": each("{text}"),
    "a.srt": each("{at}\n00:00:{at:02},000 --> 00:00:{at:02},900\n{text}", "\n\n"),
    "a.vtt": each("00:{at:02}.000 --> 00:{at:02}.900\n{text}", "\n\n", "WEBVTT\n\n§\n"),
}
PARSERS = {
    **dict.fromkeys([".json", ".arb", ".xcstrings"], json.loads),
    **dict.fromkeys([".yml", ".yaml"], yaml.safe_load),
    **dict.fromkeys(
        [".xml", ".xlf", ".xliff", ".html"],
        lambda text: ElementTree.fromstring(text.replace('-8">', '-8"/>')),
    ),
    ".po": lambda text: polib.pofile(text, check_for_duplicates=True),
}
TEXTS = [f"Text {number}." for number in range(14)]
KEYS = [f"k{number}" for number in range(20)]


def next_release(entries, draw):
    for _ in range(draw.randint(1, 3)):
        key = draw.choice([key for key in KEYS if key not in dict(entries)])
        text = draw.choice([text for text in TEXTS if text not in dict(entries).values()])
        old_key, old_text = entries.pop(at := draw.randrange(len(entries)))
        change = draw.choice(
            ["reword", "rename", "move", "add" if len(entries) < 8 else "", "drop" * bool(entries)]
        )
        if change != "drop":
            place = draw.randint(0, len(entries)) if change == "move" else at
            entries.insert(
                place, (key if change == "rename" else old_key, text if change == "reword" else old_text)
            )
        if change == "add":
            entries.insert(draw.randint(0, len(entries)), (key, text))


def test_every_format_is_tested_here():
    assert {format_of(Path(name)).name for name in WRITERS} == FORMATS.keys() - {"docx"}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", WRITERS)
def test_a_translation_follows_its_source_and_loses_no_edit(shouter, name, seed):
    draw, source, output = random.Random(f"{name}{seed}"), Path(name), Path(f"out{Path(name).suffix}")
    entries, edits = list(zip(KEYS[:6], TEXTS, strict=False)), {}
    for release in range(8):
        source.write_text(WRITERS[name](entries), newline="\r\n" if seed % 2 else "\n")
        before = output.read_bytes() if release else None
        problems = translate_file(shouter, source, output, update=True, check=True)
        translate_file(shouter, source, output, update=True)
        text, [lock] = output.read_text(), Path().glob(".*.lock")
        assert problems or output.read_bytes() == before

        PARSERS.get(output.suffix, str)(text)
        shown = re.findall(r"TEXT \d+\.|Mine \d+ \d+\.", re.sub("#~.*", "", text))
        expected = [edits.get(words, words.upper()) for _, words in entries]
        is_page = not hasattr(format_of(source).module(), "outline")
        order = list if is_page else sorted
        assert order(shown) == order(expected)
        assert all(edit in text + lock.read_text() for edit in edits.values())

        written = output.read_bytes(), lock.read_bytes()
        translate_file(shouter, source, output, update=True)
        assert (output.read_bytes(), lock.read_bytes()) == written
        assert translate_file(shouter, source, output, update=True, check=True) == []

        for _, words in draw.sample(entries, min(len(entries), draw.randint(0, 3))):
            old, edits[words] = edits.get(words, words.upper()), f"Mine {TEXTS.index(words)} {release}."
            output.write_bytes(output.read_bytes().replace(old.encode(), edits[words].encode()))
        next_release(entries, draw)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", ["a.yml", "a.yaml", "a.xml", "a.po"])
def test_blanking_out_the_settled_entries_changes_nothing(shouter, monkeypatch, name, line_end):
    def releases(output):
        draw, entries = random.Random(name), list(zip(KEYS[7:], TEXTS[:12], strict=False))
        for _ in range(8):
            Path(name).write_text(WRITERS[name](entries), newline=line_end)
            translate_file(shouter, name, output, update=True)
            yield Path(output).read_bytes(), Path(f".{output}.lock").read_bytes()
            next_release(entries, draw)

    restore, hidden_words = Abridged.restored, []

    def restored(abridged, rendered):
        whole = restore(abridged, rendered)
        hidden_words.append(len(whole.split()) - len(rendered.split()))
        return whole

    monkeypatch.setattr(Abridged, "restored", restored)
    with_blanks = [*releases(f"one{Path(name).suffix}")]
    assert any(hidden_words)
    monkeypatch.setattr(Abridged, "_runs_in", lambda *_: ())
    assert [*releases(f"two{Path(name).suffix}")] == with_blanks
