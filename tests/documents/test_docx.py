import re
from io import BytesIO
from itertools import groupby
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from hypothesis import given, settings
from hypothesis import strategies as st

from latentmt import translate_file
from latentmt.documents.docx import word_file as docx_format
from latentmt.errors import LatentMTError

NAMESPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"


def saved(document):
    document.save(stream := BytesIO())
    return stream.getvalue()


def archive(body, footnotes=""):
    parts = {
        "document.main": f"<w:document {NAMESPACE}><w:body>{body}</w:body></w:document>",
        "footnotes": f"<w:footnotes {NAMESPACE}>{footnotes}</w:footnotes>",
    }
    listed = "".join(f'<Override PartName="/{name}.xml" ContentType="{TYPE}.{name}+xml"/>' for name in parts)
    with ZipFile(stream := BytesIO(), "w", ZIP_DEFLATED) as packed:
        packed.writestr("[Content_Types].xml", f"<Types>{listed}</Types>")
        for name, text in parts.items():
            packed.writestr(f"{name}.xml", text)
    return stream.getvalue()


def member(content, name="document.main.xml"):
    return ZipFile(BytesIO(content)).read(name).decode()


def run(text, style=""):
    return f'<w:r>{style and f"<w:rPr>{style}</w:rPr>"}<w:t xml:space="preserve">{text}</w:t></w:r>'


def field(kind):
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'


def test_styles_stay_on_their_words_in_the_body_tables_and_headers(translated, reverse):
    document = docx.Document()
    paragraph = document.add_paragraph("one tw", "Quote")
    paragraph.add_run("o ")
    paragraph.add_run("three").bold = True
    paragraph.add_run(" four")
    document.add_table(1, 1).cell(0, 0).text = "a <cell>&"
    document.sections[0].header.paragraphs[0].text = "a header"
    source = saved(document)
    result = translated("a.docx", source, reverse)
    document = docx.Document(BytesIO(result))
    assert [(one.text, one.bold) for one in document.paragraphs[0].runs] == [
        ("four ", None),
        ("three", True),
        (" two one", None),
    ]
    assert document.paragraphs[0].style.name == "Quote"
    assert document.tables[0].cell(0, 0).text == "&<cell> a"
    assert document.sections[0].header.paragraphs[0].text == "header a"
    assert '<w:lang w:val="de"' in member(result, "word/styles.xml")
    assert member(result, "word/theme/theme1.xml") == member(source, "word/theme/theme1.xml")


LINK = '<w:hyperlink w:anchor="a">{}</w:hyperlink>'
LINK_FIELD = (
    field("begin")
    + "<w:r><w:instrText>HYPERLINK a</w:instrText></w:r>"
    + field("separate")
    + "{}"
    + field("end")
)
PAGE = (
    field("begin")
    + "<w:r><w:instrText>PAGE</w:instrText></w:r>"
    + field("separate")
    + run("iv")
    + field("end")
)
BOOKMARK, TAB = '<w:bookmarkStart w:id="0"/>', "<w:r><w:tab/></w:r>"


@pytest.mark.parametrize(
    ("before", "passages", "after"),
    [
        (
            run("see ") + LINK.format(run("it", "<w:u/>")),
            ["see «it»"],
            run("SEE ") + LINK.format(run("IT", "<w:u/>")),
        ),
        (
            run("see ") + LINK_FIELD.format(run("it")),
            ["see «it»"],
            run("SEE ") + LINK_FIELD.format(run("IT")),
        ),
        (run("page ") + PAGE, ["page ◊"], run("PAGE ") + PAGE),
        (
            run("wo") + "<w:proofErr/>" + BOOKMARK + run("rd a", "<w:noProof/>"),
            ["word· a"],
            run("WORD") + BOOKMARK + run(" A"),
        ),
        (
            LINK.format(run("a", "<w:b/>") + TAB + run("b", "<w:b/>")),
            ["a", "b"],
            LINK.format(run("A", "<w:b/>") + TAB + run("B", "<w:b/>")),
        ),
        (
            run("a") + f"<w:r><w:pict><w:p>{run('box')}</w:p></w:pict></w:r>",
            ["box", "a"],
            run("A") + f"<w:r><w:pict><w:p>{run('BOX')}</w:p></w:pict></w:r>",
        ),
    ],
    ids=range(6),
)
def test_a_sentence_runs_across_links_fields_and_marks(translated, asked, before, passages, after):
    assert f"<w:body><w:p>{after}</w:p></w:body>" in member(
        translated("a.docx", archive(f"<w:p>{before}</w:p>"))
    )
    assert asked == [passages]


RAISED, LOWERED = (f'<w:vertAlign w:val="{name}script"/>' for name in ("super", "sub"))
FIXED = '<w:rFonts w:ascii="Consolas"/>'


@pytest.mark.parametrize(
    ("before", "passage", "after"),
    [
        (
            run("has 5 m") + run("2", RAISED) + run(" now"),
            "has 5 ◊ now",
            run("NOW ") + run("m") + run("2", RAISED) + run(" 5 HAS"),
        ),
        (
            run("H") + run("2", LOWERED) + run("O boils"),
            "◊ boils",
            run("BOILS ") + run("H") + run("2", LOWERED) + run("O"),
        ),
        (run("the 2") + run("nd", RAISED) + run(" day"), "the 2nd day", run("DAY 2ND THE")),
        (
            run("a house") + run("3", RAISED) + run(" is"),
            "a house· is",
            run("IS ") + run("3", RAISED) + run("HOUSE A"),
        ),
        (
            run("run") + run(" git ", FIXED) + run("add", FIXED),
            "run ◊",
            run("git add", FIXED) + run(" ", FIXED) + run("RUN"),
        ),
        (run("It is late.", FIXED), "It is late.", run("LATE. IS IT", FIXED)),
    ],
    ids=range(6),
)
def test_symbols_and_code_stay_whole(translated, shout, reverse, asked, before, passage, after):
    result = translated("a.docx", archive(f"<w:p>{before}</w:p>"), lambda some: reverse(shout(some)))
    assert [one.replace("« ◊»", " ◊").replace("« »", " ") for one in asked[0]] == [passage]
    assert f"<w:p>{after}</w:p>" in member(result)


