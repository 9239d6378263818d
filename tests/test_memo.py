from latentmt import memo


def test_a_word_is_worked_out_once_unless_it_is_long_or_the_memory_was_full(monkeypatch):
    monkeypatch.setattr(memo, "_MOST_WORDS", 3)
    asked, long = [], "x" * 1000
    upper = memo.by_word(lambda word: asked.append(word) or word.upper())
    words = ["a", "a", long, long, "b", "a", "c", "d", "d", "a"]
    assert [*map(upper, words)] == [*map(str.upper, words)]
    assert asked == ["a", long, long, "b", "c", "d", "a"]
