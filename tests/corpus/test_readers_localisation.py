import gzip
from pathlib import Path

import pytest

from latentmt.corpus.readers import has_targets, read_pairs, read_sources
from latentmt.errors import LatentMTError

SAMPLES = Path(__file__).parents[3] / "shared" / "data" / "formats"


def tmx(source, doctype=""):
    return f"""{doctype}<tmx version="1.4"><header/><body>
    <tu><tuv xml:lang="DE-de"><seg>Grüße</seg></tuv><tuv xml:lang="en-US"><seg>{source}</seg></tuv></tu>
    <tu><tuv xml:lang="en-US"><seg>cat</seg></tuv><tuv xml:lang="fr"><seg>chat</seg></tuv></tu>
    </body></tmx>"""


XLIFF_1 = """<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">
<file source-language="en" target-language="fr"><body>
  <trans-unit id="1"><source>cat</source><target>chat</target></trans-unit></body></file>
<file source-language="en-US" target-language="de"><body>
  <trans-unit id="1"><source>A <g id="1">cat</g></source>
    <target>Eine <g id="1">Katze</g></target></trans-unit>
  <trans-unit id="2"><source>dog</source><alt-trans><target>Dogge</target></alt-trans></trans-unit>
  <trans-unit id="3"><source>bird</source><target state="needs-translation">bird</target></trans-unit>
  <group translate="no"><trans-unit id="4"><source>ID</source><target>ID</target></trans-unit></group>
  <trans-unit id="5"><source>Yes. No.</source>
    <seg-source><mrk mtype="seg" mid="1">Yes.</mrk> <mrk mtype="seg" mid="2">No.</mrk></seg-source>
    <target><mrk mtype="seg" mid="1">Ja.</mrk> <mrk mtype="seg" mid="2">Nein.</mrk></target></trans-unit>
</body></file></xliff>"""
XLIFF_2 = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="de" trgLang="en">
<file id="f"><unit id="1">
  <segment><source><pc id="1">Ja</pc>.</source><target><pc id="1">Yes</pc>.</target></segment>
  <ignorable><source> </source></ignorable>
  <segment><source>Nein.</source><target>No.</target></segment>
  <segment state="initial"><source>Doch.</source><target>Doch.</target></segment>
</unit></file></xliff>"""
PO = """msgid ""
msgstr "Language: de_DE\\n"

msgctxt "greeting"
msgid "Say "
"\\"hi\\""
msgstr "Viele\u2028Grüße"

#, fuzzy
msgid "dog"
msgstr "Dogge"

msgid "cat"
msgid_plural "cats"
msgstr[0] "Katze"
msgstr[1] "Katzen"

