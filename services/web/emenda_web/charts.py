"""Draws an analysis's plots as SVG."""

import io
import json
import threading
import warnings
from collections.abc import Mapping
from functools import lru_cache
from itertools import cycle
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colours, which people with any colour vision tell apart. Markers do so in print.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
_MARKERS = "os^Dv"
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "emenda",
    "text.parse_math": False,
    "font.sans-serif": ["Helvetica", "Arial", "Liberation Sans", "DejaVu Sans"],
    "font.size": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "legend.frameon": False,
}
_lock = threading.Lock()  # matplotlib's style is global


def to_svg(plot: Mapping[str, Any], inches: tuple[float, float] = (6.2, 3.3)) -> str:
    return _drawn(json.dumps(plot), inches)


@lru_cache(128)
def _drawn(described: str, inches: tuple[float, float]) -> str:
    from matplotlib import rc_context  # slow to import
    from matplotlib.figure import Figure

    plot, out = json.loads(described), io.StringIO()
    with _lock, rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the reader's fonts draw the text, not ours
        figure = Figure(figsize=inches, layout="constrained")
        axes = figure.subplots()
        marks = (_lines if plot["kind"] == "lines" else _bars)(axes, plot)
        axes.set(xlabel=plot["x"], ylabel=plot["y"])
        axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.4g}")
        axes.grid(axis="y", color="#dddddd", linewidth=0.6)
        if len(marks) > 1:
            names = [_printable(each["name"])[:30] for each in plot["series"]]
            across = 56 // (max(map(len, names)) + 5) or 1
            figure.legend(marks, names, loc="outside upper center", ncols=across)
        figure.savefig(
            out, format="svg", transparent=True, metadata={"Date": None, "Creator": None}
        )
    return out.getvalue()


def _lines(axes: "Axes", plot: Mapping[str, Any]) -> list[Any]:
    marks = []
    for series, colour, marker in zip(plot["series"], cycle(_COLOURS), cycle(_MARKERS)):
        marks += axes.plot(series["x"], series["y"], color=colour, marker=marker, markersize=4)
        marks[-1].set_gid(f"series-{len(marks)}")
        if series["intervals"]:
            low, high = zip(*series["intervals"], strict=True)
            axes.fill_between(series["x"], low, high, color=colour, alpha=0.15, linewidth=0)
    axes.set_xlim(left=0)
    axes.set_ylim(0 if plot["zero"] else None, min(axes.get_ylim()[1], 1.02))
    axes.xaxis.set_major_formatter(lambda words, _: f"{words:,.0f}")
    axes.locator_params("x", integer=True, nbins=6)
    return marks


def _bars(axes: "Axes", plot: Mapping[str, Any]) -> list[Any]:
    places, width = range(len(plot["labels"])), 0.8 / len(plot["series"])
    labels = [_printable(each)[:16] for each in plot["labels"]]
    axes.set_xticks(places, labels, rotation=30, ha="right", rotation_mode="anchor")
    return [
        axes.bar(
            [x - 0.4 + at * width for x in places], each["y"], width, align="edge", color=colour
        )
        for at, (each, colour) in enumerate(zip(plot["series"], cycle(_COLOURS)))
    ]


def _printable(text: str) -> str:
    """XML has no way to write a control character."""
    return "".join(filter(str.isprintable, text))
