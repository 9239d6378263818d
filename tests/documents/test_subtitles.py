import re

import pytest

from latentmt.documents.subtitles.cue_lines import MARKUP
from latentmt.errors import LatentMTError

SRT = "1\n00:00:01,000 --> 00:00:02,000\n"
VTT = "WEBVTT\n\n00:01.000 --> 00:02.000\n"


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("We walked home\nin the rain.", ["We walked home in the rain."]),
        ("I spoke to Mr.\nSmith about it.", ["I spoke to Mr. Smith about it."]),
        ("Well...\nperhaps.", ["Well... perhaps."]),
        ("<i>We walked</i>\n<i>home.</i>", ["We walked home."]),
        ("I read it in\n<i>The Times</i>", ["I read it in «The Times»"]),
        ("{\\an8}<i>We walked\nhome.</i>", ["We walked home."]),
        ("- Are you coming\n- No", ["Are you coming", "No"]),
        ("<i>-Are you\ncoming</i>\n<i>-No</i>", ["Are you coming", "No"]),
        ("Are you coming?\nNot now.", ["Are you coming?", "Not now."]),
        ("ANN: Come here\nBOB: No", ["Come here", "No"]),
        ('<font color="red">Come here</font>\nNo', ["Come here", "No"]),
        ("[door closes]\nWho is it", ["door closes", "Who is it"]),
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
        ("雨の中を歩いて帰った。", "雨の中を歩\nいて帰った。"),
    ],
)
def test_a_sentence_is_wrapped_again(translated, writes, translation, wrapped):
    assert translated("a.srt", SRT + "We walked\nhome.\n", writes(translation)) == SRT + wrapped + "\n"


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
        "WEBVTT - my film\nKind: captions\n\nRegion: id=bill\n\nSTYLE\n::cue { color: red }\n\n"
        "::cue(b) { color: blue }\n\nREGION\nid:fred\n\n"
        "NOTE check\nthis\n\nintro\n00:01.000 --> 00:02.000 align:start\n<v Ann Lee>@1\n<v.loud Bob>@2</v>\n"
        " \nlast one\n00:03.000 --> 00:04.000\n \n>> @3 &amp; <c.red>@4</c>&nbsp;\n\nNOTE the end"
    )
    assert translated("a.vtt", re.sub(r"@\d", "words", page)) == re.sub(r"@\d", "WORDS", page)


def cues(*texts, pause=0):
    times = (
        f"00:00:{at * (1 + pause):02},000 --> 00:00:{at * (1 + pause) + 1:02},000" for at in range(len(texts))
    )
    return "".join(
        f"{at}\n{time}\n{text}\n\n" for at, (time, text) in enumerate(zip(times, texts, strict=True), 1)
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (["<i>one two</i>\n<i>six ten</i>"], ["<i>ten six</i>\n<i>two one</i>"]),
        (["<i>one two\nsix ten</i>"], ["<i>ten six\ntwo one</i>"]),
        (["one two\nsix ten", "red", "[cat]"], ["red ten\nsix two", "one", "[cat]"]),
        (["{\\an8}<i>one two</i>", "<i>six ten</i>"], ["{\\an8}<i>ten six</i>", "<i>two one</i>"]),
        (["one <b>two six</b>", "ten"], ["ten <b>six two</b>", "one"]),
        (["<b>one two</b> six", "ten"], ["ten six <b>two</b>", "<b>one</b>"]),
        (["<v Ann>one two</v>", "<v Ann>six ten</v>"], ["<v Ann>ten six</v>", "<v Ann>two one</v>"]),
    ],
)
def test_a_sentence_is_shared_out_among_its_lines_and_cues(translated, reverse, before, after):
    assert translated("a.srt", cues(*before), reverse) == cues(*after)


@pytest.mark.parametrize(
    "source",
    [
        cues("We walked", "home.", pause=3),
        cues("We walked.", "home."),
        cues("Chapter One", "It rained."),
        cues("We walked", "- home."),
        cues("<v Ann>We walked", "<v Bob>home."),
        cues("We <00:00.500>walked", "home."),
    ],
)
def test_cues_stay_apart_unless_a_sentence_runs_on(translated, asked, source):
    translated("a.srt", source)
    assert len(asked[0]) == 2


def test_no_cue_is_left_empty(translated, writes):
    assert translated("a.srt", cues("Good", "night"), writes("Tschüss")) == cues("Tschüss", "Tschüss")


def test_nothing_the_model_writes_becomes_markup(translated, writes):
    meddle = writes("<b>a</b> & {\\an8} 1 --> 2")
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
    assert translated(name, source, list) == source
    result = translated(name, source)
    assert result != source
    assert sorted(MARKUP.sub("", result).upper().split()) == sorted(MARKUP.sub("", source).upper().split())
    assert set(MARKUP.findall(result)) == set(MARKUP.findall(source))
    for before, after in zip(source.split("\n"), result.split("\n"), strict=True):
        if "-->" in before or before.strip().isdigit() or not before.strip() or before.startswith("NOTE"):
            assert after == before
