"""The rules of German."""

from latentmt.text.languages.german_nouns import declined
from latentmt.text.languages.rules import Rules, numerals, units, word_set

_NO_NOUN = r"(?!(?<=[\w,] )(?-i:[A-ZÄÖÜ][a-zäöü]))"  # "Unfall", "Union" and "Carlos" stand for no "not"

GERMAN = Rules(
    quotation_marks="„“‚‘",
    capitalises_nouns=True,
    doubles_words=False,
    sample_words="Öffnen Ökologie Änderung Ärger Ähnlich Äußern Äpfel",
    suffixes="-[A-ZÄÖÜ][a-zäöüß]{3,}",
    abbreviations=r"Mrs?|Dr|Prof|St|[A-Z]|(?i:d(?:e[mnrs]|ie|as)|[ai]m|vom|zu[mr]|beim|(?:[ms]?ein|ihr)(?:e[mnrs]?)?)\s#",
    conjunctions="und|aber|oder",
    function_words=word_set(
        "aber all alle als also am an auch auf aus bei bis das dass dem den der des die diese dieser dieses "
        "du durch ein eine einem einen einer er es für haben hat her ich ihr ihre im in ist kann können mit "
        "nach nicht noch nur oder sich sie sind so über um und vom von vor war waren was wenn werden wie "
        "will wir wird wurde wurden zu zum zur"
    ),
    titles=word_set("Mr Mrs Ms Dr Prof Herr Herrn Frau"),
    numbered="v|version|kapitel|abschnitt",
    number_words=(
        "null|eins|zwei|drei|vier|fünf|sechs|sieb|acht|neun|zehn|elf|zwölf|zwanzig|hundert|tausend|milli"
        "|dutzend|erste|dritt|halb"
    ),
    numerals=numerals(r"ein(?:s|e[mnrs]?)?\b|erst zwei drei|dritt vier fünf sechs sieb acht neun zehn"),
    number_endings="er-Jahren?",
    unit_words=units("prozent", "dollar", "euro", "pfund", "abend|nachmittag"),
    currencies=(
        ("dollar", "$"),
        ("euro", "€"),
        ("euros", "€"),
        ("pfund", "£"),
        ("yen", "¥"),
        ("franken", "CHF"),
    ),
    calendar=word_set("Jan Feb Mär Apr Mai Jun Jul Aug Sep Okt Nov Dez"),
    negating=r"\b(?:nicht(?! nur| wahr)|nichts|nie|niemals|niemand\w*|kein\w*|weder)\b",
    also_negative=(
        r"\b(?:nicht\w*|nein|nirgend\w+|ohne|erst|kaum|egal"
        rf"|{_NO_NOUN}(?:un(?!te[rn]|ser|gefähr)\w{{3,}}|\w+los\w{{0,2}}|fehl\w+))\b"
    ),
    may_be_negated=r"\b(?:un(?!d\b|s\b|te[rn]|ser)|miss|ver(?:bot|weiger)|außer|weder)",
    lost_endings="e[nr]?|[aon]|um",
    endings="(?:[aon]|um|e?[mnrst]?|ern|e?ns|nen|se[ns]?|os|e?st|e?te[mnrs]?)",
    writes_compounds=True,
    declension=declined,
)
