"""The rules of English."""

from latentmt.text.languages.rules import Rules, word_set

ENGLISH = Rules(
    lower_in_titles=word_set("a an and as at but by for from in into nor of on or the to with"),
    conjunctions="and|but|or|because|which|while|when",
    strays=word_set(
        "au ce das del der des di du el en es est et il je la le les los ne pas se sur tu und y zu"
    ),
    determiners=word_set("a an the this that these those my your his her its our their no any each"),
    given_names=word_set("Bill Bob Dawn Frank Grace Jack Joy Mark Pat Ray Rob Rose Sue"),
    no_names=word_set("May Earth"),
    numbered="v|ver|version|release|build|chapter|section|clause|article|figure|fig|table|step",
    negating=r"\b(?:not(?! only)|cannot|never|nothing|nobody|none|neither|no(?= \w|-one))\b|n't\b(?! \w+\?)",
    also_negative=(
        r"\b(?:no|nor|without|hardly|un(?!der|til)\w{3,}|\w+less"
        r"|impossible|invalid|missing|(?:fail|lack)\w*)\b|n't\b"
    ),
)
