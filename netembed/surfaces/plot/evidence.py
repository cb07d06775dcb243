"""The evidence for the number of dimensions."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from netembed.fitting.result import Result
from netembed.graph.options import check_choice
from netembed.inference.draws import check_result

from ..palette import ALERT, COLOURS, FAINT
from .style import legend, prepare

TITLES = {"information": "Information $I_j$", "importance": "Importance $G_j$"}
# The axes reach down to this share of the threshold, and a lower bar keeps a stub.
FLOOR, STUB = 1 / 30, 1.08


def dimensions(result: Result, measure: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Each candidate dimension's "information" I_j or "importance" G_j, beside its threshold.

    By default it is the measure that selected the dimension.
    """
    measure = _measure(result, measure)
    values, ax = getattr(result, measure), prepare(ax, "Candidate dimension", TITLES[measure])
    places = np.arange(1, len(values) + 1)
    heights = np.maximum(values, STUB * FLOOR * _threshold(result, measure))
    for part, colour, label in _parts(result.dim, len(values)):
        ax.bar(places[part], heights[part], color=colour, label=label)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set_xlim(0.3, len(values) + 0.7)
    return _with_threshold(ax, result, measure, values.max())


def paths(result: Result, measure: str | None = None, *, ax: Axes | None = None) -> Axes:
    """I_j or G_j over the steps of the fit. A line ends where its dimension was dropped."""
    measure = _measure(result, measure)
    values, ax = getattr(result.history, measure), prepare(ax, "Step", TITLES[measure])
    shown = np.where(values > 0, values, np.nan)
    for part, colour, label in _parts(result.dim, values.shape[1]):
        ax.plot(result.history.step, shown[:, part], color=colour, lw=1.2)[0].set_label(label)
    ax.axvspan(0, result.config.warmup or 0, color=FAINT, alpha=0.12, lw=0, label="warm-up")
    ax.set_xlim(0, result.history.step[-1])
    return _with_threshold(ax, result, measure, values.max())


def scree(source: Any, dim: int | None = None, *, ax: Axes | None = None) -> Axes:
    """A spectral embedding's `spectrum`, or any such values, with the first `dim` marked as kept.

    Magnitudes are drawn, and negative eigenvalues point down.
    """
    values = np.asarray(getattr(source, "spectrum", source))
    if values.ndim != 1 or values.dtype.kind not in "iuf":
        raise ValueError(
            "There is no spectrum to draw: pass a list of values, or the result of a spectral "
            "method such as embed(graph, 'adjacency'). For a fit, use plot.dimensions."
        )
    dim = getattr(source, "dim", len(values)) if dim is None else dim
    ax, places = prepare(ax, "Component", "Magnitude"), np.arange(1, len(values) + 1)
    ax.plot(places, np.abs(values), color=FAINT, lw=1, zorder=1)
    for part, colour, label in _parts(dim, len(values)):
        for sign, marker, suffix in ((values >= 0, "o", ""), (values < 0, "v", ", negative")):
            if (rows := places[part][sign[part]]).size:
                ax.scatter(
                    rows, abs(values[rows - 1]), 28, colour, marker=marker, label=label + suffix
                )
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    legend(ax)
    return ax


def _measure(result: Result, measure: str | None) -> str:
    check_result(result, "This plot")
    check_choice("measure", measure, TITLES)
    return measure or result.config.selection


def _parts(dim: int, total: int) -> list[tuple[slice, str, str]]:
    parts = [(slice(0, dim), COLOURS[0], "kept"), (slice(dim, total), FAINT, "dropped")]
    return [part for part in parts if part[0].start < part[0].stop]


def _threshold(result: Result, measure: str) -> float:
    return result.importance_threshold if measure == "importance" else result.config.min_information


def _with_threshold(ax: Axes, result: Result, measure: str, top: float) -> Axes:
    threshold = _threshold(result, measure)
    # The measure that did not select has only a rough equivalent, which dropped ones may pass.
    name = "threshold" if measure == result.config.selection else "threshold ≈"
    ax.axhline(threshold, color=ALERT, ls="--", lw=1.2, label=f"{name} {threshold:.3g}")
    if threshold > 0:
        ax.set(yscale="log", ylim=(threshold * FLOOR, 1.5 * max(top, threshold)))
        ax.yaxis.set_major_formatter("{x:g}")
        ax.yaxis.set_minor_formatter("")
    legend(ax, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4, columnspacing=1.2)
    return ax
