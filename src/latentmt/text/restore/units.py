"""Whether a translation has a figure's sign or unit, as it was typed or in its own language's words."""

import re

from latentmt.text.languages import rules_of
from latentmt.text.languages.locale_names import currency_words, scale_words
from latentmt.text.normalise import SPACED
from latentmt.text.restore.figures import groups_of

HALF_DAY = re.compile(r" ?[ap]\.?m\.?\Z", re.IGNORECASE)
_SHORT_SCALES = ("k", "K", "m", "M", "B", "bn", "tn")  # of money
_BEFORE, _AFTER = 4, 25  # characters between a figure and its unit: "2,5 milliards de dollars"


def has_units(typed: tuple[str, str, str], written: tuple[str, str, str], language: str) -> bool:
    """Each side is a figure, between what stands before it and what stands after."""
    sign, figure, unit = typed
    words, near = dict(rules_of(language).unit_words), f"{written[0][-_BEFORE:]} {written[2][:_AFTER]}"

    def has(own: str) -> bool:
        if re.search(rf"(?<![a-z]){re.escape(own)}" + rf"(?!{SPACED})" * own[-1].isalpha(), near, re.I):
            return True
        if HALF_DAY.fullmatch(own):
            hour, new_hour = (int(groups_of(one)[0]) for one in (figure, written[1]))
            is_later_half = (hour != new_hour) != (hour == 12)  # on a clock of 24 hours
            if own[0] in "aA":
                return not is_later_half
            return is_later_half or bool(re.search(words.get("pm", "(?!)"), near, re.I))
        if sign and own in _SHORT_SCALES:
            return begins_with_a_scale(written[2], language)
        return bool(re.search(words.get(own) or currency_words(own, language), near, re.I))

    return all(map(has, filter(None, (sign, unit.strip()))))


def begins_with_a_scale(text: str, language: str) -> bool:
    """With a word such as "million"."""
    return text.lstrip(" \xa0-").lower().startswith(scale_words(language))
