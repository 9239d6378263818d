import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt


def tree(text):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(text)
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
        "---\ntitle: words\n---\n# @ #\n\n@\n===\n",
        "+++\ntitle = 'words'\n+++\n@",
        "```sh\nwords\n```\n\n    words\n\n@ `words` and ``a ` b``".replace("and", "@"),
        '[@](words.md "words") ![@](words.png) [@][words] <https://words.example>\n\n[words]: /words "words"',
        "| @ | `words` |\n|:--|--:|\n| @ \\| @ | **@** |\n| @ | @ |\n\n@ | @\n-|-\n@|@",
        "@[^words]\n\n[^words]: @\n    @\n\n    @",
        '<div align="center">\nwords\n</div>\n\n@ <kbd>words</kbd> <a title="words">@</a>'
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


def test_emphasis_that_cannot_be_written_leaves_the_source_with_a_warning(translated, caplog):
    def glue(passages):
        return [["a", opener, "(b)", closer, "c"] for _, opener, _, closer in passages]

    assert translated("a.md", "\none _two_", glue) == "\none _two_"
    assert [message.partition(":")[0] for message in caplog.messages] == ["a.md, line 2"]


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
    assert sorted(re.findall("one|two", result)) == sorted(re.findall("one|two", text))
