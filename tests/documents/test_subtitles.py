import re

import pytest

from latentmt.documents.cues import MARKUP
from latentmt.errors import LatentMTError

SRT = "1\n00:00:01,000 --> 00:00:02,000\n"
VTT = "WEBVTT\n\n00:01.000 --> 00:02.000\n"


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("We walked home\nin the rain.", ["We walked home in the rain."]),
        ("I spoke to Mr.\nSmith about it.", ["I spoke to Mr. Smith about it."]),
        ("Well...\nperhaps.", ["Well... perhaps."]),
        ("<i>We walked</i>\n<i>home.</i>", ["<x1>We walked</x1> <x2>home.</x2>"]),
        ("I read it in\n<i>The Times</i>", ["I read it in <x1>The Times</x1>"]),
        ("{\\an8}<i>We walked\nhome.</i>", ["We walked home."]),
        ("- Are you coming\n- No", ["Are you coming", "No"]),
        ("<i>-Are you\ncoming</i>\n<i>-No</i>", ["Are you coming", "No"]),
        ("Are you coming?\nNot now.", ["Are you coming?", "Not now."]),
        ("ANN: Come here\nBOB: No", ["Come here", "No"]),
        ('<font color="red">Come here</font>\nNo', ["Come here", "No"]),
        ("[door closes]\nWho is it", ["[door closes]", "Who is it"]),
        ("♪\n42", []),
    ],
)
def test_lines_are_joined_only_within_a_sentence(translated, asked, text, sentences):
    translated("a.srt", SRT + text)
    assert asked == [sentences]


@pytest.mark.parametrize(
    ("translation", "wrapped"),
    [
        ("Wir gingen im Regen nach Hause.", "Wir gingen im\nRegen nach Hause."),
        ("Wir gingen, weil es regnete.", "Wir gingen,\nweil es regnete."),
        ("Wir gingen - nach Hause.", "Wir gingen -\nnach Hause."),
        ("Heimweg", "Heimweg"),
        ("Wir\n\ngingen", "Wir\ngingen"),
    ],
)
def test_a_sentence_is_wrapped_again(translated, translation, wrapped):
    assert translated("a.srt", SRT + "We walked\nhome.\n", lambda _: [translation]) == SRT + wrapped + "\n"


def test_a_line_never_breaks_inside_a_tag(translated, reverse):
    result = translated("a.srt", SRT + 'three <font face="A B C D">two</font>\none', reverse)
    assert result == SRT + 'one <font face="A B C D">two</font>\nthree'


@pytest.mark.parametrize(
    "source",
    [
        "007\n0:00:01.5 --> 00:00:02,000  X1:000 X2:000\nfirst\n\n\n\n3\n00:00:03,000-->00:00:04,000\n\n",
        "00:00:01,000 --> 00:00:02,000\nfirst\n\n00:00:03,000 --> 00:00:04,000\nsecond",
        "\n" + SRT + "first\n" + SRT + "second\n\nthird  \n \n" + SRT + "1984\n",
        SRT + "go --> there & back, 2<3\u2028again",
        "",
    ],
)
def test_srt_keeps_all_but_its_words(translated, source):
    assert translated("a.srt", source) == source.upper()


def test_vtt_keeps_all_but_its_words(translated):
    page = (
        "WEBVTT - my film\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nREGION\nid:fred\n\n"
        "NOTE check\nthis\n\nintro\n00:01.000 --> 00:02.000 align:start\n<v Ann Lee>@1\n<v.loud Bob>@2</v>\n"
        " \nlast one\n00:03.000 --> 00:04.000\n \n>> @3 &amp; <c.red>@4</c>&nbsp;\n\nNOTE the end"
    )
    assert translated("a.vtt", re.sub(r"@\d", "words", page)) == re.sub(r"@\d", "WORDS", page)


def test_timestamps_within_a_cue_stay_in_order(translated, reverse):
    result = translated("a.vtt", VTT + "one <00:01.200>two <00:01.400>three", reverse)
    assert result == VTT + "<00:01.200>three <00:01.400>two one"


def test_nothing_the_model_writes_becomes_markup(translated):
    def meddle(_):
        return ["<b>a</b> & {\\an8} 1 --> 2"]

    assert translated("a.vtt", VTT + "text", meddle) == VTT + "&lt;b&gt;a&lt;/b&gt; &amp; {\\an8} 1 --&gt; 2"
    assert translated("a.srt", SRT + "text", meddle) == SRT + "‹b›a‹/b› & (＼an8) 1 → 2"


@pytest.mark.parametrize(
    ("name", "source", "line"),
    [
        ("a.srt", "Just prose.\n", 1),
        ("a.srt", "1\nno times\n", 2),
        ("a.srt", SRT + "One\n\n2\n00:00:03,000 -> 00:00:04,000\nTwo\n", 6),
        ("a.srt", SRT + "One\n\n2\n00:xx:03,000 --> 00:00:04,000\nTwo\n", 6),
        ("a.srt", SRT + "One\n\n2\n00:00:03,000 --", 6),
        ("a.srt", SRT + "word " * 2000, 3),
        ("a.vtt", SRT + "One\n", 1),
        ("a.vtt", VTT + "One\n\n00:03,000 --> 00:04,000\nTwo\n", 6),
        ("a.vtt", VTT + "One\n\nname\n00:03.000 -> 00:04.000\nTwo\n", 7),
        ("a.vtt", VTT + "One\n\nStray text\n", 6),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_malformed_file_is_refused_by_line(translated, name, source, line):
    with pytest.raises(LatentMTError, match=f"line {line}:"):
        translated(name, source)


@pytest.mark.parametrize(
    "name", ["bom-utf-8.srt", "capability_tester.srt", "comments.vtt", "cue_tags.vtt", "sample.vtt"]
)
def test_samples_lose_nothing(translated, samples, name):
    source = (samples / name).read_bytes().decode()
    assert translated(name, source, lambda texts: texts) == source
    result = translated(name, source)
    assert result != source
    assert result.upper().split() == source.upper().split()
    assert MARKUP.findall(result) == MARKUP.findall(source)
    for before, after in zip(source.split("\n"), result.split("\n"), strict=True):
        if "-->" in before or before.strip().isdigit() or not before.strip() or before.startswith("NOTE"):
            assert after == before
