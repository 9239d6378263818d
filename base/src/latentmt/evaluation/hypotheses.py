"""Translations as files: other systems' to be scored, and ours to be kept."""

from collections import Counter
from itertools import compress
from pathlib import Path

from latentmt.errors import LatentMTError
from latentmt.evaluation.pairs import as_scored
from latentmt.evaluation.table import FILE, Row, labels
from latentmt.files import check_not_inputs, text_output
from latentmt.formats.reading import file_lines
from latentmt.text.normalise import one_line


def read_hypotheses(path: Path, scored: list[bool], wanted: int, encoding: str) -> list[str]:
    """The first `wanted` lines that are scored.

    The file has a line for each pair of the test set, for each that is `scored`, or for the wanted alone.
    """
    if not path.is_file():
        raise LatentMTError(f"There is no file {path}. Check --hypotheses.")
    lines = list(map(as_scored, file_lines(path, encoding)))
    written = max((number for number, line in enumerate(lines, 1) if line.strip()), default=0)
    last = max(number for number, is_scored in enumerate(scored, 1) if is_scored)
    # Empty lines at the end may be translations, or only the way the file was saved.
    layouts = [
        [*compress(lines, mask)][:wanted]
        for mask in (scored[:last], [True] * sum(scored), [True] * wanted)
        if written <= len(mask) <= len(lines)
    ]
    if not layouts:
        raise LatentMTError(
            f"{path} ends at line {written:,}, and the test set at pair {last:,}. "
            "Give it one line for each source, in their order, and no heading."
        )
    return min(layouts, key=lambda layout: layout.count(""))


def hypothesis_names(paths: list[Path]) -> list[str]:
    """A file's name, with its folders only where it needs them."""
    counts = Counter(path.name for path in paths)
    return [path.name if counts[path.name] == 1 else str(path) for path in paths]


def save_translations(
    folder: Path, language: str, rows: list[Row], outputs: list[list[str]], read: list[Path]
) -> None:
    """A file for each of our systems, which `--hypotheses` can read again."""
    files = {
        folder / f"{label}.{language}": own
        for label, row, own in zip(labels(rows), rows, outputs, strict=True)
        if row["engine"] != FILE
    }
    check_not_inputs(files, read)
    for path, lines in files.items():
        with text_output(path) as file:
            file.writelines(f"{one_line(line)}\n" for line in lines)
