"""The numbers that the page's scripts draw."""

from base64 import b64encode
from typing import Any

import numpy as np

from netembed.fitting.result import Result
from netembed.inference.groups import Groups
from netembed.inference.links import edge_rows

from ..palette import ALERT, COLOURS, FAINT, INK, group_colour
from ..views import flat_view

LEVEL = 0.9
# The map offers this many pairs of dimensions, or fewer if they would pass this many points.
MAX_VIEWS, MAX_POINTS = 4, 200_000
MAX_EDGES = 50_000


def chart_data(result: Result, groups: Groups) -> dict[str, Any]:
    graph, checks = result.graph, result.diagnostics
    pair = np.argsort(checks.pair_r_hat)[len(checks.rows) // 2]
    return {
        "ids": list(map(str, result.nodes)),
        "degree": _packed(graph.degree, "<i4"),
        "group": _packed(groups.labels, "<i4"),
        "membership": _packed(groups.probabilities.max(axis=1), "<f4"),
        "secondMode": None if graph.second_mode is None else _packed(graph.second_mode, "u1"),
        "edges": _packed(edge_rows(graph), "<i4") if graph.n_edges <= MAX_EDGES else None,
        "views": [_view(result, axes) for axes in _axes(result)],
        "groupColours": [group_colour(group) for group in range(groups.k)],
        "colours": {"ink": INK, "faint": FAINT, "alert": ALERT, "series": COLOURS},
        "dim": result.dim,
        "information": result.information.tolist(),
        "threshold": result.config.min_information,
        "steps": result.history.step.tolist(),
        "paths": result.history.information.T.astype(float).round(3).tolist(),
        "trace": checks.log_odds[..., pair].round(3).tolist(),
    }


def _axes(result: Result) -> list[tuple[int, ...]]:
    if result.dim < 2:
        return [tuple(range(result.dim))]
    starts = [min(start, result.dim - 2) for start in range(0, result.dim, 2)]
    most = int(np.clip(MAX_POINTS // len(result.nodes), 1, MAX_VIEWS))
    return [(start, start + 1) for start in starts[:most]]


def _view(result: Result, axes: tuple[int, ...]) -> dict[str, Any]:
    view = flat_view(result, axes, LEVEL)
    return {
        "name": "Dimensions " + " and ".join(str(axis + 1) for axis in axes),
        "points": _packed(view.points, "<f4"),
        "semiAxes": None if view.semi_axes is None else _packed(view.semi_axes, "<f4"),
        "titles": view.titles,
        "ticks": view.y_ticks and list(view.y_ticks.items()),
    }


def _packed(values: np.ndarray, dtype: str) -> str:
    return b64encode(np.asarray(values, dtype).tobytes()).decode()
