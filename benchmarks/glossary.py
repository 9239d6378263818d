"""How often a glossary's term is used, and how often its article is of the wrong gender. English to German.

python benchmarks/glossary.py MODEL TEST...

A model wrote the terms and their genders. An article is wrong if no case of the term's gender has it.
"""

import re
import sys

from common import print_table

from latentmt import Translator
from latentmt.evaluation.pairs import read_test_set
from latentmt.model.folder import ModelFolder

# An English noun; its usual translation; and another, which a model seldom writes. Each with its article.
NOUNS = """
card die:Karte der:Ausweis      folder der:Ordner die:Mappe       car das:Auto der:Wagen
house das:Haus die:Villa        book das:Buch der:Roman           door die:Tür das:Tor
city die:Stadt der:Ort          country das:Land die:Nation       company das:Unternehmen der:Betrieb
problem das:Problem die:Sorge   question die:Frage das:Anliegen   child das:Kind der:Sprössling
room das:Zimmer die:Stube       dog der:Hund das:Tier             letter der:Brief die:Zuschrift
page die:Seite das:Blatt        file die:Datei das:Dokument       account das:Konto der:Zugang
message die:Nachricht der:Hinweis   window das:Fenster die:Luke   government die:Regierung das:Kabinett
law das:Gesetz die:Vorschrift   game das:Spiel die:Partie         school die:Schule das:Gymnasium
address die:Adresse der:Wohnsitz    product das:Produkt die:Ware  price der:Preis die:Gebühr
team das:Team die:Mannschaft    road die:Straße der:Weg           story die:Geschichte der:Bericht
system das:System die:Anlage    project das:Projekt die:Maßnahme  password das:Passwort die:Losung
"""
ENDINGS = {"der": ("", "en", "em", "es"), "die": ("e", "er"), "das": ("", "em", "es")}
DEFINITE = {
    "der": "der den dem des im am vom zum beim",
    "die": "die der zur",
    "das": "das dem des im am vom zum beim ins",
}
ARTICLE = (
    r"\b(?i:(d(?:er|ie|as|en|em|es)|[ia]m|vom|zu[mr]|beim|ins)|[kmds]?ein(e[mnrs]?|))"
    r"(?: [a-zäöüß]+e[mnrs]?)? "
)


def row(
    name: str, translator: Translator, sources: list[str], column: int, has_glossary: bool
) -> list[object]:
    sentences = used = articles = wrong = 0
    words = NOUNS.split()
    for noun, entry in zip(words[::3], words[column::3], strict=True):
        gender, term = entry.split(":")
        own = [source for source in sources if re.search(rf"\b{noun}\b", source)]
        for output in translator.translate(own, glossary={noun: term} if has_glossary else None):
            sentences += 1
            used += (
                term[:-1].lower() in output.lower().translate(str.maketrans("äöü", "aou"))
                or term.lower() in output.lower()
            )
            for found in re.finditer(rf"{ARTICLE}{term}(?![\w-])", output):
                articles += 1
                wrong += not (
                    found[1].lower() in DEFINITE[gender].split() if found[1] else found[2] in ENDINGS[gender]
                )
    return [name, sentences, f"{used / sentences:.1%}", articles, f"{wrong / max(1, articles):.1%}"]


if __name__ == "__main__":
    model, *tests = sys.argv[1:]
    sources = [source for test in tests for source in read_test_set(test, ModelFolder(model)).sources]
    cases = ("None", 1, False), ("The usual words", 1, True), ("Other words, of another gender", 2, True)
    print_table(
        ["Glossary", "Sentences", "With the term", "With an article", "Wrong articles"],
        [row(name, Translator(model), sources, *case) for name, *case in cases],
    )
