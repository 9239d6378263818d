"""`evaluate`: one row for each system."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean

import torch

from latentmt.decoding.previewing import add_previews
from latentmt.errors import LatentMTError
from latentmt.evaluation.curves import inference_curves
from latentmt.evaluation.hypotheses import hypothesis_names, read_hypotheses, save_translations
from latentmt.evaluation.pairs import read_test_set, scored_pairs
from latentmt.evaluation.report import report_page
from latentmt.evaluation.scoring import Scorer, repeated_share
from latentmt.evaluation.systems import System, Systems
from latentmt.evaluation.table import FILE, Row
from latentmt.evaluation.timing import Timed, one_at_a_time, sentences_per_second
from latentmt.evaluation.trust import Trust
from latentmt.files import check_writable, resolved, text_output
from latentmt.model.folder import ModelFolder, is_firefox, is_foreign
from latentmt.model.importers.cache import imported
from latentmt.model.importers.faults import BeyondKernels
from latentmt.translator.opening import check_languages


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
    hypotheses: list[Path],
    save: Path | None,
    languages: tuple[str | None, str | None],
    fallback: str | None,
) -> list[Row]:
    model, original = _opened(location, languages)
    if report:
        model.description.require_student()
    sources, references = read_test_set(test, model, limit, encoding)
    scored = scored_pairs(test, model, encoding) if hypotheses else []
    given = [read_hypotheses(path, scored, len(sources), encoding) for path in hypotheses]
    scorer = Scorer(references, model.description.target_language, paper_bleu)
    if report:
        check_writable(Path(report))
    if save:
        resolved(save).mkdir(parents=True, exist_ok=True)
    held = Systems(model, threads, device, original, fallback)
    with _torch_threads(threads):
        systems = list(map(held.build, names)) if names else held.build_all()
        timings = one_at_a_time([system.translate for system in systems], sources)
        entries = [_measured(*pair, sources, scorer) for pair in zip(systems, timings, strict=True)]
        entries += [_given(name) for name in hypothesis_names(hypotheses)]
        timings += [Timed(outputs) for outputs in given]
        shared = {"sentences": len(sources), "threads": threads, "device": device}
        rows: list[Row] = [row | shared for row in _compared(entries, timings, scorer)]
        if save:
            language, outputs = model.description.target_language, [timed.outputs for timed in timings]
            save_translations(save, language, rows, outputs, hypotheses)
        if report:
            curves = inference_curves(held, sources, scorer)
            trust = _trust(held.build("default"), sources, scorer)
            assert trust is not None
            curves.chrf_of_the_rest = trust.chrf_of_the_rest()
            curves.bleu_by_share_sent = {
                row["system"]: trust.bleu_with(timed.outputs, scorer)
                for row, timed in zip(rows, timings, strict=True)
                if row["system"] in ("teacher-beam", "pretrained", "fallback") or row["engine"] == FILE
            }
            page = report_page(rows, timings, sources, references, curves)
            with text_output(Path(report)) as output:
                output.write(page)
    return rows


def _opened(
    location: str | Path | None, languages: tuple[str | None, str | None]
) -> tuple[ModelFolder, str | None]:
    """The model's folder and, if CTranslate2 can convert what it is imported from, that."""
    if location is None or not is_foreign(location):
        model = ModelFolder(location)
        check_languages(location or "The packaged model", model.description.languages, languages)
        return model, None
    try:
        model = ModelFolder(imported(str(location), *languages, add_previews))
    except BeyondKernels as cause:
        raise LatentMTError(
            f"{location} cannot be imported: {cause}. Translate with it, and score that with --hypotheses."
        ) from None
    return model, None if is_firefox(location) else str(location)


def _trust(system: System, sources: list[str], scorer: Scorer) -> Trust | None:
    if system.judging is None:
        return None
    results = system.judging.translate_judged(sources)
    outputs = [result.translation for result in results]
    return Trust([result.confidence for result in results], outputs, scorer.sentence_chrfs(outputs))


def _measured(system: System, timed: Timed, sources: list[str], scorer: Scorer) -> Row:
    trust = _trust(system, sources, scorer)
    return {
        "system": system.name,
        "engine": system.engine,
        "settings": system.settings,
        "latency_ms": fmean(timed.milliseconds),
        "sentences_per_s": sentences_per_second(system.translate, sources),
        "confidence_correlation": trust and trust.correlation,
        "worst_fifth_found": trust and trust.worst_fifth_found,
    }


def _given(name: str) -> Row:
    unknown = dict.fromkeys(["latency_ms", "sentences_per_s", "confidence_correlation", "worst_fifth_found"])
    return {"system": name, "engine": FILE, "settings": {}} | unknown


def _compared(entries: list[Row], timings: list[Timed], scorer: Scorer) -> Iterator[Row]:
    """Against the teacher's beam search. Without it, files are tested against the first system."""
    beams = [at for at, entry in enumerate(entries) if entry["system"] == "teacher-beam"]
    if not beams and any(entry["system"] == "pretrained@native" for entry in entries):
        beams = [0]  # an imported model, on CTranslate2 and then on our kernels
    first = beams[0] if beams else 0 if entries[-1]["engine"] == FILE else None
    for at, (entry, timed) in enumerate(zip(entries, timings, strict=True)):
        row = entry | {
            "bleu": scorer.bleu(timed.outputs),
            "chrf": scorer.chrf(timed.outputs),
            "repeated_words": repeated_share(timed.outputs),
            "baseline": None,
            "speedup": None,
            "speedup_across_engines": False,
            "p_value": None,
            "bleu_signature": scorer.signatures["bleu"],
            "chrf_signature": scorer.signatures["chrf"],
        }
        if first is not None:
            row["baseline"] = (baseline := entries[first])["system"]
            if entry["latency_ms"]:
                row["speedup"] = baseline["latency_ms"] / entry["latency_ms"]
                row["speedup_across_engines"] = baseline["engine"] != entry["engine"]
            if at != first:
                row["p_value"] = scorer.p_value(timings[first].outputs, timed.outputs)
        yield row


@contextmanager
def _torch_threads(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(before)
