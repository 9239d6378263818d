import os
import sys
from io import BytesIO
from pathlib import Path
from typing import Any, get_args

from latentmt.api import translate_file
from latentmt.cli.options import add_device, add_encoding, add_sources_of_translations, add_threads
from latentmt.cli.parser import Parser
from latentmt.cores import usable_cores
from latentmt.decoding.refinement import Refinement
from latentmt.documents.format_table import FORMATS
from latentmt.documents.language_runs import for_language
from latentmt.errors import LatentMTError
from latentmt.translator import MAX_THREADS, Translator
from latentmt.translator.student_backend import EngineName

_OF_THE_TRANSLATOR = ("threads", "device", "engine", "source_language", "cache", "offline")


def add_arguments(parser: Parser) -> None:
    parser.add_text(nargs="*", help="Each is one line. Default: standard input.")
    add = parser.add_argument
    add(
        "--model",
        "-m",
        help="A model or run folder, or a T5, Marian or NLLB model. starter is the packaged one. "
        "Default: by --from and --to.",
    )
    add(
        "--input",
        "-i",
        dest="sources",
        action="append",
        type=Path,
        metavar="PATH",
        help="Text, a document or a folder. Repeatable.",
    )
    add(
        "--output",
        "-o",
        dest="target",
        type=Path,
        metavar="PATH",
        help="A file, or a folder for several. With --to de,fr it holds {lang}. Default: standard output.",
    )
    add("--format", help=f"{', '.join(FORMATS)}. Default: by the extension.")
    add("--update", action="store_true", help="Keep the output in step with the input, and people's edits.")
    add("--check", action="store_true", help="With --update: only list what is out of step, and exit with 1.")
    add(
        "--review",
        type=Path,
        metavar="FILE",
        help="List what was written, least confident first: CSV or JSON.",
    )
    add_encoding(parser, default=None)
    add("--json", action="store_true", help="Print an object for each line.")
    add("--glossary", type=Path, metavar="FILE", help="Terms and their translations: CSV, TSV, TBX or PO.")
    add(
        "--numbers",
        choices=["local", "keep"],
        default="local",
        help="local writes 1,500.25 as the target language does, and keep as typed. Default: local.",
    )
    add(
        "--beam",
        type=int,
        metavar="N",
        help="Width of the search over the lattice; 1 takes the best piece at each position. "
        "Default: the model's own.",
    )
    add(
        "--refine",
        choices=get_args(Refinement),
        help="How to move the latents. Default: the model's own choice.",
    )
    add("--steps", type=int, default=1, metavar="N", help="Refinement steps. Default: 1.")
    add("--samples", type=int, default=1, metavar="N", help="Latents to search among. Default: 1.")
    add("--temperature", type=float, metavar="X", help="Of the samples. Default: the model's own.")
    add("--seed", type=int, default=0, metavar="N", help="Of the samples. Default: 0.")
    add("--rescore", action="store_true", help="Let the teacher rank the candidates.")
    add_sources_of_translations(parser)
    add_threads(parser, default=None)
    add_device(parser)
    add(
        "--engine",
        choices=get_args(EngineName),
        help="Default: native. CUDA takes torch, or ctranslate2 for a hub model.",
    )


def run(
    text: list[str],
    model: str | None,
    sources: list[Path] | None,
    target: Path | None,
    **options: Any,
) -> None:
    if text and sources:
        raise LatentMTError("Give either TEXT or --input, not both.")
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # PyTorch, too, gives a thread whole sentences
    languages = options.pop("target_language")
    settings = {name: options.pop(name) for name in _OF_THE_TRANSLATOR}
    if settings["threads"] is None:
        settings["threads"] = 1 if text or settings["device"] != "cpu" else min(usable_cores(), MAX_THREADS)
    translators = [
        Translator(for_language(model, language or "{lang}"), target_language=language, **settings)
        for language in dict.fromkeys(filter(None, map(str.strip, (languages or "").split(",")))) or [None]
    ]
    for translator in translators:
        translator.processes = settings["threads"]
    source = sources or (_typed(text) if text else _standard_input())
    if problems := translate_file(translators, source, target or sys.stdout.buffer, **options):
        print("\n".join(problems).encode(errors="backslashreplace").decode(), flush=True)
        count = "1 translation is" if len(problems) == 1 else f"{len(problems):,} translations are"
        raise LatentMTError(f"{count} out of step. Run the command without --check.")


def _typed(text: list[str]) -> BytesIO:
    # The byte order mark says that --encoding does not apply.
    stream = BytesIO("".join(["\ufeff", *(f"{line}\n" for line in text)]).encode(errors="surrogateescape"))
    stream.name = "TEXT"
    return stream


def _standard_input() -> Any:
    if sys.stdin is None:
        raise LatentMTError("Standard input is closed. Give TEXT or --input.")
    return sys.stdin.buffer
