"""Declining a German noun, with the article and the adjectives before it.

A glossary gives neither gender nor plural, so they are read from the noun's ending and a model's references.
"""

import re
from functools import lru_cache

from latentmt.text.languages.rules import References, word_set

NOMINATIVE, ACCUSATIVE, DATIVE, GENITIVE = range(4)
# By gender, with "p" for the plural, and then by case.
_ARTICLES = {"m": "der den dem des", "f": "die die der der", "n": "das das dem des", "p": "die die den der"}
_STRONG_ENDINGS = {"m": "er en em es", "f": "e e er er", "n": "es es em es", "p": "e e en er"}
_CONTRACTIONS = {
    **{"im": "in dem", "am": "an dem", "vom": "von dem", "beim": "bei dem"},
    **{"zum": "zu dem", "zur": "zu der", "ins": "in das", "ans": "an das"},
}
_DETERMINER = r"(d(?=er$|ie$|as$|e[nms]$)|dies|jed|welch|[kmds]?ein|ihr|unser|eu(?=er$)|eur)(ie|as|e[mnrs]?|)"
_PREPOSITIONS = {
    **dict.fromkeys(word_set("für durch ohne gegen um"), ACCUSATIVE),
    **dict.fromkeys(word_set("mit von zu aus bei nach seit"), DATIVE),
    **dict.fromkeys(word_set("wegen während trotz innerhalb außerhalb aufgrund"), GENITIVE),
}
_OF_PLACE = word_set("an auf hinter in neben über unter vor zwischen")  # take the dative or the accusative
_BEFORE_SUBJECTS = word_set("ist war sind wird wurde bleibt wäre dass wenn ob weil da als sobald falls aber")
# Endings that leave no doubt, and then common nouns, alone or in compounds, whose endings mislead.
_SURE_ENDINGS = {
    "f": r"[aeiouäöü]\w*[^prs]ung|[^p]rung|sung|heit|keit|schaft|[^d]ion|tät|[ae]nz|erin"
    r"|bahn|zahl|wahl|mutter|dauer|nummer|woche|schau|wand|antwort|gebühr|regel|\bapp",
    "n": r"[lrdtsßn]chen|lein|[tuiea]ment|[it]um|ieren|ett|wesen"
    r"|amt|fach|glied|mittel|lager|muster|fenster|zimmer|netz|werk|zeug|blatt|feld|\btor|\bende",
    "m": r"ismus|[^i]ling|trag|schlag|gang|fang|sitz|verein|schirm|schluss|\bname|\bkunde",
}
_USUAL_ENDINGS = {
    "n": r"^ge\w+[et]|ment|um|nis|ing|o|en|[^s]et|al|at|ar|ier|il|ma|board",
    "f": r"e|ur|ik|ei|a|ft|[iau]cht",
}
# The words that tell a gender, and how much: "die" also goes with every plural, and "der" with "die".
_TELLING_WORDS = {
    "f": {"eine": 1, "einer": 1, "zur": 1, "diese": 0.2, "die": 0.3, "der": 0.3},
    "n": {"das": 1, "dieses": 1, "ins": 1, "ein": 0.5, "dem": 0.3, "des": 0.3},
    "m": {"einen": 1, "diesen": 0.5, "den": 0.5, "der": 0.3, "ein": 0.5, "dem": 0.3, "des": 0.3},
}
_PLURALS_IN_ER = r"(?:kind|bild|feld|lied|licht|sicht|schild|kleid|geld|\bei)$"
_UMLAUTED = "(?:apfel|vater|bruder|garten|laden|boden|hafen|mantel|mangel|vogel|schaden)$"
_BORROWED = r"(?:[aoy]|[^e]i|quest|test|link|ount|sh|[^l]ing|eam|[^f]et|[^e]ail|[ailou]p|pp|oa[dr]d?|ob|ub)$"
_USUAL_WEIGHT = 1.5  # for the gender that the ending suggests
_MOST_ADJECTIVES = 3


