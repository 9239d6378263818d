"""The rows of an evaluation as people read them."""

from typing import Any

Row = dict[str, Any]
HEADINGS = ["System", "Engine", "Settings", "BLEU", "p", "chrF", "ms", "Speed-up", "Sentences/s", "Repeats"]
TEXT_COLUMNS = 3
FILE = "file"  # the engine of a row that scores another system's translations


def labels(rows: list[Row]) -> list[str]:
    names = [row["system"] for row in rows]
    return [row["system"] + f"@{row['engine']}" * (names.count(row["system"]) > 1) for row in rows]


def cells(row: Row) -> list[str]:
    def number(key: str, form: str, unit: str = "") -> str:
        return "" if row[key] is None else format(row[key], form) + unit

    return [
        row["system"],
        row["engine"],
        ", ".join(key if value is True else f"{key} {value}" for key, value in row["settings"].items()),
        number("bleu", ".1f"),
        number("p_value", ".3f"),
        number("chrf", ".1f"),
        number("latency_ms", ".2f"),
        number("speedup", ".2f", "×" + "†" * row["speedup_across_engines"]),
        number("sentences_per_s", ",.0f"),
        number("repeated_words", ".2%"),
    ]


def notes(rows: list[Row]) -> list[str]:
    first = rows[0]
    lines = [
        f"{first['sentences']:,} sentences on {first['device']}, threads: {first['threads']}. "
        "ms is the mean for one sentence at a time; Sentences/s is for the whole file."
    ]
    if first["baseline"]:
        lines.append(f"Speed-up and p, from the paired bootstrap on BLEU, are against {first['baseline']}.")
    if any(row["speedup_across_engines"] for row in rows):
        lines.append("† compares two different engines.")
    lines += [
        f"The rank correlation of {row['system']}'s confidence with a line's chrF is {correlation:.2f}. "
        f"Its least confident fifth holds {row['worst_fifth_found']:.0%} of the worst fifth."
        for row in rows
        if (correlation := row["confidence_correlation"]) is not None
    ]
    return [*lines, f"BLEU: {first['bleu_signature']}", f"chrF: {first['chrf_signature']}"]


def markdown(rows: list[Row]) -> str:
    table = [HEADINGS, *([cell.replace("|", r"\|") for cell in cells(row)] for row in rows)]
    widths = [max(3, *map(len, column)) for column in zip(*table, strict=True)]
    table.insert(1, ["-" * (width - 1) + "-:"[at >= TEXT_COLUMNS] for at, width in enumerate(widths)])
    lines = [
        " | ".join(
            cell.ljust(widths[at]) if at < TEXT_COLUMNS else cell.rjust(widths[at])
            for at, cell in enumerate(row)
        )
        for row in table
    ]
    return "\n".join([*(f"| {line} |" for line in lines), "", *notes(rows)])
