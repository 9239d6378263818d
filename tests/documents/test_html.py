import pytest

from latentmt.documents.html.html_page import MAX_DEPTH
from latentmt.errors import LatentMTError


@pytest.mark.parametrize(
    ("markup", "texts"),
    [
        ("<p>I like\n  <a href=x><b>red</b> apples</a>.</p>", ["I like ««red» apples»."]),
        ("<code>ls <b>-l</b></code> lists files.", ["«◊◊◊◊» lists files."]),
        ('Ask <span translate="no">Big Bird</span> now.', ["Ask «◊» now."]),
        ("<p><i class=icon></i> <b>Save it</b> <!-- x --></p>", ["«» «Save it»"]),
        ("<li>One<li>Two<ul><li>Three</ul>", ["One", "Two", "Three"]),
        ("<a href=a>Home</a> | <a href=b>About us</a>", ["Home", "About us"]),
        ("Main Street<br>London", ["Main Street", "London"]),
        ("It runs<br> over.", ["It runs¶ over."]),
        ("Don&#39;t buy caf&eacute; &amp; cof&shy;fee", ["Don't buy café & coffee"]),
        ("Type &lt;x1&gt; <b>here</b>", ["Type <x1> «here»"]),
        ("A long<wbr>er word", ["A longer word"]),
        ("She said <span lang=fr>merci</span>.", ["She said «◊»."]),
        ("<b>One <i>two</b> three</i>", ["One ", "two", " three"]),
    ],
)
def test_sentences_are_whole_across_inline_tags(translated, asked, markup, texts):
    translated("a.html", markup)
    assert asked == [texts]


@pytest.mark.parametrize(
    "template",
    [
        "",
        "@",
        " @ <b>@</b>\n",
        "<tr><td>@<td>@</tr>",
        "<P CLASS=x>@<div>@</div></p></>",
        "<!DOCTYPE html><meta charset=UTF-8><?php x ?><!-- words --><title>@</title>",
        '<a href="/a b?ü=1&copy=2" title="@">@</a> <img alt=\'@\' src=words.png alt-text="words"/>',
        '<input placeholder="@" value="words"><meta name="description" content="@">',
        '<input type=SUBMIT value="@"><input value="@" type="reset"><button value="words">@</button>',
        '<select><optgroup label="@"><option label="@" value="words">@</select><p label="words">',
        '<i class="material-icons">words</i> @ <span class="a material-symbols-outlined"> words </span>',
        '<mat-icon>words</mat-icon> @ <a class="icon-link">@</a> <span class="icon">@ @</span>',
        '<script>if (a<b) x = "<p>words</p>"</script><style>p > b {}</style>@',
        "<pre>words\n <b>words</b></pre><textarea><b>words</textarea>@",
        '<svg viewBox="0 0 1 1"><text>words</text><path/></svg>@',
        '<div translate=no title="words"><div>words</div><img alt=words><p translate=yes>@</p>words</div>@',
        '<p translate="NO">words<p>@<ul><li class="a notranslate"><p>words<li>@</ul>',
        "&lt;b&gt; @ &amp; &quot;@&quot; &copy 2020&nbsp;@ &#123;&#123;",
    ],
)
def test_only_words_change(translated, template):
    assert translated("a.html", template.replace("@", "words")) == template.replace("@", "WORDS")


def test_tags_move_with_their_words(translated, reverse):
    result = translated("a.html", '<p>one <a title="a b">two</a> <code>x y</code> three</p>', reverse)
    assert result == '<p>three <code>x y</code> <a title="b a">two</a> one</p>'


def test_escaped_text_stays_escaped(translated, reverse):
    assert translated("a.html", "&lt;script&gt; &amp;lt; a", reverse) == "a &amp;lt; &lt;script&gt;"


def test_nothing_the_model_writes_becomes_markup(translated, writes):
    result = translated("a.html", "<p title='a'><img alt=b>c", writes("<b>&\"'"))
    safe = "&lt;b&gt;&amp;"
    assert result == f"<p title='{safe}\"&#39;'><img alt=\"{safe}&quot;'\">{safe}\"'"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<html><p>a", '<html lang="de"><meta charset="utf-8"><p>A'),
        (
            "<html lang=en-GB xml:lang='en'><p lang=en>a",
            '<html lang="de" xml:lang=\'de\'><meta charset="utf-8"><p lang="de">A',
        ),
        ('<p lang="en">a <i lang="fr">b</i>', '<p lang="de">A <i lang="fr">b</i>'),
    ],
)
def test_the_language_is_updated(translated, markup, expected):
    assert translated("a.html", markup) == expected


@pytest.mark.parametrize(
    "template",
    [
        '<!doctype html>\n<html lang="de"><HEAD id=a>§<title>3</title></HEAD><header>',
        "<!DOCTYPE html>§\n<!-- <meta charset=utf-8> --><title>3</title>",
    ],
)
def test_a_whole_page_gets_a_character_set_at_the_start_of_its_head(translated, template):
    source = template.replace("§", "").replace('"de"', '"en"')
    assert translated("a.html", source) == template.replace("§", '<meta charset="utf-8">')


@pytest.mark.parametrize("fault", ['<a href="x>text</a>\n', "<!-- open\n\n", "<script>x\n\n", "a <b"])
def test_what_is_never_closed_is_refused_by_line(translated, fault):
    with pytest.raises(LatentMTError, match=r"line 2: .*never closed"):
        translated("a.html", "<p>Fine</p>\n" + fault)


def test_nesting_is_limited(translated):
    assert translated("a.html", "<b>" * MAX_DEPTH + "a" + "</b>" * MAX_DEPTH).count("A") == 1
    assert translated("a.html", "<p>a<li>a" * MAX_DEPTH) == "<p>A<li>A" * MAX_DEPTH
    with pytest.raises(LatentMTError, match=f"line {MAX_DEPTH + 1}: elements are nested"):
        translated("a.html", "<div>\n" * (MAX_DEPTH + 1))