def test_code_styles_stay_and_prose_in_them_is_reported(translated, reported):
    document = docx.Document()
    document.styles.add_style("Source Code", WD_STYLE_TYPE.PARAGRAPH)
    document.styles.add_style("Listing", WD_STYLE_TYPE.PARAGRAPH).font.name = "Courier New"
    verbatim = document.styles.add_style("Verbatim Char", WD_STYLE_TYPE.CHARACTER)
    document.styles.add_style("Keyword", WD_STYLE_TYPE.CHARACTER).base_style = verbatim
    document.add_paragraph("print(items)", "Source Code")
    document.add_paragraph("make install", "Listing")
    document.add_paragraph("type ").add_run("exit", "Keyword")
    document.add_paragraph("Close the door.", "Source Code")
    result = docx.Document(BytesIO(translated("a.docx", saved(document))))
    texts = [paragraph.text for paragraph in result.paragraphs]
    assert texts == ["print(items)", "make install", "TYPE exit", "Close the door."]
    assert reported() == ["a.docx, word/document.xml, paragraph 4"]


def test_a_body_may_have_its_type_by_default(translated):
    (document := docx.Document()).add_paragraph("a door")
    with ZipFile(BytesIO(saved(document))) as source, ZipFile(stream := BytesIO(), "w") as changed:
        for name in source.namelist():
            data = source.read(name)
            if name == "[Content_Types].xml":
                data = re.sub(rb'<Override PartName="/word/document.xml"[^>]*>', b"", data)
                data = data.replace(b'"application/xml"', f'"{TYPE}.document.main+xml"'.encode())
            changed.writestr(name, data)
    assert docx.Document(BytesIO(translated("a.docx", stream.getvalue()))).paragraphs[0].text == "A DOOR"


def test_only_damage_is_reported_as_damage(translated, monkeypatch):
    content = archive(f"<w:p>{run('a door')}</w:p>")
    start = content.index(b"document.main.xml") + 20
    with pytest.raises(LatentMTError, match="not a whole DOCX"):
        translated("a.docx", content[:start] + bytes(8) + content[start + 8 :])
    monkeypatch.setattr(docx_format, "translated_xml", lambda *_: {}["ours"])
    with pytest.raises(KeyError, match="ours"):
        translated("a.docx", content)


def test_footnotes_are_translated(translated):
    note = "<w:footnote><w:p><w:r><w:footnoteRef/></w:r>{}</w:p></w:footnote>"
    assert note.format(run(" A NOTE")) in member(
        translated("a.docx", archive("", note.format(run(" a note")))), "footnotes.xml"
    )


@settings(max_examples=50, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.tuples(st.text("ab .", min_size=1), st.sampled_from(["", "<w:b/>", "<w:i/>"])), max_size=6)
)
def test_text_and_formatting_survive(through, runs):
    def paragraph(runs):
        return archive(f"<w:p>{''.join(run(*one) for one in runs)}</w:p>")

    def upper(passages):
        return [[part.upper() if isinstance(part, str) else part for part in one] for one in passages]

    source = paragraph(runs)
    assert through("a.docx", source, list) == source
    joined = [
        ("".join(text for text, _ in group).upper(), style)
        for style, group in groupby(runs, lambda one: one[1])
    ]
    expected = paragraph(joined) if any(text.strip(" .") for text, _ in runs) else source
    assert member(through("a.docx", source, upper)) == member(expected)


@pytest.mark.parametrize("limit", ["MAX_UNPACKED_BYTES", "MAX_TEXT_BYTES"])
def test_the_unpacked_size_is_limited(translated, monkeypatch, limit):
    monkeypatch.setattr(docx_format, limit, 10_000)
    with pytest.raises(LatentMTError, match="unpacks to over 10,000 bytes"):
        translated("a.docx", archive(" " * 10_000))


def test_an_update_replaces_only_a_file_that_nobody_has_edited(shouter, tmp_path):
    source, output = tmp_path / "en.docx", tmp_path / "de.docx"
    for words in ("first", "second"):
        source.write_bytes(archive(f"<w:p>{run(words)}</w:p>"))
        translate_file(shouter, source, output, update=True)
        assert words.upper() in member(output.read_bytes())
    output.write_bytes(mine := archive(f"<w:p>{run('mine')}</w:p>"))
    assert translate_file(shouter, source, output, update=True, check=True) == []
    source.write_bytes(archive(f"<w:p>{run('third')}</w:p>"))
    with pytest.raises(LatentMTError, match="has been edited"):
        translate_file(shouter, source, output, update=True)
    assert output.read_bytes() == mine


def test_a_closed_field_after_unclosed_ones_is_kept(translated):
    closed = field("begin") + run("page") + field("end")
    result = member(translated("a.docx", archive(f"<w:p>{field('begin') * 3}{closed}{run('words')}</w:p>")))
    assert closed in result and "WORDS" in result
