"""The rules of English."""

from latentmt.text.languages.rules import Rules, numerals, units, word_set

_DETERMINERS = "a an the this that these those my your his her its our their no any each"

ENGLISH = Rules(
    lower_in_titles=word_set("a an and as at but by for from in into nor of on or the to with"),
    doubles_words=False,
    abbreviations="",
    conjunctions="and|but|or|because|which|while|when",
    function_words=word_set(
        f"{_DETERMINERS} about after all also although am and anybody anyone anything are as at be because "
        "been before but by can could did do does everybody everyone everything for from had has have he "
        "here him how however i if in into is it me must nobody nor not nothing of on only or she should so "
        "somebody someone something than them then there therefore they though to until us was we were what "
        "when where which while who why will with without would yet you"
    ),
    strays=word_set(
        "au ce das del der des di du el en es est et il je la le les los ne pas se sur tu und y zu"
    ),
    path_words=word_set(
        "api app application assets bin branch build config content dev directory doc docs etc feature "
        "folder font image lib main master origin path public repo repository scripts src static test tests "
        "text tmp upstream usr var data dir file home module org owner package project user"
    ),
    determiners=word_set(_DETERMINERS),
    given_names=word_set(
        "Bill Bob Chad Dawn Frank Grace Jack Jan John Jordan Joy Mark Mary Pat Ray Rob Rose Sue"
    ),
    no_names=word_set("May Earth"),
    affixes=r"^un|(?:s|es|ed|ing|ly|able)$",
    numbered=(
        "v|ver|fig|(?:version|release|build|chapter|section|subsection|clause|article|paragraph|figure|table"
        "|step|rule|item|appendix|exercise|example|equation|theorem|series|branch)s?"
    ),
    about_versions=r"(?:version|releas|upgrad|downgrad|updat|install|deprecat)\w*|or (?:later|newer|earlier)",
    measures=(
        "(?:hundred|thousand|[mb]illion|trillion|percent|percentage|per|time|point|second|minute|hour|day"
        "|week|month|year|mile|(?:kilo)?met(?:er|re)|lit(?:er|re)|degree|dollar|euro|pound|star)s?"
    ),
    number_words=(
        r"\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twel|thir|fif|twent|fort|hundred"
        r"|thousand|[mb]illion|dozen|first|second|half|quarter|noon|midnight|decade|centur|(?-i:[IVX]{2,}\b))"
    ),
    numerals=numerals(
        r"one|first|once|an?\b two|second|twice|both three|third four five|fifth six seven eight nin ten"
    ),
    worded_figures=r"\b\d{1,3}0s\b|\b\d\d?(?:st|nd|rd|th)[ -][Cc]entur",
    unit_words=units("per ?cent", "dollar", "euro", "pound", r"p\.?m|evening|afternoon|night"),
    currencies=(
        *[(word, "$") for word in ("dollar", "dollars", "buck", "bucks")],
        *[(word, "€") for word in ("euro", "euros")],
        *[(word, "£") for word in ("pound", "pounds", "lb", "lbs", "sterling")],
        ("yen", "¥"),
        ("francs", "CHF"),
    ),
    calendar=word_set("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec Mon Tue Wed Thu Fri Sat Sun"),
    day_of_month="(?:st|nd|rd|th)?(?: of)?",
    before_dates=word_set("on in until till since every next last this each"),
    negating=r"\b(?:not(?! only)|cannot|never|nothing|nobody|none|neither|no(?= \w|-one))\b|n't\b(?! \w+\?)",
    also_negative=(
        r"\b(?:no|nor|without|hardly|un(?!der|til)\w{3,}|\w+less"
        r"|impossible|invalid|missing|(?:fail|lack)\w*)\b|n't\b"
    ),
    may_be_negated=(
        r"\b(?:not\b|non|nowhere|dis(?:lik|agree|ab|allow|approv|trust|satisf|obe|contin|regard|honest)"
        r"|i[lmnr]\w{2,12}(?:ble|ect|ete|ent|ive|ate|al|ure|ary|ant|ar)(?:ly)?\b|barely|scarcely|ever\b|until"
        r"|yet\b|out of|no-|(?:do|does|did|ca|wo|is|are|was|were|[cw]ould|should|have|has|ai)nt\b"
        r"|refus|den[iy]|prevent|avoid|stop|forbid|prohibit|absen|ignor|wrong"
        r"|free\b|off(?:line)?\b|unless|rather|instead)"
    ),
    plural_endings=(("s", ""), ("es", ""), ("ies", "y")),
    subjects=word_set("he she it who which that"),
    lost_endings="[ey]",
    endings="(?:e|y|s|es|ies|ed|ied|ing)?",
)