#~ msgid "old"
#~ msgstr "alt"
"""


@pytest.fixture
def read(tmp_path):
    def read(name, text, languages=("en", "de"), encoding="utf-8"):
        data = text.encode(encoding)
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return list(read_pairs(str(tmp_path / name), *languages))

    return read


@pytest.mark.parametrize(("name", "encoding"), [("a.tmx", "utf-8"), ("a.tmx.gz", "utf-16")])
def test_tmx_drops_formatting_codes(read, name, encoding):
    source = "<bpt i='1'>&lt;b></bpt>Best<ept i='1'>&lt;/b></ept><ph>&lt;br></ph><hi>wishes</hi><!-- c -->!"
    text = tmx(source, '<!DOCTYPE tmx SYSTEM "tmx14.dtd">')
    assert read(name, text, encoding=encoding) == [("Best wishes!", "Grüße")]


def test_an_entity_defined_in_the_file_is_text(read):
    assert read("a.tmx", tmx("&b; wishes", '<!DOCTYPE tmx [<!ENTITY b "Best">]>')) == [
        ("Best wishes", "Grüße")
    ]


@pytest.mark.parametrize(
    "doctype",
    [
        '<!DOCTYPE tmx [<!ENTITY b SYSTEM "{}/outside.txt">]>',
        '<!DOCTYPE tmx SYSTEM "{}/outside.dtd">',
        '<!DOCTYPE tmx [<!ENTITY % p SYSTEM "{}/outside.dtd"> %p;]>',
    ],
)
def test_an_entity_from_outside_the_file_is_refused(read, tmp_path, doctype):
    (tmp_path / "outside.txt").write_text("Best")
    (tmp_path / "outside.dtd").write_text('<!ENTITY b "Best">')
    with pytest.raises(LatentMTError, match="not valid XML"):
        read("a.tmx", tmx("&b; wishes", doctype.format(tmp_path.as_uri())))


def test_xliff_1(read):
    assert read("a.xlf", XLIFF_1) == [
        ("A cat", "Eine Katze"),
        ("dog", ""),
        ("bird", ""),
        ("Yes.", "Ja."),
        ("No.", "Nein."),
    ]


def test_xliff_2_in_reverse(read):
    assert read("a.xliff", XLIFF_2) == [("Yes.", "Ja."), ("No.", "Nein."), ("", "Doch.")]


def test_po_in_both_directions(read):
    expected = [('Say "hi"', "Viele\u2028Grüße"), ("dog", ""), ("cat", "Katze"), ("cats", "Katzen")]
    assert read("a.po", PO, encoding="utf-8-sig") == expected
    assert read("a.po", PO.replace("\n", "\r")) == expected
    assert read("a.po.gz", PO, ("de", "en")) == [pair[::-1] for pair in expected]


def test_a_catalogue_may_declare_its_encoding_and_escape_bytes(read):
    header = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=ISO-8859-1\\n"\n'
    assert read("a.po", header + 'msgid "a"\nmsgstr "Grüße"\n', encoding="latin-1") == [("a", "Grüße")]
    assert read("a.po", 'msgid "a"\nmsgstr "\\303\\244"\n') == [("a", "ä")]


def test_a_catalogue_is_streamed(tmp_path):
    path = tmp_path / "a.po"
    path.write_text('msgid "cat"\nmsgstr "Katze"\n' * 2 + "not read yet")
    assert next(read_pairs(str(path), "en", "de")) == ("cat", "Katze")


def test_a_template_is_source_text(tmp_path):
    path = tmp_path / "a.pot"
    path.write_text('msgid "cat"\nmsgstr ""\n')
    assert not has_targets(str(path), "en", "de")
    assert list(read_sources(str(path), "en", "de")) == ["cat"]


@pytest.mark.parametrize(("name", "text"), [("a.tmx", tmx("a")), ("a.xlf", XLIFF_1), ("a.po", PO)])
def test_other_languages_are_named(read, name, text):
    with pytest.raises(LatentMTError, match=r"no pairs of en and ja; it names (?i:de)"):
        read(name, text, ("en", "ja"))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tmx", tmx("a & b"), "a.tmx, line 2: not valid XML"),
        ("a.tmx", "", "a.tmx, line 1: not valid XML"),
        ("a.tmx", XLIFF_2, "holds <xliff>, not TMX"),
        ("a.tmx", tmx("a").replace(' xml:lang="fr"', ""), "line 3: a <tuv> needs"),
        ("a.po", 'msgid "a"\nmsgstr "b\n', "a.po, line 2"),
        ("a.po", 'msgid "a"\nmsgstr "b"\nmsgstr "c"\n', "line 3"),
    ],
)
def test_malformed_files_are_refused(read, name, text, message):
    with pytest.raises(LatentMTError, match=message):
        read(name, text)


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="the shared samples are absent")
@pytest.mark.parametrize(
    ("name", "language", "marker"),
    [
        ("ht_pontoon.tmx", "ht", "<tu "),
        ("validators.de.xlf", "de", "<source>"),
        ("wtforms.de.po", "de", "\nmsgstr"),
    ],
)
def test_real_files_are_read_whole(name, language, marker):
    pairs = list(read_pairs(str(SAMPLES / name), "en", language))
    header_entries = name.endswith(".po")
    assert len(pairs) == (SAMPLES / name).read_text(encoding="utf-8").count(marker) - header_entries
    assert all(source for source, _ in pairs)
    assert sum(bool(target) for _, target in pairs) > len(pairs) / 2
