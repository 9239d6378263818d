import pytest


@pytest.mark.parametrize(
    "text",
    [
        "Look at the bridge Everything is safe.",
        "The sun is warm And the sky is blue.",
        "We tried However it failed.",
        "Click Save and then go to Preferences.",
        "Unpublishing takes a day.",
    ],
)
def test_a_word_with_a_capital_is_no_name(model, text):
    assert model.sees(text) == [text]


@pytest.mark.parametrize(
    ("name", "altered", "expected"),
    [
        ("Eric", "Erik", "Eric"),
        ("Mary", "Maria", "Mary"),
        ("Moscow", "Moscow", "Moskau"),
        ("Warsaw", "Warsau", "Warschau"),
        ("Kyrgyzstan", "Kasachstan", "Kirgisistan"),
        ("Reykjavik", "Rekjawik", "Reykjavik"),
    ],
)
def test_a_name_is_never_altered_and_a_place_gets_its_own(scripted, name, altered, expected):
    script = {f"We like {name}.": [f"Wir mögen {altered}."], "We like [T0].": ["Wir mögen [T0]."]}
    assert scripted(f"We like {name}.", script).translation == f"Wir mögen {expected}."


def test_a_place_within_a_name_stays(model):
    assert model.copies("We read Okonkwo Khartoum today.") == "We read Okonkwo Khartoum today."


@pytest.mark.parametrize(
    ("owner", "genitive"),
    [("Okonkwo", "Okonkwos"), ("Zorbax", "Zorbax'"), ("$user", "$user's"), ("example.org", "example.org's")],
)
def test_a_possessive_stays_on_its_name(model, owner, genitive):
    assert model.answers(f"Use {owner}'s tools.", "Nimm [T0]s Werkzeug.")[0] == f"Nimm {genitive} Werkzeug."