def declined(
    before: str, noun: str, after: str, is_plural: bool, references: References | None
) -> tuple[str, str]:
    opening = max(map(before.rfind, '("„')) + 1  # the phrase begins after any bracket or quotation mark
    outside, words = before[:opening], before[opening:].split(" ")
    if words.pop():  # something else touches the noun
        return before, _plural(noun, references) if is_plural else noun
    start, has_determiner = _phrase_start(words, references)
    earlier, phrase = words[:start], words[start:]
    is_capital = bool(phrase) and phrase[0][:1].isupper()
    if has_determiner:
        *preposition, phrase[0] = _CONTRACTIONS.get(phrase[0].lower(), phrase[0].lower()).split()
    else:
        preposition = []
    gender = "p" if is_plural else _gender(noun, references)
    case = _case([*earlier, *preposition], phrase[0] if phrase else "", after, is_plural)
    written = " ".join([*preposition, *_agreeing(phrase, has_determiner, gender, case)])
    for short, long in _CONTRACTIONS.items() if preposition else ():
        written = re.sub(rf"^{long}\b", short, written)
    written = written[:1].upper() + written[1:] if is_capital else written
    form = _plural(noun, references) if is_plural else noun
    if gender == "p" and case == DATIVE and re.search("(?:e|e[lr])$", form):
        form += "n"
    elif gender in "mn" and case == GENITIVE and has_determiner:
        form += "ses" if form.endswith("nis") else "es" if form[-1] in "sßxz" else "s"
    return outside + "".join(f"{word} " for word in [*earlier, *written.split()]), form


def _phrase_start(words: list[str], references: References | None) -> tuple[int, bool]:
    """Where the noun's determiner and adjectives begin, and whether it has a determiner."""
    start = len(words)
    for at in reversed(range(max(0, start - _MOST_ADJECTIVES - 1), start)):
        word = words[at].lower()
        if word in _CONTRACTIONS or re.fullmatch(_DETERMINER, word):
            return at, True
        if (at and not words[at].islower()) or not (word in ("sehr", "ganz") or _stem(word, references)):
            break
        start = at
    # With no determiner before it, only the references tell an adjective from a verb.
    return start if references else len(words), False


def _stem(word: str, references: References | None) -> str:
    """Of a declined adjective, or else ""."""
    stem = match[1] if (match := re.fullmatch(r"(\w{3,}?)e[mnrs]?", word)) else ""
    is_known = not references or sum(references.has_word(stem + end) for end in ("e", "es", "er", "em")) > 2
    return stem if is_known or re.search(r"(?:ig|isch|lich|iert|bar|ge\w+t)$", stem) else ""


def _case(earlier: list[str], first: str, after: str, is_plural: bool) -> int:
    """From the words before the phrase, and from its first word, which may be of the wrong gender."""
    previous = earlier[-1].lower() if earlier else ""
    if previous in _PREPOSITIONS:
        return _PREPOSITIONS[previous]
    ending = "" if first == "unser" else first[-2:]
    if previous in _OF_PLACE:
        is_dative = ending in ("em", "er") or (is_plural and (ending == "en" or not first))
        return DATIVE if is_dative else ACCUSATIVE
    follows_noun = len(earlier) > 1 and earlier[-1].istitle() and previous.isalpha() and previous != "sie"
    if re.fullmatch(r"des|\w*eines|ihres|unseres", first) or (follows_noun and ending in ("er", "es")):
        return GENITIVE
    if ending == "em" or re.fullmatch(r"\w*einer|ihrer|unserer", first):
        return DATIVE
    if ending in ("en", "er"):
        return NOMINATIVE if ending == "er" else ACCUSATIVE
    if not earlier:  # the subject, unless it is a label such as "Den Ordner öffnen"
        return ACCUSATIVE if re.fullmatch(r" [a-zäöüß]+n\W?", after) else NOMINATIVE
    is_subject = previous.endswith(",") or not _BEFORE_SUBJECTS.isdisjoint(map(str.lower, earlier[-2:]))
    is_object = previous in ("ich", "du", "er", "sie", "wir", "ihr", "man")
    return NOMINATIVE if is_subject and not is_object else ACCUSATIVE


