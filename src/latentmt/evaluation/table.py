"""The rows of an evaluation as people read them."""

from typing import Any

Row = dict[str, Any]
HEADINGS = ["System", "Engine", "Settings", "BLEU", "p", "chrF", "ms", "Speed-up", "Sentences/s", "Repeats"]
TEXT_COLUMNS = 3


def cells(row: Row) -> list[str]:
    speedup = "" if row["speedup"] is None else f"{row['speedup']:.2f}×"
    return [
        row["system"],
        row["engine"],
        ", ".join(key if value is True else f"{key} {value}" for key, value in row["settings"].items()),
        f"{row['bleu']:.1f}",
        "" if row["p_value"] is None else f"{row['p_value']:.3f}",
        f"{row['chrf']:.1f}",
        f"{row['latency_ms']:.2f}",
        speedup + "†" * row["speedup_across_engines"],
        f"{row['sentences_per_s']:,.0f}",
        f"{row['repeated_words']:.2%}",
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
        f"The rank correlation of {row['system']}'s confidence with a line's chrF is {correlation:.2f}."
        for row in rows
        if (correlation := row["confidence_correlation"]) is not None
    ]
    return [*lines, f"BLEU: {first['bleu_signature']}", f"chrF: {first['chrf_signature']}"]


def markdown(rows: list[Row]) -> str:
    table = [HEADINGS, *map(cells, rows)]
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
