"""How far a fit can be trusted: its traces, its reliability and its rivals."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from netembed.fitting.diagnostics import as_log_odds
from netembed.fitting.predict import probability_draws
from netembed.fitting.result import Result
from netembed.graph.messages import some
from netembed.inference.draws import check_result

from ..palette import COLOURS, FAINT, group_colour
from .style import legend, literal, prepare

METRICS = {"auc": "Held-out link AUC", "f1": "Micro-F1", "ari": "ARI", "seconds": "Seconds"}


def traces(result: Result, pair: Any = None, *, ax: Axes | None = None) -> Axes:
    """Each chain's log odds of an edge for a pair of ids, by default the one that mixes worst."""
    check_result(result, "plot.traces")
    if pair is None:
        rows = result.diagnostics.rows[[np.argmax(result.diagnostics.pair_r_hat)]]
    else:
        rows = result.graph.pair_rows([pair])
    first, second = (literal(result.nodes[row]) for row in rows[0])
    ax = prepare(ax, "Draw", f"Log odds, {first} {'→' if result.graph.directed else '–'} {second}")
    for chain, values in enumerate(as_log_odds(probability_draws(result, rows))[..., 0]):
        draws = np.arange(1, len(values) + 1)
        ax.plot(draws, values, color=group_colour(chain), lw=1, label=f"chain {chain + 1}")
    legend(ax, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4)
    return ax


def reliability(table: pd.DataFrame, *, label: str | None = None, ax: Axes | None = None) -> Axes:
    """Observed against predicted, from `evaluation.reliability` or `evaluation.calibration`.

    A dot's area grows with its bin's count. The axes are logarithmic if most bins lie under 0.1,
    and a bin in which nothing was observed is then marked on the lower edge.
    """
    _check_columns(table, ["predicted", "observed", "count"], "evaluation.reliability")
    predicted, observed, counts = table[["predicted", "observed", "count"]].to_numpy(float).T
    ax = prepare(ax, "Predicted probability", "Observed frequency", (4.6, 4.2))
    low, high = -0.03, 1.03
    if ax.get_xscale() == "log" or not ax.lines and np.median(predicted) < 0.1:
        values = np.r_[predicted, observed, 1]
        low, high = values[values > 0].min() / 2, 1.3
        low = min(low, ax.get_xlim()[0]) if ax.get_xscale() == "log" else low
        ax.set(xscale="log", yscale="log")
    colour, seen = group_colour(len(ax.lines) // 2), observed > low
    ax.plot([low, high], [low, high], color=FAINT, ls="--", lw=1, zorder=0)
    ax.plot(predicted[seen], observed[seen], color=colour, lw=1, label=label and literal(label))
    sizes = 12 + 90 * counts[seen] / max(counts.max(), 1)
    ax.scatter(predicted[seen], observed[seen], sizes, colour, edgecolors="white", zorder=3)
    ax.scatter(predicted[~seen], np.full((~seen).sum(), low), 24, colour, marker="v", clip_on=False)
    ax.set(xlim=(low, high), ylim=(low, high), aspect="equal")
    if label:
        legend(ax)
    return ax


def comparison(table: pd.DataFrame, metric: str = "auc", *, ax: Axes | None = None) -> Axes:
    """One column of the table from `compare`: "auc", "f1", "ari" or "seconds", best at the top."""
    _check_columns(table, [metric], "compare")
    values = table[metric].astype(float)
    if values.isna().all():
        raise ValueError(f"No method has a value for {metric!r}: f1 and ari need labels.")
    values = values.sort_values(ascending=metric == "seconds")
    ax = prepare(ax, METRICS.get(metric, literal(metric)), "", (6, 0.9 + 0.36 * len(values)))
    colours = [COLOURS[0] if name == "netembed" else FAINT for name in values.index]
    bars = ax.barh(np.arange(len(values)), values.fillna(0), 0.65, color=colours)
    texts = ["no result" if np.isnan(value) else f"{value:#.3g}".rstrip(".") for value in values]
    ax.bar_label(bars, texts, padding=4, fontsize="small")
    ax.set_yticks(np.arange(len(values)), list(map(literal, values.index)))
    ax.set_ylim(len(values) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.margins(x=0.14)
    return ax


def _check_columns(table: Any, needed: list[str], origin: str) -> None:
    if not set(needed) <= set(getattr(table, "columns", ())):
        raise ValueError(f"This plot needs a table with {some(needed)}: pass one from {origin}.")
