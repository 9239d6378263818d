"""An evaluation as one HTML page that needs nothing beside it."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable, Iterator
from html import escape
from io import BytesIO
from statistics import median

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, MaxNLocator, NullFormatter

from latentmt.evaluation.curves import Curve, Curves
from latentmt.evaluation.table import HEADINGS, Row, cells, labels, notes
from latentmt.evaluation.timing import Timed

_SAMPLES = 12
_LENGTH_BIN = 4
_MARKERS = "osD^vP"
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; max-width: 76rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; display: block; overflow-x: auto }
th, td { padding: .3rem .7rem; border-bottom: 1px solid #d8dde5; text-align: left; vertical-align: top }
.scores :is(th, td):nth-child(n + 4) { text-align: right; font-variant-numeric: tabular-nums }
.samples td { min-width: 13rem }
.plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(30rem, 100%), 1fr)); gap: 1rem }
img { width: 100% }
"""


def report_page(
    rows: list[Row], timings: list[Timed], sources: list[str], references: list[str], curves: Curves
) -> str:
    names = labels(rows)
    columns = sources, references, *(timed.outputs for timed in timings)
    samples = list(zip(*columns, strict=True))[:: -(-len(sources) // _SAMPLES)]
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>latentmt evaluation</title><style>{_STYLE}</style>
<h1>Evaluation</h1>
{_table("scores", HEADINGS, map(cells, rows))}
<p>{"<br>".join(map(escape, notes(rows)))}</p>
<div class="plots">{"".join(map(_image, _plots(rows, timings, sources, curves)))}</div>
<h2>Sample translations</h2>
{_table("samples", ["Source", "Reference", *names], samples)}
</html>
"""


def _table(kind: str, headings: list[str], rows: Iterable[Iterable[str]]) -> str:
    def row(tag: str, texts: Iterable[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts) + "</tr>\n"

    return f'<table class="{kind}">{row("th", headings)}{"".join(row("td", texts) for texts in rows)}</table>'


def _plots(rows: list[Row], timings: list[Timed], sources: list[str], curves: Curves) -> Iterator[Axes]:
    timed = [one for one in zip(labels(rows), rows, timings, strict=True) if one[2].milliseconds]
    axes = _axes("Quality against latency", "ms for one sentence", "BLEU")
    for number, (label, row, _) in enumerate(timed):
        axes.plot(row["latency_ms"], row["bleu"], _MARKERS[number % len(_MARKERS)], markersize=8, label=label)
    yield _logarithmic(axes, "x")
    yield _lines(curves.bleu_by_steps, "BLEU against refinement steps", "steps", "BLEU")
    if curves.bound_by_steps:
        yield _lines(
            curves.bound_by_steps, "The bound against refinement steps", "steps", "nats for a sentence"
        )
    axes = _lines({"search, rescored": curves.bleu_by_samples}, "Quality against samples", "samples", "BLEU")
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    yield axes
    sent = "the least sure lines sent on, %"
    yield _lines({"default": curves.chrf_of_the_rest}, "Quality of the lines that stay", sent, "mean chrF")
    if curves.bleu_by_share_sent:
        yield _lines(curves.bleu_by_share_sent, "Quality with a fallback", sent, "BLEU")
    by_length = {label: _by_length(sources, own) for label, _, own in timed}
    yield _logarithmic(_lines(by_length, "Latency against sentence length", "source words", "median ms"), "y")


def _by_length(sources: list[str], timed: Timed) -> Curve:
    bins = defaultdict(list)
    for source, milliseconds in zip(sources, timed.milliseconds, strict=True):
        bins[max(1, round(len(source.split()) / _LENGTH_BIN)) * _LENGTH_BIN].append(milliseconds)
    return {length: median(bins[length]) for length in sorted(bins)}


def _axes(title: str, across: str, up: str) -> Axes:
    axes = Figure((6.8, 3.8), layout="constrained").add_subplot(title=title, xlabel=across, ylabel=up)
    axes.grid(alpha=0.3)
    return axes


def _lines(curves: dict[str, Curve], title: str, across: str, up: str) -> Axes:
    axes = _axes(title, across, up)
    for number, (label, curve) in enumerate(curves.items()):
        text = label.replace("$", r"\$")  # a file's name is no formula
        axes.plot(list(curve), list(curve.values()), marker=_MARKERS[number % len(_MARKERS)], label=text)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return axes


def _logarithmic(axes: Axes, side: str) -> Axes:
    axes.set(**{f"{side}scale": "log"})
    axis = getattr(axes, f"{side}axis")
    axis.set(
        major_locator=LogLocator(subs=(1, 2, 5)),
        major_formatter=FormatStrFormatter("%g"),
        minor_formatter=NullFormatter(),
    )
    return axes


def _image(axes: Axes) -> str:
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize="small")
    picture, figure = BytesIO(), axes.get_figure(root=True)
    assert figure is not None
    figure.savefig(picture, format="svg")
    encoded = b64encode(picture.getvalue()).decode()
    return f'<img alt="{axes.get_title()}" src="data:image/svg+xml;base64,{encoded}">'
