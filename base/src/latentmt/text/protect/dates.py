"""Dates, the names of months and days, and the patterns by which programs write them."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from latentmt.lazy import lazy
from latentmt.text.languages import locale_of, rules_of
from latentmt.text.protect.spans import TERM, Masked, Shown, Span, rewritten
from latentmt.text.protect.syntax import kind_of
from latentmt.text.symbols import SYMBOL, Kind

_FIELD = r"(?:[yY]{1,4}|[MLE]{1,5}|[dD]{1,4}|Do|[Hh]{1,2}|mm|ss)(?![\w'])"
_PATTERN = re.compile(
    rf"(?<![\w'’]){_FIELD}(?>(?:[-/.,: ]{{1,2}}| '\w{{1,8}}' ){_FIELD}|(?<=mm|ss) [aA]\b)*+"
)
_SURE_FIELD = re.compile(r"([yYMLEdD])\1\1|(?:MM|dd|DD|yy|YY|[Hh]{2})[-/.,: ]+\w")
_JOINT = r"(?: ?[-–/] ?|,? )"
_LEAP_YEAR = 2000


class _Name(NamedTuple):
    unit: str  # "months" or "days"
    number: int
    width: str  # "wide" or "abbreviated"


def _in_capitals_too(names: str) -> str:
    return names and f"{names}|{names.upper()}"


class Dates:
    def __init__(self, source_language: str, target_language: str) -> None:
        self._languages, self._rules = (source_language, target_language), rules_of(source_language)
        self._may_have_name = re.compile(_in_capitals_too("|".join(self._rules.calendar)) or "(?!)")

    def spans(self, line: str) -> Iterator[Span]:
        """They may overlap, and then the longest is meant."""
        for found in _PATTERN.finditer(line) if _SURE_FIELD.search(line) else ():
            if _SURE_FIELD.search(found[0]):
                yield Span(Kind.THING, [found[0]], *found.span())
        if self._may_have_name.search(line) and self._names:
            yield from self._dates(line)
            yield from self._lone_names(line)

    @lazy
    def _names(self) -> dict[str, _Name]:
        """As the source language writes them. Empty, if Babel lacks one of the languages."""
        source, target = map(locale_of, self._languages)
        names: dict[str, _Name] = {}
        for unit in ("months", "days") if source and target else ():
            tables = getattr(source, unit)["format"]
            for number, wide in tables["wide"].items():
                short = tables["abbreviated"][number].rstrip(".")
                # "Sept", "Tues" and "Thurs" are as usual as Babel's own; "Sund" and "Marc" are not.
                longer = {"Sep": "Sept", "Tue": "Tues", "Thu": "Thurs"}.get(short, short)
                names |= dict.fromkeys((short, longer), _Name(unit, number, "abbreviated"))
                names[wide] = _Name(unit, number, "wide")
        return {name: meant for name, meant in names.items() if name[:3] in self._rules.calendar}

    def _any_of(self, unit: str) -> str:
        return "|".join(name for name, meant in self._names.items() if meant.unit == unit) or "(?!)"

    @lazy
    def _date(self) -> re.Pattern[str]:
        month, day = _in_capitals_too(self._any_of("months")), f"(?i:{self._rules.day_of_month})"
        return re.compile(
            rf"(?<![\w.,:/-])(?:(?P<month>{month})\.? (?P<day>\d\d?){day}(?<! of)(?<!\.)"
            rf"|(?P<day_first>\d\d?){day} (?P<month_last>{month})(?:\.(?= \d))?)"
            r"(?:,? (?P<year>[12]\d{3}))?(?![\w%]|[-–.,:/]\d)"
        )

    def _dates(self, line: str) -> Iterator[Span]:
        """The model sees the month's name, which tells it the preposition, and slots for the digits."""
        for found in self._date.finditer(line):
            group = "month" if found["month"] else "month_last"
            month, day = self._names[found[group].capitalize()], int(found["day"] or found["day_first"])
            try:
                meant = date(int(found["year"] or _LEAP_YEAR), month.number, day)
            except ValueError:  # there is no such day
                continue
            written = self._written(meant, month.width, bool(found["year"]))
            span = rewritten(line, *found.span(), written, Kind.NUMBER, TERM)
            typed = re.sub(rf"{found[group]}\.?", self._named(month._replace(width="wide"), 0), found[0])
            seen = Masked.of(
                Span(kind_of(part), [part]) if part.isdecimal() else part
                for part in re.split(r"(\d+)", typed)
            )
            wanted = re.escape(self._written(meant.replace(day=28), "wide", False)).replace(
                "28", SYMBOL.pattern
            )
            span.shown = Shown(seen.text, re.compile(wanted, re.IGNORECASE).findall, seen.spans)
            yield span

    def _written(self, day: date, width: str, has_year: bool) -> str:
        from babel.dates import format_date, match_skeleton

        locale = locale_of(self._languages[1])
        assert locale is not None
        skeleton = "y" * has_year + ("MMMMd" if width == "wide" else "MMMd")
        pattern = locale.datetime_skeletons[match_skeleton(skeleton, locale.datetime_skeletons) or ""].pattern
        return format_date(day, re.sub("M{3,}", "MMMM", pattern) if width == "wide" else pattern, locale)

    @lazy
    def _run(self) -> re.Pattern[str]:
        """Of months, or of days."""
        names = (rf"(?:{self._any_of(unit)})\b" for unit in ("months", "days"))
        runs = "|".join(rf"{name}(?>{_JOINT}{name})*+" for name in names)
        return re.compile(rf"(?<![\w'’])(?:{runs})(?!['’])")

    def _lone_names(self, line: str) -> Iterator[Span]:
        """Names with no day of the month. In a sentence, the model is shown an abbreviation in full."""
        runs = list(self._run.finditer(line))
        is_label = not any(map(str.isalpha, self._run.sub("", line)))
        for run in runs:
            names = [self._names[word] for word in re.findall(r"\w+", run[0])]
            are_short = any(name.width == "abbreviated" for name in names)
            if is_label or (are_short and len(names) > 1):
                written = re.sub(r"\w+", lambda word: self._named(self._names[word[0]], 1), run[0])
                yield rewritten(line, *run.span(), written)
            elif are_short and self._is_in_date(line, run):
                wide = names[0]._replace(width="wide")
                span = rewritten(line, *run.span(), self._named(wide, 1), mask=TERM)
                span.shown = Shown(self._named(wide, 0), re.compile(re.escape(span.text), re.I).findall)
                yield span

    def _is_in_date(self, line: str, name: re.Match[str]) -> bool:
        before = line[max(0, name.start() - 12) : name.start()].lower().split() or [""]
        after = re.match(r"[.,]? (\w+)", line[name.end() : name.end() + 12])
        is_before_date = after is not None and (after[1][0].isdecimal() or after[1] in self._names)
        return is_before_date or before[-1] in self._rules.before_dates

    def _named(self, name: _Name, side: int) -> str:
        """In the source language for side 0, and the target language for 1."""
        return getattr(locale_of(self._languages[side]), name.unit)["stand-alone"][name.width][name.number]
