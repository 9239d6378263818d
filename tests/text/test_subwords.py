import pytest
import sentencepiece

from latentmt.model.folder import ModelFolder
from latentmt.text.subwords import BLANK, END


def test_going_word_by_word_gives_what_the_library_does():
    folder = ModelFolder(None)
    subwords = folder.subwords()
    library = sentencepiece.SentencePieceProcessor(str(folder.file("subwords.model")))
    for text in ("We like  größere Äpfel, don't we?", "\ue004 a\ue014b 猫 (12)", ""):
        pieces = subwords.encode(text)
        assert pieces == library.encode(text)
        assert subwords.decode([BLANK, *pieces, END]) == library.decode([BLANK, *pieces, END])


@pytest.mark.parametrize(
    "text", ['He said "nobody" twice.', "It is (nobody) ('nobody').", '"nobody", 5" nobody']
)
def test_a_word_has_its_usual_pieces_after_an_opening_mark(text):
    subwords = ModelFolder().subwords()
    pieces, (first, *_) = subwords.encode(text), subwords.encode("nobody")
    assert pieces.count(first) == text.count("nobody")
    assert subwords.decode(pieces) == text