def _agreeing(phrase: list[str], has_determiner: bool, gender: str, case: int) -> list[str]:
    strong = _STRONG_ENDINGS[gender].split()[case]
    weak = "e" if gender != "p" and case < DATIVE and strong != "en" else "en"
    determiner, ending = [], "en" if case == GENITIVE and strong == "es" else strong
    if has_determiner and (match := re.fullmatch(_DETERMINER, phrase[0])):
        if match[1] == "d":
            determiner, ending = [_ARTICLES[gender].split()[case]], weak
        elif match[1] == "ein" and gender == "p":
            determiner = []
        elif match[1] not in ("dies", "jed", "welch") and weak == "e" and strong != "e":
            determiner = ["euer" if match[1] in ("eu", "eur") else match[1]]
        else:
            determiner, ending = [("eur" if match[1] == "eu" else match[1]) + strong], weak
    return [*determiner, *(re.sub("e[mnrs]?$", ending, word) for word in phrase[has_determiner:])]


@lru_cache(1024)
def _gender(noun: str, references: References | None) -> str:
    """By an ending that leaves no doubt; else by the articles that it was seen with; else by its ending."""
    if gender := _by_ending(noun, _SURE_ENDINGS):
        return gender
    usual = _by_ending(noun, _USUAL_ENDINGS) or "m"
    for head in _heads(noun, references):
        evidence = {
            gender: (_USUAL_WEIGHT if gender == usual else 1)
            * sum(weight * references.probability(head, word) for word, weight in words.items())
            for gender, words in _TELLING_WORDS.items()
            if references
        }
        if any(evidence.values()):
            return max(evidence, key=evidence.__getitem__)
    return usual


def _by_ending(noun: str, endings: dict[str, str]) -> str:
    return next((gender for gender, own in endings.items() if re.search(f"(?:{own})$", noun.lower())), "")


def _heads(noun: str, references: References | None) -> list[str]:
    """The noun, and those that it may be a compound of. The last noun gives a compound its gender."""
    heads = [word := re.split("[- ]", noun)[-1]]
    for at in range(3, len(word) - 2):
        firsts = word[:at], word[:at].removesuffix("s"), f"{word[:at]}en"
        if references and references.has_word(word[at:]) and any(map(references.has_word, firsts)):
            heads.append(word[at:].capitalize())
    return heads


def _plural(noun: str, references: References | None) -> str:
    """The first possible form that the references have, or else the first with no umlaut."""
    gender, heads = _gender(noun, references), _heads(noun, references)
    for head in heads:
        for form in _plurals(head.lower(), gender):
            if references and references.has_word(form):
                return _ending_in(noun, head, form)
    word = heads[0].lower()
    forms = _plurals(word, gender)
    return _ending_in(noun, heads[0], next((one for one in forms if one.startswith(word)), forms[0]))


def _plurals(word: str, gender: str) -> list[str]:
    """The forms that a noun's gender and ending allow, the likeliest first."""
    umlauted = re.sub(r"(?<!e)(?:au|[aou])(?=[^aouäöü]*$)", _umlaut, word)
    if word.endswith("e"):
        return [word if gender == "n" and word.startswith("ge") else f"{word}n"]
    if re.search("e[lr]$|en$|lein$", word):
        return (
            [f"{word}n"]
            if gender == "f" and word[-1] != "n"
            else [umlauted if re.search(_UMLAUTED, word) else word]
        )
    if re.search("(?:[^a]um|onto|ema|rma|lla)$", word):
        return [re.sub("(?:[ao]|um)$", "en", word)]
    if word.endswith("nis"):
        return [f"{word}se"]
    if re.search(_BORROWED, word):
        return [f"{word}s"]
    if gender == "f":
        return [word + ("nen" if word.endswith("in") else "en"), f"{umlauted}e"]
    if re.search(_PLURALS_IN_ER, word):
        return [f"{word}er"]
    if gender == "m" and re.search(r"\w{3}(?:or|ist|[ae]nt|at)$", word):
        return [f"{word}en"]
    changed = [umlauted + ("e" if gender == "m" else "er")] * (umlauted != word)
    return [*changed, f"{word}e", f"{word}s"]


def _ending_in(noun: str, head: str, form: str) -> str:
    """The noun with another form, given in small letters, in the place of its head."""
    start = len(noun) - len(head)
    if form.startswith(head.lower()):
        return noun + form[len(head) :]
    return noun[:start] + (form.capitalize() if noun[start].isupper() else form)


def _umlaut(vowel: re.Match[str]) -> str:
    return {"a": "ä", "o": "ö", "u": "ü"}[vowel[0][0]] + vowel[0][1:]
