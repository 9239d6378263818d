"""The rules of German."""

from latentmt.text.languages.rules import Rules, word_set

_NO_NOUN = r"(?!(?<=[\w,] )(?-i:[A-ZÄÖÜ][a-zäöü]))"  # "Unfall", "Union" and "Carlos" stand for no "not"

GERMAN = Rules(
    quotation_marks="„“‚‘",
    capitalises_nouns=True,
    conjunctions="und|aber|oder",
    titles=word_set("Mr Mrs Ms Dr Prof Herr Herrn Frau"),
    numbered="v|version|kapitel|abschnitt",
    negating=r"\b(?:nicht(?! nur| wahr)|nichts|nie|niemals|niemand\w*|kein\w*|weder)\b",
    also_negative=(
        r"\b(?:nicht\w*|nein|nirgend\w+|ohne|erst|kaum|egal"
        rf"|{_NO_NOUN}(?:un(?!te[rn]|ser|gefähr)\w{{3,}}|\w+los\w{{0,2}}|fehl\w+))\b"
    ),
)
