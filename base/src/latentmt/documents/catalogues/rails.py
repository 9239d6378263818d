"""The parts of a Rails locale that are settings. Their words are a program's, but for the calendar's."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from latentmt.documents.catalogues.yaml_scalars import Scalar, value_of
from latentmt.documents.editing import Edit
from latentmt.documents.render_context import RenderContext
from latentmt.text.languages import locale_of

_SECTIONS = ("date", "time", "number", "i18n")


def is_setting(keys: tuple[str, ...]) -> bool:
    """Its first key is the language. A section that is only a string is a label: `date: Date`."""
    return len(keys) > 2 and keys[1] in _SECTIONS


def localised_settings(text: str, settings: Iterable[Scalar], context: RenderContext) -> Iterator[Edit]:
    """Name the days and months in the target language, and report each section in which more stays."""
    calendar, reported = _calendar_names(context.target_language), set()
    for (_, section, *keys), group in groupby(settings, lambda scalar: scalar.keys):
        scalars, names = list(group), calendar.get(keys[-1], [])
        if len(scalars) == len(names):
            for scalar, name in zip(scalars, names, strict=True):
                value = value_of(text, scalar)
                yield Edit(value.start, value.end, value.write([name]))
        elif section not in reported:
            reported.add(section)
            context.at(scalars[0].node.start_mark.line).warn(
                f"the {section} settings are not translated. Set them for {context.target_language}.",
                scalars[0].node.value,
            )


def _calendar_names(language: str) -> dict[str, list[str]]:
    """The lists of names under `date`, which a model would misread: Sun, Sat, May, March."""
    if not (locale := locale_of(language)):
        return {}
    names = {}
    for prefix, width in (("", "wide"), ("abbr_", "abbreviated")):
        days, months = locale.days["format"][width], locale.months["format"][width]
        names[f"{prefix}day_names"] = [days[day % 7] for day in range(6, 13)]  # Ruby begins with Sunday
        names[f"{prefix}month_names"] = [months[month] for month in range(1, 13)]
    return names
