"""Links to headings, and a whole site."""

import subprocess
import sys

import pytest
from lxml import html

from latentmt import Translator, translate_file

HEADINGS = "# a b\n## 1. a & b\n## a b\n## a b { .c }\n## a b {#own}\n## `c`\n"


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        (
            "mkdocs.yml",
            '# <a id="a-b"></a>b a\n## <a id="1-a-b"></a><a id="1-a--b"></a>b & a 1.\n'
            '## <a id="a-b_1"></a>b a\n## <a id="a-b_2"></a>b a { .c }\n',
        ),
        (
            "_config.yml",
            '# <a id="a-b"></a>b a\n## <a id="1-a--b"></a>b & a 1.\n'
            '## <a id="a-b-1"></a>b a\n## <a id="a-b-2"></a>b a { .c }\n',
        ),
        ("hugo.toml", "# b a {#a-b}\n## b & a 1. {#1-a--b}\n## b a {#a-b-1}\n## b a {#a-b-2 .c}\n"),
        (".vitepress", "# b a {#a-b}\n## b & a 1. {#_1-a-b}\n## b a {#a-b-1}\n## b a {#a-b-2 .c}\n"),
        (
            "docusaurus.config.ts",
            "# b a\n## b & a 1. \\{#1-a--b}\n## b a \\{#a-b-1}\n## b a { .c } \\{#a-b-2}\n",
        ),
    ],
    ids=range(5),
)
def test_a_heading_keeps_the_id_that_its_generator_gave_it(translated, reverse, tmp_path, setting, expected):
    (tmp_path / setting).touch()
    result = translated("a.md", HEADINGS, reverse, path=tmp_path / "docs" / "guide" / "a.md")
    assert result == expected + "## b a {#own}\n## `c`\n"


def test_an_id_takes_the_place_of_a_headings_closing_hashes(translated, reverse, tmp_path):
    (tmp_path / "hugo.toml").touch()
    assert translated("a.md", "## a -- b ##\n", reverse, path=tmp_path / "a.md") == "## b -- a {#a--b}\n"


def test_outside_a_site_a_heading_keeps_every_generators_id(translated, reverse, tmp_path):
    (tmp_path / "hugo.toml").touch()
    (tmp_path / "other" / ".git").mkdir(parents=True)
    result = translated("a.md", "What's é & b\n===", reverse, path=tmp_path / "other" / "a.md")
    assert html.fromstring(result).xpath("//@id") == ["whats-é--b", "whats-e-b", "what-s-e-b"]


SETTINGS = """\
site_name: Garden
validation: {anchors: warn, unrecognized_links: warn}
markdown_extensions:
  [abbr, admonition, attr_list, def_list, footnotes, md_in_html, tables, pymdownx.details, pymdownx.emoji,
   pymdownx.superfences, pymdownx.snippets, pymdownx.blocks.caption, pymdownx.tabbed: {alternate_style: true}]
"""
INDEX = """\
---
title: The old garden
description: We grow apples in the garden.
---

# Welcome to the garden

Read [the first step](guide/start.md#open-the-door), then [the second
one](guide/start.md#open-the-door_1) and [the questions](#whats-new-today).

![A red apple](images/apple.svg){ width="20" }

[Send the letter :smile:](guide/start.md#own){ .button }

!!! note "Close the window"

    The night is cold.

    ??? tip "Take a coat"
        The house is old.[^1]

=== "In the morning"

    I drink water.

    ```python
    for item in items:
        print(item)
    ```

=== "In the evening"

    I read a book.

## What's new today?

The red apple
:   It grows on a tree.

The CPU is fast.
{ .fast }

*[CPU]: The heart of the computer

[^1]: My father built the house.
"""
GUIDE = """\
# The first day

## Open the door

<div class="note" markdown>
Read **the book** first.

- The dog is old.
    - The cat is small.
        - The bird can sing.
</div>

<table>
    <tr>
        <td title="The name of the tree">The tree is green.</td>
    </tr>
</table>

## Open the door

| The colour | The size |
|---|---|
| It is red. | It is big. |

/// caption
These are our apples.
///

## Go home {#own}

Go back to [the garden][home].

[home]: ../index.md#welcome-to-the-garden
"""


def built(site):
    command = [sys.executable, "-m", "mkdocs", "build", "--strict"]
    result = subprocess.run(command, cwd=site, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    pages = [html.parse(site / "site" / name) for name in ("index.html", "guide/start/index.html")]
    return [page.find(".//div[@role='main']") for page in pages]


def test_a_translated_site_builds_strictly_with_the_same_elements(tmp_path, caplog):
    files = {"docs/index.md": INDEX, "docs/guide/start.md": GUIDE, "docs/images/apple.svg": "<svg/>"}
    for name, text in (files | {"mkdocs.yml": SETTINGS}).items():
        (tmp_path / "en" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "en" / name).write_text(text, encoding="utf-8")
    translate_file(Translator(), tmp_path / "en", tmp_path / "de")
    assert caplog.messages == []

    def elements(page):
        found = page.xpath(".//*[not(self::a and @id)]")
        return sorted(
            (one.tag, one.get("class", ""), one.get("href", ""), one.get("src", "")) for one in found
        )

    def texts(page):
        found = page.xpath(".//text()[not(ancestor::code)] | .//@title[not(../@class)] | .//@alt")
        return {text.strip() for text in found if len(text.split()) > 1}

    for source, translation in zip(built(tmp_path / "en"), built(tmp_path / "de"), strict=True):
        assert elements(translation) == elements(source)
        assert set(source.xpath(".//@id")) <= set(translation.xpath(".//@id"))
        assert texts(source) and not texts(source) & texts(translation)
        assert [one.text_content() for one in translation.iter("code")] == [
            one.text_content() for one in source.iter("code")
        ]
