import pytest

from latentmt.text.casing import learn_casing
from latentmt.text.pipeline import TextPipeline
from latentmt.text.subwords import Subwords, train_subwords

SENTENCES = [
    "We asked where the little shop is, and please open the window.",
    "Today I like green pears but Anna likes warm bread from the old baker.",
    "Then we walked home; the rain did not stop because the night was very cold!",
    "Is it true that NASA sent us a letter? I don't think so: it's \"only\" a card (a big one).",
    "A doctor who works at the WHO told the man who waits who the WHO is, and who the WHO helps.",
    "The quick brown fox jumps over a lazy dog in the café - größer/kleiner 100% 23456789.",
    "THE QUICK BROWN FOX JUMPS OVER A LAZY DOG.",
    "彼は「はい。」と言った。猫が好きです、犬は？",
]


@pytest.fixture(scope="session")
def subwords(tmp_path_factory):
    path = tmp_path_factory.mktemp("subwords") / "subwords.model"
    path.write_bytes(train_subwords(SENTENCES * 3, size=400, threads=1))
    return Subwords(path)


@pytest.fixture(scope="session")
def casing_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("casing") / "casing.txt"
    path.write_text(learn_casing(SENTENCES * 2), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def pipeline(subwords, casing_file):
    return TextPipeline(subwords, casing_file, "en", "de", max_pieces=60)
