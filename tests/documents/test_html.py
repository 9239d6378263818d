import pytest

from latentmt.documents.html import MAX_DEPTH, translate_html
from latentmt.errors import LatentMTError


@pytest.mark.parametrize(
    ("markup", "texts"),
    [
        ("<p>I like\n  <a href=x><b>red</b> apples</a>.</p>", ["I like <x1><x2>red</x2> apples</x1>."]),
        ("<code>ls <b>-l</b></code> lists files.", ["<x1/> lists files."]),
        ('Ask <span translate="no">Big Bird</span> now.', ["Ask <x1/> now."]),
        ("<p><i class=icon></i> <b>Save it</b> <!-- x --></p>", ["Save it"]),
        ("<li>One<li>Two<ul><li>Three</ul>", ["One", "Two", "Three"]),
        ("<a href=a>Home</a> | <a href=b>About us</a>", ["Home", "About us"]),
        ("Main Street<br>London", ["Main Street", "London"]),
        ("It runs<br> over.", ["It runs<x1/> over."]),
        ("Don&#39;t buy caf&eacute; &amp; cof&shy;fee", ["Don't buy café & cof\xadfee"]),
        ("Type &lt;x1&gt; <b>here</b>", ["Type <x1> <x2>here</x2>"]),
        ("<b>One <i>two</b> three</i>", ["One", "two", "three"]),
    ],
)
def test_sentences_are_whole_across_inline_tags(shout, asked, markup, texts):
    translate_html(markup, shout, "de")
    assert asked == [texts]


@pytest.mark.parametrize(
    "template",
    [
        "",
        "@",
        " @ <b>@</b>\n",
        "<tr><td>@<td>@</tr>",
        "<P CLASS=x>@<div>@</div></p></>",
        "<!DOCTYPE html><?php x ?><!-- words --><title>@</title>",
        '<a href="/a b?ü=1&copy=2" title="@">@</a> <img alt=\'@\' src=words.png alt-text="words"/>',
        '<input placeholder="@" value="words"><meta name="description" content="@">',
        '<script>if (a<b) x = "<p>words</p>"</script><style>p > b {}</style>@',
        "<pre>words\n <b>words</b></pre><textarea><b>words</textarea>@",
        '<svg viewBox="0 0 1 1"><text>words</text><path/></svg>@',
        '<div translate=no title="words"><div>words</div><img alt=words><p translate=yes>@</p>words</div>@',
        '<p translate="NO">words<p>@<ul><li class="a notranslate"><p>words<li>@</ul>',
        "&lt;b&gt; @ &amp; &quot;@&quot; &copy 2020&nbsp;@ &#123;&#123;",
    ],
)
def test_only_words_change(shout, template):
    assert translate_html(template.replace("@", "words"), shout, "de") == template.replace("@", "WORDS")


def test_tags_move_with_their_words(reverse):
    result = translate_html('<p>one <a title="a b">two</a> <code>x y</code> three</p>', reverse, "de")
    assert result == '<p>three <code>x y</code> <a title="b a">two</a> one</p>'


def test_escaped_text_stays_escaped(reverse):
    assert translate_html("&lt;script&gt; &amp;lt; &lt;x1/&gt;<img> a", reverse, "de") == (
        "a &lt;x1/&gt;<img> &amp;lt; &lt;script&gt;"
    )


def test_nothing_the_model_writes_becomes_markup():
    result = translate_html("<p title='a'><img alt=b>c", lambda texts: ["<x1/>&\"'"] * len(texts), "de")
    safe = "&lt;x1/&gt;&amp;"
    assert result == f"<p title='{safe}\"&#39;'><img alt=\"{safe}&quot;'\">{safe}\"'"


def test_a_lost_tag_is_an_error():
    with pytest.raises(LatentMTError, match="lost or repeated"):
        translate_html("a <b>c</b>", lambda _: ["a <x1>c"], "de")


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<html><p>a", '<html lang="de"><p>A'),
        ("<html lang=en-GB xml:lang='en'><p lang=en>a", '<html lang="de" xml:lang=\'de\'><p lang="de">A'),
        ('<p lang="en">a <i lang="fr">b</i>', '<p lang="de">A <i lang="fr">b</i>'),
        ('<meta charset="windows-1252">', '<meta charset="utf-8">'),
        (
            '<meta http-equiv=Content-Type content="text/html; charset=ISO-8859-1">',
            '<meta http-equiv=Content-Type content="text/html; charset=utf-8">',
        ),
    ],
)
def test_language_and_character_set_are_updated(shout, markup, expected):
    assert translate_html(markup, shout, "de") == expected


@pytest.mark.parametrize("fault", ['<a href="x>text</a>\n', "<!-- open\n\n", "<script>x\n\n", "a <b"])
def test_what_is_never_closed_is_refused_by_line(shout, fault):
    with pytest.raises(LatentMTError, match=r"line 2: .*never closed"):
        translate_html("<p>Fine</p>\n" + fault, shout, "de")


def test_nesting_is_limited(shout):
    assert translate_html("<b>" * MAX_DEPTH + "a" + "</b>" * MAX_DEPTH, shout, "de").count("A") == 1
    assert translate_html("<p>a<li>a" * MAX_DEPTH, shout, "de") == "<p>A<li>A" * MAX_DEPTH
    with pytest.raises(LatentMTError, match=f"line {MAX_DEPTH + 1}: elements are nested"):
        translate_html("<div>\n" * (MAX_DEPTH + 1), shout, "de")
