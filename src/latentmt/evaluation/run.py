"""`evaluate`: one row for each system."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from statistics import fmean

import torch

from latentmt.corpus.readers import read_pairs
from latentmt.engines.folder import ModelFolder
from latentmt.errors import LatentMTError
from latentmt.evaluation.curves import inference_curves
from latentmt.evaluation.report import report_page
from latentmt.evaluation.scoring import Scorer, repeated_share
from latentmt.evaluation.systems import System, Systems
from latentmt.evaluation.table import Row
from latentmt.evaluation.timing import Timed, one_at_a_time, sentences_per_second
from latentmt.evaluation.trust import Trust
from latentmt.files import check_writable, text_output
from latentmt.translator import translate_judged


def run_evaluation(
    test: str,
    location: str | Path | None,
    names: Sequence[str] | None,
    limit: int | None,
    threads: int,
    device: str,
    paper_bleu: bool,
    report: str | Path | None,
    encoding: str,
) -> list[Row]:
    model = ModelFolder(location)
    sources, references = read_test_set(test, model, limit, encoding)
    scorer = Scorer(references, model.description.target_language, paper_bleu)
    if report:
        check_writable(Path(report))
    held = Systems(model, threads, device)
    with _torch_threads(threads):
        systems = list(map(held.build, names)) if names else held.build_all()
        timings = one_at_a_time([system.translate for system in systems], sources)
        shared = {"sentences": len(sources), "threads": threads, "device": device}
        trusts = [_trust(system, sources, scorer) for system in systems]
        rows = [
            row | shared | {"confidence_correlation": trust and trust.correlation}
            for row, trust in zip(_rows(systems, timings, sources, scorer), trusts, strict=True)
        ]
        if report:
            curves = inference_curves(held, sources, scorer)
            trust = _trust(held.build("default"), sources, scorer)
            assert trust is not None
            curves.chrf_of_the_rest = trust.chrf_of_the_rest()
            curves.bleu_by_share_sent = {
                system.name: trust.bleu_with(timed.outputs, scorer)
                for system, timed in zip(systems, timings, strict=True)
                if system.name in ("teacher-beam", "pretrained")
            }
            page = report_page(rows, timings, sources, references, curves)
            with text_output(Path(report)) as output:
                output.write(page)
    return rows


def read_test_set(
    test: str, model: ModelFolder, limit: int | None = None, encoding: str = "utf-8"
) -> tuple[list[str], list[str]]:
    """The sources and their references, one line each."""
    if limit is not None and limit < 1:
        raise LatentMTError(f"limit must be 1 or more, not {limit}.")
    pairs = read_pairs(test, model.description.source_language, model.description.target_language, encoding)
    kept = list(islice((pair for pair in pairs if all(map(str.strip, pair))), limit))
    if not kept:
        raise LatentMTError(f"{test} holds no sentence with a translation. Give a test set that has some.")
    sources, references = ([" ".join(text.splitlines()) for text in side] for side in zip(*kept, strict=True))
    return sources, references


def _trust(system: System, sources: list[str], scorer: Scorer) -> Trust | None:
    if system.judging is None:
        return None
    results = translate_judged(system.judging, sources)
    outputs = [result.translation for result in results]
    return Trust([result.confidence for result in results], outputs, scorer.sentence_chrfs(outputs))


def _rows(systems: list[System], timings: list[Timed], sources: list[str], scorer: Scorer) -> Iterator[Row]:
    results = list(zip(systems, timings, strict=True))
    baseline, base = next((result for result in results if result[0].name == "teacher-beam"), (None, None))
    for system, timed in results:
        latency = fmean(timed.milliseconds)
        yield {
            "system": system.name,
            "engine": system.engine,
            "settings": system.settings,
            "bleu": scorer.bleu(timed.outputs),
            "chrf": scorer.chrf(timed.outputs),
            "latency_ms": latency,
            "sentences_per_s": sentences_per_second(system.translate, sources),
            "repeated_words": repeated_share(timed.outputs),
            "baseline": baseline and baseline.name,
            "speedup": fmean(base.milliseconds) / latency if base else None,
            "speedup_across_engines": baseline is not None and baseline.engine != system.engine,
            "p_value": scorer.p_value(base.outputs, timed.outputs) if base and timed is not base else None,
            "bleu_signature": scorer.signatures["bleu"],
            "chrf_signature": scorer.signatures["chrf"],
        }


@contextmanager
def _torch_threads(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(before)
