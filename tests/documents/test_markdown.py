import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from latentmt.errors import LatentMTError
from latentmt.text.passage import Verbatim


def tree(text):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(re.sub('<a id=".*?"></a>', "", text))
    return [
        (
            token.type,
            token.tag,
            token.info,
            sorted(
                (child.type, child.attrs.get("href", ""))
                for child in token.children or []
                if child.type not in ("text", "softbreak")
            ),
        )
        for token in tokens
    ]


@pytest.mark.parametrize(
    "template",
    [
        "---\nlayout: words\n---\n# @ #\n\n@\n===\n",
        "+++\ntype = 'words'\n+++\n@",
        "```sh\nwords\n```\n\n    words\n\n@ `words` and ``a ` b``".replace("and", "@"),
        '[@](words.md "words") ![@](words.png) [@][words] <https://words.example>\n\n[words]: /words "words"',
        "| @ | `words` |\n|:--|--:|\n| @ \\| @ | **@** |\n| @ | @ |\n\n@ | @\n-|-\n@|@",
        "@[^words]\n\n[^words]: @\n    @\n\n    @",
        '<div align="center">\n@\n</div>\n\n@ <kbd>words</kbd> <a title="@" href="words">@</a>'
        "<br>@ <!-- words -->",
        "> - [ ] @\n>   @\n> - [x] *@* ~~@~~\n\n> [!note]\n> @\n\n1. @\n\n\t@",
        "@  \n@\\\n@ \\* &copy; &nbsp;@",
        "$$\nwords\n$$\n\n@ $words$\n\n:::tip\n@\n:::\n\n## @ {#words}",
    ],
)
def test_only_words_change(translated, template):
    assert translated("a.md", template.replace("@", "words")) == template.replace("@", "WORDS")


def test_a_wrapped_paragraph_is_translated_whole_and_wrapped_again(translated, asked, reverse):
    source = "> 1. one **two\n>    three** `four`\n>    five six seven\n"
    translated("a.md", source)
    assert asked == [["one «two three» ◊ five six seven"]]
    assert translated("a.md", source, reverse) == "> 1. seven six five\n>    `four`\n>    **three two** one\n"


def test_a_link_named_by_its_own_text_keeps_its_label(translated):
    definition = "\n\n[the guide]: /guide"
    assert (
        translated("a.md", "[the guide] or [the guide][]" + definition)
        == "[THE GUIDE][the guide] OR [THE GUIDE][the guide]" + definition
    )


def test_escapes_are_added_only_where_they_are_needed(translated, writes):
    assert (
        translated("a.md", "old", writes("see https://a.example/b_c & 2 * 3"))
        == "see https://a.example/b_c & 2 * 3"
    )
    assert translated("a.md", "old", writes("1. *new*")) == "1\\. \\*new\\*"


@pytest.mark.parametrize(("inner", "expected"), [("b", "a*b*c"), ("(b)", "a *(b)* c"), (" ", "one _two_")])
def test_emphasis_is_written_so_that_it_holds_or_else_reported(translated, reported, inner, expected):
    def glue(passages):
        return [["a", opener, inner, closer, "c"] for _, opener, _, closer in passages]

    assert translated("a.md", "\none _two_", glue) == f"\n{expected}"
    assert reported() == ["a.md, line 2"] * inner.isspace()


def test_a_link_whose_text_stays_is_written_as_it_was(translated):
    assert translated("a.md", "see [`a`][]\n\n[`a`]: /b") == "SEE [`a`][]\n\n[`a`]: /b"


def test_no_word_is_joined_to_a_bare_address(translated):
    compound = ["die ", Verbatim("https://a.example/b"), "-Regel"]
    assert translated("a.md", "the rule", lambda _: [compound]) == "die https://a.example/b Regel"


def test_no_wrapped_line_begins_as_a_list_does(translated):
    date = ["am Tage ", Verbatim("02"), ". Mai dann"]
    assert "\n02" not in translated("a.md", "one\ntwo", lambda _: [date])


def test_lists_are_translated_at_any_depth_or_refused(translated):
    def nested(depth):
        return "".join(f"{'  ' * level}- a\n" for level in range(depth))

    assert translated("a.md", nested(63)) == nested(63).upper()
    with pytest.raises(LatentMTError, match="line 64: blocks are nested over 63 deep"):
        translated("a.md", nested(64))


BITS = [
    "one",
    "two",
    " ",
    " ",
    "\n",
    "\n\n",
    "> ",
    "- ",
    "1. ",
    "# ",
    "*",
    "**",
    "_",
    "`",
    "[",
    "](u)",
    "![",
    "|",
    "<b>",
    "</b>",
    "\\",
    "  \n",
    "\n---\n",
]


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(BITS), max_size=20).map(lambda bits: "a\n\n" + "".join(bits)))
def test_a_translation_parses_to_the_same_tree(through, reverse, text):
    result = through("a.md", text, reverse)
    assert tree(result) == tree(text)
    assert sorted(re.findall("one|two", re.sub("<a .*?>", "", result))) == sorted(re.findall("one|two", text))
