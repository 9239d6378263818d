import itertools

import pytest

from latentmt.corpus.columns import read_columns
from latentmt.errors import LatentMTError

PAIRS = [("Yes, please.", "Ja, bitte."), ("cat", "Katze")]


def rows(text, *, tabs=False):
    return list(read_columns(text.split("\n"), "table", "en", "de", tab_separated=tabs))


def pairs(text, *, tabs=False):
    return [(source, target) for _, source, target in rows(text, tabs=tabs)]


@pytest.mark.parametrize(
    "text",
    [
        'en,de\n"Yes, please.","Ja, bitte."\ncat,Katze',
        '"Yes, please.", "Ja, bitte." \ncat, Katze',
        "Yes, please.;Ja, bitte.\ncat;Katze",
        "DEUTSCH;English (US)\nJa, bitte.;Yes, please.\nKatze;cat",
        "en;de\rYes, please.;Ja, bitte.\rcat;Katze",
        "sep=|\nYes, please.|Ja, bitte.\ncat|Katze",
        "Our phrases;;\nExported;today;\n\n;;\nid;de-DE;en_US\n1;Ja, bitte.;Yes, please.\n;;\n2;Katze;cat\n",
        "Our phrases\n\nYes, please.;Ja, bitte.\ncat;Katze",
        "Target text;Source text\nJa, bitte.;Yes, please.\nKatze;cat",
        "Source (de);Target (en)\nJa, bitte.;Yes, please.\nKatze;cat",
        "text_de;text_en;source\nJa, bitte.;Yes, please.;web\nKatze;cat;book",
        ";Yes, please.;Ja, bitte.;\n;cat;Katze;",
        "en;de\nYes, please.;Ja, bitte.\nen;de\n# animals\ncat;Katze",
        "en\tde\nYes, please.\tJa, bitte.\ncat\tKatze",
    ],
)
def test_layouts_change_nothing(text):
    assert pairs(text) == PAIRS


def test_a_quote_in_a_tsv_cell_is_text():
    text = '"Stop\t"Halt\n"Go"\t"Los"\n"No," he said.\t5" Zoll'
    assert pairs(text, tabs=True) == [('"Stop', '"Halt'), ('"Go"', '"Los"'), ('"No," he said.', '5" Zoll')]


def test_a_spreadsheets_quoting_of_tsv_is_undone():
    assert pairs('"Say ""hi"""\tGrüße', tabs=True) == [('Say "hi"', "Grüße")]
    assert pairs('"en"\t"de"\n"cat"\t"Katze"', tabs=True) == [("cat", "Katze")]
    assert pairs('"de"\t"en"\n"Katze"\tcat', tabs=True) == [("cat", "Katze")]
    assert pairs('"Yes, please."\t"Ja, bitte."\n"cat"\t"Katze"', tabs=True) == PAIRS


def test_a_header_shows_that_a_tsv_file_has_another_separator():
    assert pairs('en,de\n"Yes, please.","Ja, bitte."\ncat,Katze', tabs=True) == PAIRS
    assert pairs("de;en\nJa, bitte.;Yes, please.\nKatze;cat", tabs=True) == PAIRS
    with pytest.raises(LatentMTError, match="line 1: expected 2 columns"):
        pairs("Yes, please.\nNo, thanks.", tabs=True)


def test_rows_keep_their_line_numbers_and_blank_cells():
    assert rows('en,de\n"a\nb",c\n\nd,') == [(2, "a\nb", "c"), (5, "d", "")]


def test_terms_that_look_like_headers_are_kept():
    terms = [("German", "Deutsch"), ("English", "Englisch"), ("French", "Französisch"), ("source", "Quelle")]
    terms += [("#tag", "#Marke"), ("# of pages", "Seitenzahl"), ("it", "es"), ("source of income", "Ziel")]
    for start in range(len(terms)):
        for above in ("", "\n", ",\n"):
            assert pairs(above + "\n".join(map(",".join, terms[start:]))) == terms[start:]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,cat,Katze\n2,dog,Hund", "line 1: it is unclear which columns"),
        ("en-US,en-GB,de\na,b,c", "'en-US' and 'en-GB' could each"),
        ("en,fr\ncat,chat", "line 1: it is unclear which columns"),
        ("Begriff,English\nKatze,cat", "line 1: it is unclear which columns"),
        (
            "cat,Katze\nGerman,English\nHund,dog",
            "line 2 could be a header, but line 1 above it could be text",
        ),
        ("cat\ndog,Hund", "line 1: expected 2 columns"),
        ("a, b;c\nd;e, f", "could separate the columns"),
        ("en,de\ncat,Katze\nYes, please,Ja", "table, line 3: expected 2 columns"),
        ("en,de\ncat,Katze\ndog", "table, line 3: expected 2 columns"),
        ('en,de\ncat,Katze\n"dog,Hund\nbird,Vogel', "table, line 3: this row is not valid CSV"),
        ("cat\ndog", "table, line 1: expected 2 columns"),
        ("cat,Katze\ndog\nbird,Vogel", "table, line 2: expected 2 columns"),
    ],
)
def test_ambiguous_and_malformed_tables_are_refused(text, message):
    with pytest.raises(LatentMTError, match=message):
        rows(text)


def test_an_endless_table_streams():
    endless = read_columns(itertools.repeat("cat\tKatze"), "table", "en", "de", tab_separated=True)
    assert next(itertools.islice(endless, 500, None)) == (501, "cat", "Katze")
