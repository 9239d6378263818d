import json
from pathlib import Path
from typing import Annotated

from typer import Option

from latentmt import api
from latentmt.cli.options import Device, Encoding, Model, Threads


def evaluate(
    test: Annotated[str, Option(help="A prefix, or one file that holds both languages.")],
    model: Model = None,
    systems: Annotated[
        str | None,
        Option(help="Such as teacher-beam,prior,delta-4,prior@torch. Default: all that the model holds."),
    ] = None,
    limit: Annotated[int | None, Option(help="Use only the first so many pairs.")] = None,
    paper_bleu: Annotated[bool, Option("--paper-bleu", help="Lower-cased, with the intl tokeniser.")] = False,
    report: Annotated[
        Path | None, Option(help="Write a page with the table and plots to this HTML file.")
    ] = None,
    encoding: Encoding = "utf-8",
    threads: Threads = 1,
    device: Device = "cpu",
    as_json: Annotated[bool, Option("--json", help="Print a list of rows.")] = False,
) -> None:
    """Score and time a model's systems on a test set."""
    rows = api.evaluate(
        test,
        model,
        systems=None if systems is None else [name.strip() for name in systems.split(",")],
        limit=limit,
        threads=threads,
        device=device,
        paper_bleu=paper_bleu,
        report=report,
        encoding=encoding,
    )
    from latentmt.evaluation.table import markdown

    print(json.dumps(rows, indent=2) if as_json else markdown(rows), flush=True)
