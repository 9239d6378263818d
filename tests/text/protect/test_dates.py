import pytest


@pytest.mark.parametrize(
    ("target", "typed", "written"),
    [
        ("de", "Sun", "So"),
        ("de", "May", "Mai"),
        ("de", "Oct", "Okt"),
        ("de", "Mon-Fri", "Mo-Fr"),
        ("de", "Tues, Dec 5", "Di, 5. Dez."),
        ("de", "March 3rd, 2031", "3. März 2031"),
        ("fr", "Dec 5", "5 déc."),
        ("ja", "5 December 2031", "2031年12月5日"),
        ("xx", "Dec 5", "Dec 5"),
    ],
)
def test_a_date_alone_is_written_as_babel_has_it(packaged, target, typed, written):
    assert packaged(target=target).copies(typed) == written


@pytest.mark.parametrize(
    ("typed", "seen"),
    [
        ("We open on Dec. 5, 2031.", "We open on December [N0], [Y0]."),
        ("We open on the 3rd of Feb.", "We open on the [N0]rd of February."),
        ("We open in Nov and on Sat.", "We open in November and on Saturday."),
        ("We open Mon-Fri now.", "We open [T0] now."),
        ("WE OPEN ON DEC 5.", "We open on December [N0]."),
        ("The Sun is hot.", "The Sun is hot."),
        ("Use dd MMM yyyy here.", "Use [T0] here."),
        ("Use a yyyy date.", "Use a [T0] date."),
    ],
)
def test_in_a_sentence_the_model_sees_names_in_full(model, typed, seen):
    assert model.sees(typed) == [seen]


@pytest.mark.parametrize(
    ("first", "expected"),
    [
        ("Wir öffnen am [N0]. Dezember.", "Wir öffnen am 5. Dezember."),
        ("Wir öffnen am [N0].", "Offen ab 5. Dez."),
        ("Wir öffnen Dezember [N0].", "Offen ab 5. Dez."),
    ],
)
def test_a_date_that_the_model_spoils_gets_one_slot(scripted, first, expected):
    script = {"We open on December [N0].": [first], "We open on [N0].": ["Offen ab [N0]."]}
    assert scripted("We open on Dec 5.", script).translation == expected


@pytest.mark.parametrize("pattern", ["MMMM yyyy", "EEE, MMM d", "yyyy", "dd MM yy", "MMM d, y 'at' h:mm a"])
def test_a_pattern_stays(model, pattern):
    assert (model.sees(pattern), model.copies(pattern)) == ([], pattern)
