import json
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from latentmt.backends.student import EngineName
from latentmt.cli.options import Device, Encoding, Model, Threads
from latentmt.documents import is_document, translate_document
from latentmt.errors import LatentMTError
from latentmt.files import read_batches, text_output
from latentmt.text.glossary import Glossary
from latentmt.translator import Options, Translation, Translator


def translate(
    text: Annotated[list[str] | None, Argument(help="Each is one line. Default: standard input.")] = None,
    model: Model = None,
    source: Annotated[
        Path | None, Option("--input", "-i", help="Text, or a .srt, .vtt, .po, .pot or .html document.")
    ] = None,
    target: Annotated[Path | None, Option("--output", "-o", help="Default: standard output.")] = None,
    encoding: Encoding = "utf-8",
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
    """Translate text: one line out for each line in."""
    if text and source:
        raise LatentMTError("Give either TEXT or --input, not both.")
    if as_json and source and is_document(source):
        raise LatentMTError("--json is for plain text, and the input is a document. Leave it out.")
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # PyTorch, too, gives a thread whole sentences
    translator = Translator(model, threads=threads, device=device, engine=engine)
    terms = glossary and Glossary.read(
        glossary, translator.source_language, translator.target_language, encoding
    )
    options = Options(
        refine=refine,
        steps=steps,
        samples=samples,
        temperature=temperature,
        rescore=rescore,
        seed=seed,
        glossary=terms,
        numbers=numbers,
    )
    plain: Callable[[list[str]], Any] = partial(translator.translate, **options)
    plain([])  # a wrong option is refused before any input is awaited
    with ExitStack() as held:
        output = held.enter_context(text_output(target, source)) if target else sys.stdout
        if source and is_document(source):
            output.write(translate_document(source, plain, translator.target_language, encoding))
            output.flush()
            return
        for lines in _batches(text, source, encoding, held):
            results = map(_json, translator.translate_detailed(lines, **options)) if as_json else plain(lines)
            output.writelines(f"{result}\n" for result in results)
            output.flush()


def _batches(
    text: list[str] | None, source: Path | None, encoding: str, held: ExitStack
) -> Iterable[list[str]]:
    if text:
        typed = "".join(f"{line}\n" for line in text).encode(errors="surrogateescape")
        return read_batches(BytesIO(typed), "TEXT")
    stream: Any = held.enter_context(source.open("rb")) if source else sys.stdin.buffer
    return read_batches(stream, str(source or "Standard input"), encoding)


def _json(result: Translation) -> str:
    alternatives = [alternative._asdict() for alternative in result.alternatives]
    return json.dumps(asdict(result) | {"alternatives": alternatives}, ensure_ascii=False)
