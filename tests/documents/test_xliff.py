import re
from xml.etree import ElementTree

import pytest

from latentmt.corpus.readers import read_pairs
from latentmt.errors import LatentMTError

REVIEW = 'state="needs-review-translation" state-qualifier="mt-suggestion"'


def version_1(body, target=' target-language="de"'):
    return (
        '<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">\n'
        f'<file source-language="en"{target}><body>{body}</body></file></xliff>'
    )


def version_2(body, target=' trgLang="de"'):
    return f'<xliff version="2.0" srcLang="en"{target}><file id="f">{body}</file></xliff>'


def unit(content):
    return f'<trans-unit id="1">{content}</trans-unit>'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "\n  <source>cat</source>\n  <note>a</note>",
            f"\n  <source>cat</source>\n  <target {REVIEW}>CAT</target>\n  <note>a</note>",
        ),
        ("<source>cat</source><target />", f"<source>cat</source><target {REVIEW}>CAT</target>"),
        (
            '<source>cat</source><target state="new">cat</target>',
            f"<source>cat</source><target {REVIEW}>CAT</target>",
        ),
        (
            '<source>a. b.</source><seg-source><mrk mtype="seg" mid="1">a.</mrk></seg-source><target>'
            '<mrk mtype="seg" mid="1"/></target>',
            f'<source>a. b.</source><seg-source><mrk mtype="seg" mid="1">a.</mrk></seg-source>'
            f'<target {REVIEW}><mrk mtype="seg" mid="1">A.</mrk></target>',
        ),
    ],
)
def test_an_empty_target_is_filled_and_marked_for_review(translated, before, after):
    assert translated("a.xlf", version_1(unit(before), target="")) == version_1(unit(after))


def test_version_2_marks_the_segment(translated):
    source = (
        '<unit id="1"><segment state="initial"><source>cat</source></segment><ignorable>'
        "<source>a</source></ignorable></unit>"
    )
    expected = source.replace('"initial"', '"translated" subState="latentmt:needs-review"').replace(
        "</segment>", "<target>CAT</target></segment>"
    )
    assert translated("a.xlf", version_2(source, target="")) == version_2(expected)


def test_translations_and_what_is_not_to_be_translated_stay(translated):
    for content in (
        version_1(
            unit("<source>cat</source><target>Katze</target>")
            + f'<group translate="no">{unit("<source>a</source>")}</group>'
        ),
        version_2('<unit id="1" translate="no"><segment><source>cat</source></segment></unit>'),
    ):
        assert translated("a.xlf", content) == content


@pytest.mark.parametrize(
    ("source", "passage", "expected"),
    [
        ('a <g id="1">b</g> <x id="2"/>', "a «b» ◊", '<x id="2"/> <g id="1">b</g> a'),
        (
            'a <bpt id="1">&lt;b></bpt>b<ept id="1">&lt;/b></ept>',
            "a «b»",
            '<bpt id="1">&lt;b></bpt>b<ept id="1">&lt;/b></ept> a',
        ),
        ('a <mrk mtype="protected">b c</mrk>', "a ◊", '<mrk mtype="protected">b c</mrk> a'),
        (
            'a <x id="START_LINK_1"/>b<x id="CLOSE_LINK"/>',
            "a «b»",
            '<x id="START_LINK_1"/>b<x id="CLOSE_LINK"/> a',
        ),
        (
            'a <sc id="1"/>b<ec startRef="1"/> <ph id="2"/>',
            "a «b» ◊",
            '<ph id="2"/> <sc id="1"/>b<ec startRef="1"/> a',
        ),
        (
            'a <sm id="1" translate="no"/>b c<em startRef="1"/>',
            "a ◊",
            '<sm id="1" translate="no"/>b c<em startRef="1"/> a',
        ),
        ('{n, plural, other {<x id="N"/> cats}}', "◊ cats", '{n, plural, other {cats <x id="N"/>}}'),
    ],
)
def test_inline_elements_move_with_their_words(translated, asked, reverse, source, passage, expected):
    content = version_1(unit(f"<source>{source}</source>"))
    translated("a.xlf", content)
    assert asked == [[passage]]
    assert f">{expected}</target>" in translated("a.xlf", content, reverse)


def test_icu_branches_repeat_no_inline_element(translated):
    content = version_1(unit('<source><x id="1"/> has {n, plural, one {a cat} other {cats}}</source>'))
    assert '><x id="1"/> HAS {n, plural, one {A CAT} other {CATS}}</target>' in translated("a.xlf", content)


@pytest.mark.parametrize(
    ("template", "passages"),
    [
        (unit("<source>\n  one\n  Two <x/>\r\n  three\nfour\n </source>"), ["one Two ◊ three four"]),
        (unit("<source>One.\nTwo\n\n  three&#10;four</source>"), ["One.", "Two", "three", "four"]),
        (unit('<source xml:space="preserve">one\n  two</source>'), ["one", "two"]),
        ('<group xml:space="preserve">' + unit("<source>one\n  two</source>") + "</group>", ["one", "two"]),
    ],
)
def test_a_wrapped_source_is_one_text_unless_its_space_is_preserved(translated, asked, template, passages):
    translated("a.xlf", version_1(template))
    assert asked == [passages]


@pytest.mark.parametrize(
    ("limit", "fits"),
    [
        ('maxwidth="5" size-unit="char"', True),
        ('maxwidth="4" size-unit="char"', False),
        ('maxwidth="4"', False),
        ('maxwidth="4" size-unit="cm"', True),
        ('maxwidth="5" size-unit="byte"', False),
        ('maxbytes="6"', False),
    ],
)
def test_a_translation_over_the_units_limit_is_left_out(translated, writes, reported, limit, fits):
    content = version_1(f"<group {limit}>{unit('<source>size</source>')}</group>")
    assert ("Größe" in translated("a.xlf", content, writes("Größe"))) is fits
    assert reported() == ["a.xlf, line 2"] * (not fits)


def test_languages_are_not_mixed(translated):
    with pytest.raises(
        LatentMTError, match="line 2: this file holds de translations, but the model writes fr"
    ):
        translated("a.xlf", version_1(unit("<source>a</source><target>b</target>")), language="fr")


@pytest.mark.parametrize(
    "content",
    [
        version_1(unit("<source>cat</source>")),
        version_2("<unit><segment><source>cat</source></segment></unit>"),
    ],
)
def test_a_target_that_awaits_review_is_not_learnt_from(translated, tmp_path, content):
    (tmp_path / "a.xlf").write_text(translated("a.xlf", content))
    assert list(read_pairs(str(tmp_path / "a.xlf"), "en", "de")) == [("cat", "")]


def test_a_real_file_gets_each_of_its_targets_back(translated, samples):
    source = (samples / "validators.de.xlf").read_text(encoding="utf-8")
    assert translated("a.xlf", source) == source
    root = ElementTree.fromstring(translated("a.xlf", re.sub(r"\s*<target.*</target>", "", source)))
    sources, targets = (
        [one.text.upper() for one in root.iterfind(f".//{{*}}{name}")] for name in ("source", "target")
    )
    assert sources == targets
