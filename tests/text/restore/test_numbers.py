import pytest

from latentmt.errors import LatentMTError


@pytest.mark.parametrize(
    ("source", "target", "typed", "local"),
    [
        ("en", "de", "$1,234,567.89", "$1.234.567,89"),
        ("de-AT", "en", "1.500", "1,500"),
        ("en", "fr", "1,500.5", "1\u202f500,5"),
        ("fr", "en", "1 500,5 %", "1,500.5 %"),
        ("en", "de", "0.125", "0,125"),
        ("en", "tlh", "1,500.5", "1,500.5"),
        *[("en", "de", same, same) for same in ("1987", "10.0.0.1", "1,2,3", "7:30", "06.05.2031", "1.0")],
    ],
)
def test_separators_are_rewritten_in_well_formed_numbers(packaged, source, target, typed, local):
    assert packaged(source=source, target=target).copies(typed) == local


@pytest.mark.parametrize(
    ("typed", "local"),
    [
        ("Add 3.11 kg, not %.2f.", "Add 3,11 kg, not %.2f."),
        ('Add <b x="1.5">1.5</b> (2.5).', 'Add <b x="1.5">1,5</b> (2,5).'),
        ("It costs US$1,500.50 or $9.99/month.", "It costs US$1.500,50 or $9,99/month."),
        ("We paid {name} 1,500 then.", "We paid {name} 1.500 then."),
        ("The update takes 0.5-2.5 hours.", "The update takes 0,5-2,5 hours."),
        ("In Germany 2.5 million voted.", "In Germany 2,5 million voted."),
        ("About 2.5 were left of 1,000.", "About 2,5 were left of 1.000."),
        ("We use Windows 3.1 and 2.5 GB.", "We use Windows 3.1 and 2,5 GB."),
        ("Version 2.5 costs $2.50.", "Version 2.5 costs $2,50."),
    ],
)
def test_amounts_are_local_by_default(model, typed, local):
    assert model.copies(typed) == local
    assert model.copies(typed, numbers="keep") == typed


@pytest.mark.parametrize(
    "typed",
    [
        "Use version 3.11 now.",
        "See section 2.1 of Ubuntu 22.04.",
        "See sections 2.1, 2.2 and 4.10.",
        "We use Windows 3.1 or v1.2.",
        "Python 3.11 is needed.",
        "Upgrade from 3.10 to 3.11 now.",
        "It needs 3.11 or later.",
        "We like the 2.0 release.",
        "2.1 Getting started",
        "It says so in § 3.2 too.",
        "Set x = 1.5 or call f(1,500) with `2.5` there.",
        "Come at 7.30 pm on 06.05 then.",
        "Wait <00:00:01.000> here.",
        "We like it. Je voudrais une table pour 1,500 personnes demain soir.",
    ],
)
def test_versions_sections_and_code_stay(model, typed):
    assert model.copies(typed) == typed


def test_an_unknown_way_of_writing_numbers_is_refused(model):
    with pytest.raises(LatentMTError, match="keep or local"):
        model.prepare("pears", numbers="german")
