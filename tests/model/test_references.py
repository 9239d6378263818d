from latentmt.model.folder import ModelFolder
from latentmt.model.references import references_of


def test_the_tables_know_german_words_and_their_articles():
    references = references_of(ModelFolder())
    assert all(map(references.has_word, ["Haus", "haus", "Häuser", "Regierungen"]))
    assert sum(map(references.has_word, ["Hauserich", "Regierungig", "Xylomat", "wheelbarrow"])) <= 1
    assert references.probability("Frau", "eine") > 10 * references.probability("Frau", "einen")
    assert references.probability("Xylomat", "das") == 0
