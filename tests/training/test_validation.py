import json
import shutil

import pytest

from latentmt.model.folder import PACKAGED_MODEL
from latentmt.training.validation import Validation


def test_a_corpus_of_short_sentences_counts_as_much_as_one_of_long_ones(tmp_path):
    shutil.copy(PACKAGED_MODEL / "subwords.model", tmp_path)
    texts = ["Das ist mein Hund.", "Das Wetter war so schlecht, dass wir den ganzen Tag zu Hause blieben."]
    pairs = [{"source": text, "target": text, "corpus": number} for number, text in enumerate(texts)]
    (tmp_path / "validation.json").write_text(json.dumps(pairs))
    validation = Validation(tmp_path, 99, "de", "cpu")
    assert validation.scores([[validation.sources[0], []]]) == pytest.approx({"bleu": 50, "chrf": 50})
