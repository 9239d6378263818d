import pytest

from latentmt.text.lexicon import learn_casing


def test_the_lexicon_holds_usual_mid_sentence_forms():
    sentences = ["Dogs like Anna's dogs.", "We like dogs. Like them!", "WE LIKE DOGS", "We Like Dogs"]
    assert learn_casing(sentences).split() == ["Anna's", "dogs", "like", "them"]


@pytest.mark.parametrize(
    ("typed", "seen"),
    [
        ("I THINK TOM'S DOG DOESN'T LIKE GERMANY.", "I think Tom's dog doesn't like Germany."),
        ('WE ASKED: "WHERE IS IT" TWICE.', 'We asked: "Where is it" twice.'),
        ("The Night of the Lazy Fox.", "The night of the lazy fox."),
        ("It is VERY cold in the US.", "It is very cold in the US."),
        ("STOP the dog!", "Stop the dog!"),
    ],
)
def test_the_model_sees_ordinary_case(model, typed, seen):
    assert model.sees(typed) == [seen]


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("Ms. Okonkwo flew from Lagos to Reykjavik.", ["Okonkwo", "Lagos", "Reykjavik"]),
        ("Chinua Achebe's book is about Dvor\u030cák.", ["Chinua Achebe", "Dvor\u030cák"]),
        ("We saw Yoshida in Sacramento.", ["Yoshida", "Sacramento"]),
        ("OKONKWO LIKES IT.", ["OKONKWO"]),
        ("Ask Bill", ["Bill"]),
        ("I met Rose and Mr. Baker with Hunter.", ["Rose", "Baker", "Hunter"]),
        ("Pay The Bill", []),
        ("The Prime Minister went to Switzerland on a Tuesday in May.", []),
    ],
)
def test_names_are_hidden_and_copied(model, typed, names):
    slots = " und ".join(f"[T{index}]" for index in range(len(names)))
    assert model.prepare(typed).slots == len(names)
    assert all(name in model.answers(typed, f"Ja {slots}")[0] for name in names)


def test_german_nouns_are_not_names(small):
    assert small("de", "en").sees("Der Hundehalter sagte, dass Frau Hokono heute kommt.") == [
        "Der Hundehalter sagte, dass Frau [T0] heute kommt."
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Je voudrais réserver une table pour demain\xa0soir !",
        "Ich habe heute keine Zeit für „dich“.",
        "¿Dónde está la estación de tren?",
        "Le chat est sur la table.",
        "Привет, как дела?",
        "猫が好きです。",
    ],
)
def test_another_language_is_left_as_typed(model, text):
    line = model.prepare(text)
    assert line.foreign and line.restore([]) == (text, 0)
    assert model.sees(f"I like it. {text} We do not.") == ["I like it.", "We do not."]


@pytest.mark.parametrize(
    "text",
    ["Okonkwo photobombed Nakamura.", "Deserialize the protobuf payloads.", "lol that was sooo good omg"],
)
def test_rare_words_do_not_make_another_language(model, text):
    assert not model.prepare(text).foreign


@pytest.mark.parametrize(
    ("typed", "seen", "output", "restored"),
    [
        ("_Help", "Help", "Hilfe", "_Hilfe"),
        ("Open the ~window", "Open the window.", "Öffne das Fenster.", "Öffne das ~Fenster"),
        ("H&ome", "Home", "Start", "&Start"),
        ("Save _As…", "Save as.", "Speichern unter.", "Speichern _unter…"),
        (
            "Show %d _hidden files",
            "Show [N0] hidden files.",
            "Zeige [N0] neue Dateien.",
            "Zeige %d _neue Dateien",
        ),
        ("Set pass_word", "Set [T0].", "Setze [T0].", "Setze pass_word"),
        ("Set _name first.", "Set [T0] first.", "Setze [T0].", "Setze _name."),
    ],
)
def test_an_access_key_marks_a_letter_of_the_translation(model, typed, seen, output, restored):
    assert model.sees(typed) == [seen]
    assert model.answers(typed, output) == (restored, 0)
