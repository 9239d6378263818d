import os
import sys
from io import BytesIO
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from latentmt.api import translate_file
from latentmt.backends.student import EngineName
from latentmt.cli.options import Device, Model, Threads
from latentmt.documents.formats import FORMATS
from latentmt.errors import LatentMTError
from latentmt.translator import Translator


def translate(
    text: Annotated[list[str] | None, Argument(help="Each is one line. Default: standard input.")] = None,
    model: Model = None,
    sources: Annotated[
        list[Path] | None, Option("--input", "-i", help="Text, a document or a folder. Repeatable.")
    ] = None,
    target: Annotated[
        Path | None,
        Option("--output", "-o", help="A file, or a folder for several. Default: standard output."),
    ] = None,
    format: Annotated[str | None, Option(help=f"{', '.join(FORMATS)}. Default: by the extension.")] = None,
    update: Annotated[
        bool, Option("--update", help="Keep the output file's translations, and add only what is new.")
    ] = False,
    encoding: Annotated[
        str | None, Option(help="Of the files that are read. Default: what each declares, or else UTF-8.")
    ] = None,
    glossary: Annotated[
        Path | None, Option(help="A CSV or TSV file of terms and their translations.")
    ] = None,
    numbers: Annotated[
        Literal["keep", "local"],
        Option(help="local rewrites 1,500.25 with the target language's separators."),
    ] = "keep",
    refine: Annotated[
        Literal["none", "delta", "energy", "score"] | None,
        Option(help="How to move the latents. Default: the model's own choice."),
    ] = None,
    steps: Annotated[int, Option(help="Refinement steps.")] = 1,
    samples: Annotated[int, Option(help="Latents to search among.")] = 1,
    temperature: Annotated[float | None, Option(help="Of the samples. Default: the model's own.")] = None,
    rescore: Annotated[bool, Option("--rescore", help="Let the teacher rank the samples.")] = False,
    seed: Annotated[int, Option(help="Of the samples.")] = 0,
    threads: Threads = 1,
    device: Device = "cpu",
    engine: Annotated[EngineName | None, Option(help="Default: the fastest that can run the model.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print an object for each line.")] = False,
) -> None:
    """Translate text, one line out for each line in, or documents."""
    if text and sources:
        raise LatentMTError("Give either TEXT or --input, not both.")
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # PyTorch, too, gives a thread whole sentences
    translate_file(
        Translator(model, threads=threads, device=device, engine=engine),
        sources or (_typed(text) if text else _standard_input()),
        target or sys.stdout.buffer,
        encoding=encoding,
        format=format,
        update=update,
        json=as_json,
        refine=refine,
        steps=steps,
        samples=samples,
        temperature=temperature,
        rescore=rescore,
        seed=seed,
        glossary=glossary,
        numbers=numbers,
    )


def _typed(text: list[str]) -> BytesIO:
    # The byte order mark says that --encoding does not apply.
    stream = BytesIO("".join(["\ufeff", *(f"{line}\n" for line in text)]).encode(errors="surrogateescape"))
    stream.name = "TEXT"
    return stream


def _standard_input() -> Any:
    if sys.stdin is None:
        raise LatentMTError("Standard input is closed. Give TEXT or --input.")
    return sys.stdin.buffer
