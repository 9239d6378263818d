import pytest

from latentmt.text.protect.syntax import is_positional, placeholders

EXAMPLES = {
    "1": ["1"],
    "Y": ["1987"],
    "H": ["7:30", "23:59:01"],
    "N": [
        *[
            "12",
            "1,250.75",
            "10\u202f000",
            "5&nbsp;000",
            "-4",
            "€9.99",
            "15 %",
            "§ 12",
            "2031-05-06",
            "5'11\"",
        ],
        *["1e-5", "7 - 3 = 4", "020 7946 0123", "+1 (555) 010-4477", "1920 x 1080"],
        *["20 mg", "5m", "$50k", "7:30 pm", "11 AM", "20 °C", "80 km/h", "3 GB", "20&nbsp;kg", "%d MB"],
        *["%d", "%(min)d", "%<count>d", "%,d", "%Ln", "%<PRIu64>", "%jd"],
    ],
    "T": [
        *["https://example.com/a_(b)?c=1&d=%20", "www.example.com/{id}/new", "bookstore.ca", "notes.rtf"],
        *["a.b+c@example.com", "o'brien@example.com", "<anna@example.org>", "DE89 3704 0044 0532 0130 00"],
        *["/etc/hosts", "~/notes", "src/main", r"C:\new\table.exe", "`a <b> c`", "--output=FILE", "-o"],
        *["%s", "%1$s", "%author", "%tH", ":count", "{0}", "{}", "{{ limit }}", "${HOME}", "$PATH", "%TEMP%"],
        *["$t(a.b)", '$t(a, {"n": 1})', "$(ls -l)", "<%= x %>", "{n, x, one {a}}", "{0}px", "{file}.txt"],
        *["550e8400-e29b-41d4-a716-446655440000", "MP3", "v2.10.1", "max_size", "__init__", "*args", "@anna"],
        *[
            "getUserName",
            "List<String>",
            "items[0]",
            "print(a, b)",
            "x = 5",
            "AT&T",
            "<code>rm all</code>",
            "[name]",
            "<Enter>",
        ],
        *["<b>/usr/local/bin</b>", "**/var/log/x**", '"%s"', "<input disabled checked>", "Иван Петров", "雪"],
    ],
    "M": [
        *["<br/>", "<x2/>", "<c.x>", "<00:00:01.000>", r"{\an8}", '<img alt="a > b">', "&amp;", "&#8212;"],
        *["🧑🏽‍🚀", "🇳🇴", "3️⃣", ":-)", "\x1b[1;32m", "\ue004", "▁", "\ufffc", "→", "(25)", "[^1]"],
    ],
}


@pytest.mark.parametrize(("kind", "typed"), [(kind, typed) for kind in EXAMPLES for typed in EXAMPLES[kind]])
def test_a_span_is_one_slot_and_comes_back_as_typed(model, kind, typed):
    for ending in (" now.", "."):
        assert model.sees(f"Take {typed}{ending}") in ([f"Take [{kind}0]{ending}"], [f"Take [{kind}0] ."])
    assert model.answers(f"Take {typed} now.", f"Nimm jetzt [{kind}0] mit.", numbers="keep") == (
        f"Nimm jetzt {typed} mit.",
        0,
    )


@pytest.mark.parametrize(
    "text",
    [
        "He and/or she, e.g. in the U.S. today.",
        "It's the boys' well-known pre- and post-war club.",
        "Wait... what - really?!",
        'She said (twice): "no".',
        "I'll go, and I've said so.",
    ],
)
def test_ordinary_text_is_no_span(model, text):
    assert model.sees(text) == [text]


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("We can&#8217;t come.", "We can't come."),
        ("I don&rsquo;t like the caf&eacute;.", "I don't like the café."),
        ("Say &quot;yes&quot; now.", "Say [M0]yes[M1] now."),
        ("Read our %1$snew book%2$s today.", "Read our [O0]new book[C0] today."),
        ("%sClick here%s now.", "[T0]Click here[T1] now."),
        ("It is {name}'s book.", "It is [T0]'s book."),
        ('Read [the book](https://a.org/b "A book") today.', "Read [O0]the book[C0] today."),
        ("Read [the book][ref] today.", "Read [O0]the book[C0] today."),
        ("It is *very* and **really** _good_.", "It is [O0]very[C0] and [O1]really[C1] [O2]good[C2]."),
        ("A 5-year-old won on the 21st day.", "A [N0]-year-old won on the [N1]st day."),
        ("In 1990 Mr Smith had 5 men.", "In [Y0] Mr Smith had [N0] men."),
        (r"We like\nwarm bread.", "We like [M0] warm bread."),
        ("Return the book(s) today.", "Return the books today."),
        ("A <b>big <i>red</b> dog</i> ran.", "A [O0]big [M0]red[C0] dog[M1] ran."),
    ],
)
def test_words_are_seen_beside_spans(model, text, seen):
    assert model.sees(text) == [seen]


def test_an_optional_ending_is_read_only_where_it_makes_a_word(model):
    assert model.sees("The child(ren) use http(s) now.") == ["The children use [T0] now."]


def test_the_placeholders_of_a_message():
    found = [
        "%1$s",
        "%(n)d",
        "%<count>d",
        "%{name}",
        "%,d",
        "%tH",
        "{0}",
        "<b>",
        "</b>",
        "%author",
        "$t(a.b)",
    ]
    assert placeholders("Take " + " and ".join(found) + ", 100%% or 20%off.") == found


def test_only_placeholders_without_a_name_or_number_are_positional():
    assert all(map(is_positional, ["%s", "%5.2f", "%<PRIu64>", "{}", "{:>4}", '"%s"']))
    assert not any(map(is_positional, ["%1$s", "%(n)d", "%1", "{0}", "{name}", "%author", "15%"]))
