"""What the generators of sites add to Markdown. In a template, § is prose and "words" is not."""

import tomllib

import pytest
import yaml

SENTENCE = "Open the door."


def check(translated, name, template):
    source, expected = (template.replace("§", one) for one in (SENTENCE, SENTENCE.upper()))
    assert translated(name, source) == expected
    assert translated(name, "\ufeff" + source.replace("\n", "\r\n")) == "\ufeff" + expected.replace(
        "\n", "\r\n"
    )


@pytest.mark.parametrize(
    "template",
    [
        '!!! note\n    §\n\n\n    §\n\n        words\n\n???+ tip inline "§"\n\n\t§\n\n!!! words ""\n§',
        '1. §\n\n    === "§"\n\n        §\n        ```\n        words\n        ```\n    ===+ "§"\n        §',
        "  1.  §\n\n    §\n\n§\n\n    words",
        "/// note | §\n    type: words\n\n§\n///",
        "::: words.more\n    options:\n      a: words\n\n      b: words\n\n§",
        ":::tip §\n§\n:::\n:::words[§]{.words}\n§\n:::\n::: details § {open}\n::: words words\n::words{a=b}",
        ":::{note} §\n:class: words\n§\n:::",
        "> [!NOTE] §\n> §",
        "§\n§\n: §\n: §\n\n    §\n\n<!-- words -->\n\n:   !!! note\n\n        §",
        "§\n*[words]: §\n*[more]: §",
        '§\n{: .words }\n§\n--8<-- "words.md"\n<<< @/words.js\n[[words]]\n[TOC]\n'
        "!include words.md\n%%% words",
        "--8<--\nwords\n--8<--\n\n\\[\nwords\n\\]\n\n\\begin{align}\nwords\n\\end{align}",
        "- {:.words} §\n\n| § { .words } |\n|-|\n\n§ :words-icon:{ .words } [[words more]]",
        "§\n{{< words a >}}\n§\n{{< /words >}}\n{{% words\n  a=b\n%}}\n§\n    {% include words.html %}",
        "{{< highlight go >}}\nWords.\n\n```\n<!--\n{{< /highlight >}}\n§",
        "{% words %}\n# words\nwords words\n\n- words\n{% endwords %}\n§",
        "{{< tabs >}}\n{{< tab >}}\n§\n\na = words\n{{< /tab >}}\n"
        "{{< tab >}}\nwords\n{{< /tab >}}\n{{< /tabs >}}",
        "{% if words %}§{% else %}§{% endif %} {% raw %}words{% endraw %} {{< a >}}b(words){{< /a >}}",
        '[§]({{< ref "words" >}}) ![§]({{ words }}/a.png) [§][words]\n[a]: {% link words.md %}',
        '<table>\n    <tr>\n        <td title="§">§</td>\n\n'
        "        <td>\n\n            §\n</td></tr></table>",
        "<details markdown>\n<summary>§</summary>\n- §\n- §\n\n    §\n</details>\n\n    words",
        "<div><pre>\nwords\n\n  words</pre>§</div>\n<script setup>\nwords\n\nwords\n</script>\n§",
        '<div translate="no">\n<div>words</div>\n\nwords\n</div>\n§\n<!-- words\n\n<!-- words -->\n§',
        '<i class="material-icons">words</i> § <Words :a="words" @click="words" />',
        "import Words from './words';\n\n§",
        "§ \\(words^2\\) \\(x\\) \\(§\\)\n\n\\[ \\words a \\]",
        "{% raw %}`{%`{% endraw %} § {% raw %}`%}`{% endraw %} §",
    ],
    ids=range(27),
)
def test_prose_is_translated_wherever_it_stands_and_nothing_else(translated, reported, template):
    check(translated, "a.md", template)
    assert reported() == []


@pytest.mark.parametrize(
    "template",
    [
        "import {a} from 'words'\nimport b, {\n  words\n} from 'b'\n\n"
        "export const c = (\n  a\n\nwords\n)\n\n§",
        '<Tabs>\n  <TabItem value="words" label="§">\n\n'
        "      §\n      ```\n      words\n      ```\n  </TabItem>\n</Tabs>",
        "<Words\n  a={{b: 'words'}}\n  c={() => d > 1}\n\n  {...words}\n>\n    §\n</Words>\n<>§</>",
        "{/* words\n\nwords */}\n§ {words.map((a) => <b>{'}'}</b>)}\n\n{a && (\n  words\n)}",
        "<CodeBlock>\nwords\n</CodeBlock>\n\n<div style={{a: 1}} title={words}>§</div>",
    ],
    ids=range(5),
)
def test_the_code_of_mdx_stays(translated, template):
    check(translated, "a.mdx", template)


