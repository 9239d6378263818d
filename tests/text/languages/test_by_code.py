from latentmt.text.languages import rules_of
from latentmt.text.languages.rules import Rules


def test_a_record_is_found_by_any_label_of_its_language():
    assert rules_of("de-AT") is rules_of("German") is rules_of("de")
    assert rules_of("de").capitalises_nouns and rules_of("zh_TW").is_unspaced


def test_a_language_without_a_record_is_translated_by_the_defaults(packaged):
    assert rules_of("xx") == Rules()
    line = "We did not see Dr. Okonkwo, “the doctor”, in 1987 at 1,500.5 m."
    assert packaged(source="xx", target="yy").copies(line) == line
