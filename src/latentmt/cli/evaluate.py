import json
from pathlib import Path
from typing import Any

from latentmt import api
from latentmt.cli.options import add_device, add_encoding, add_model, add_threads
from latentmt.cli.parser import Parser


def add_arguments(parser: Parser) -> None:
    add = parser.add_argument
    add("--test", required=True, metavar="DATA", help="A prefix, or one file that holds both languages.")
    add_model(parser)
    add("--from", dest="source_language", metavar="LANG", help="For a pretrained model of several languages.")
    add("--to", dest="target_language", metavar="LANG", help="Likewise.")
    add(
        "--systems",
        type=lambda names: [name.strip() for name in names.split(",")],
        help="Such as teacher-beam,prior,delta-4,prior@torch. Default: all that the model holds.",
    )
    add(
        "--hypotheses",
        action="extend",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="Another system's translations, one a line, to score too. Repeatable.",
    )
    add("--fallback", metavar="MODEL", help="It checks the drafts of the system checked. Default: teacher.")
    add("--save", type=Path, metavar="FOLDER", help="Keep each system's translations there.")
    add("--limit", type=int, metavar="N", help="Use only the first so many pairs.")
    add("--paper-bleu", action="store_true", help="Lower-cased, with the intl tokeniser.")
    add(
        "--report", type=Path, metavar="FILE", help="Write a page with the table and plots to this HTML file."
    )
    add_encoding(parser)
    add_threads(parser)
    add_device(parser)
    add("--json", dest="as_json", action="store_true", help="Print a list of rows.")


def run(as_json: bool, **arguments: Any) -> None:
    rows = api.evaluate(**arguments)
    from latentmt.evaluation.table import markdown

    print(json.dumps(rows, indent=2) if as_json else markdown(rows), flush=True)