def test_what_the_model_writes_is_no_code_in_mdx(translated, writes):
    assert translated("a.mdx", "old", writes("a <3 {")) == r"a \<3 \{"


@pytest.mark.parametrize(
    ("source", "passage", "expected"),
    [
        ("a [b](c){ .d } `e`{: .f}", "a «b» ◊", "`e`{: .f} [b](c){ .d } a"),
        ("a ==b c== {{< d >}}e f{{< /d >}}", "a «b c» «e f»", "{{< d >}}f e{{< /d >}} ==c b== a"),
        ("a <Link to='b'>c</Link> <Icon /> {d}", "a «c» ◊ ◊", "{d} <Icon /> <Link to='b'>c</Link> a"),
        ("<p>\n  a b\n  c d\n</p>", "a b c d", "<p>\n  d c\n  b a\n</p>"),
        ("<p>a b\n  c d\n  <br></p>", "a b c d", "<p>d c\n  b a\n  <br></p>"),
        ("a [b c][^1]\n\n[b c]: /d", "a «b c»", "[c b][b c] a[^1]\n\n[b c]: /d"),
    ],
    ids=range(6),
)
def test_inline_markup_moves_with_its_words(translated, asked, reverse, source, passage, expected):
    translated("a.md", source)
    assert asked == [[passage]]
    assert translated("a.md", source, reverse) == expected


@pytest.mark.parametrize("line", ["{{< a >}}", "{: .a }", ":::", "@@@ a", "<hr>", "<A />", "| a", "~~~\n~~~"])
def test_no_sentence_runs_over_a_line_that_is_not_prose(translated, reverse, line):
    assert translated("a.md", f"b c\n{line}\n\nd e", reverse) == f"c b\n{line}\n\ne d"


@pytest.mark.parametrize("tags", ["{{< note >}} {{< /note >}}", "{{% a %}} {{% /a %}}", "{%if a%} {%endif%}"])
def test_a_tag_that_is_known_to_hold_markdown_needs_no_whole_sentence(translated, tags):
    source = tags.replace("} {", "}\nwords\n{")
    assert translated("a.md", source) == source.replace("words", "WORDS")


def test_terms_stay_on_their_own_lines(translated, reverse):
    assert translated("a.md", "a b\nc\nd e\n: f g", reverse) == "b a\nc\ne d\n: g f"


@pytest.mark.parametrize(
    "template",
    [
        "{{< a b='§' >}}",
        '<Card body="§" />',
        '{% tab title="First" %}',
        "%%% §",
        "    §",
        "{++§++}",
        "{% a %}b = §{% enda %}",
        "§|b\n-|-|-",
        "<!-- §",
        "<pre>§",
    ],
)
def test_prose_that_stays_is_reported(translated, reported, template):
    source = "3\n\n" + template.replace("§", SENTENCE)
    assert translated("a.md", source) == source
    assert reported() == ["a.md, line 3"]


@pytest.mark.parametrize(
    "template",
    [
        "---\ntitle: § # words\nlayout: words\ndescription: >-\n  §\n"
        "hero:\n  tagline: '§'\ntags: [words]\n---\n§",
        '+++\ntitle = "§"\nslug = "words"\n[params]\ndescription = "§"\n+++\n§',
        '{\n  "title": "§",\n\n  "type": "words"\n}\n§',
        "title: §\ntemplate: words.html\n\n§",
        "---\n---\n§",
    ],
    ids=range(5),
)
def test_front_matter_has_only_what_readers_see_translated(translated, template):
    check(translated, "a.md", template)


def test_front_matter_stays_valid(translated, writes):
    new = """a: "b" 'c' \\ #d"""
    assert yaml.safe_load(translated("a.md", "---\ntitle: old\n---", writes(new))[3:-3]) == {"title": new}
    assert tomllib.loads(translated("a.md", "+++\ntitle = 'old'\n+++", writes(new))[3:-3]) == {"title": new}


@pytest.mark.parametrize(("field", "line"), [(f"a: b\nnote: {SENTENCE}", 3), (f"title: a: {SENTENCE}", 1)])
def test_other_prose_in_front_matter_is_reported(translated, reported, field, line):
    assert translated("a.md", f"---\n{field}\n---\nb") == f"---\n{field}\n---\nB"
    assert reported() == [f"a.md, line {line}"]
