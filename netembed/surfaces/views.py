"""A flat view of an embedding of any dimension, for the plots, the report and Gephi."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from netembed.fitting.result import Result
from netembed.inference.draws import count_draws
from netembed.inference.positions import credible_regions
from netembed.toolbox.embedding import Embedding

# The fewest draws that give a region in two dimensions.
MIN_DRAWS = 4


class View(NamedTuple):
    points: np.ndarray  # (n, 2)
    semi_axes: np.ndarray | None  # (n, 2, 2), with the regions' two half axes as columns
    titles: tuple[str, str]
    y_ticks: dict[str, float] | None  # where the y axis shows a count and not a dimension


def flat_view(
    source: Result | Embedding, axes: Sequence[int] | None = None, level: float | None = None
) -> View:
    """Two of the dimensions, by default the first. The degree stands in for one that is missing."""
    dim = source.embedding.shape[1]
    axes = list(range(min(dim, 2)) if axes is None else axes)
    if len(axes) > 2 or len(set(axes) & set(range(dim))) < len(axes):
        raise ValueError(
            f"axes={tuple(axes)} cannot be shown: give one or two distinct numbers below the "
            f"dimension, {dim}."
        )
    n, shown = len(source.nodes), len(axes)
    points, semi_axes = np.zeros((n, 2)), None
    points[:, :shown] = source.embedding[:, axes]
    if level is not None and axes and isinstance(source, Result) and _has_regions(source):
        semi_axes = np.zeros((n, 2, 2))
        semi_axes[:, :shown, :shown] = credible_regions(source, level, axes=axes).semi_axes
    titles = [f"Dimension {axis + 1}" for axis in axes]
    if shown == 2:
        return View(points, semi_axes, (titles[0], titles[1]), None)
    if not isinstance(source, Result):
        points[:, 1] = np.arange(n)
        return View(points, None, ("".join(titles), "Row"), {"0": 0, f"{n - 1:,}": n - 1})

    degree = source.graph.degree
    # Nodes of one degree are set slightly apart, or their intervals would hide each other.
    points[:, 1] = np.log1p(degree + shown * np.random.default_rng(0).uniform(-0.25, 0.25, n))
    if not shown:
        points[np.argsort(-degree, kind="stable"), 0] = np.arange(1, n + 1)
        titles = ["Rank by number of neighbours"]
    counts = [0, *(step * 10**power for power in range(9) for step in (1, 2, 5))]
    ticks = {f"{count:,}": float(np.log1p(count)) for count in counts if count <= 2 * degree.max()}
    return View(points, semi_axes, (titles[0], "Neighbours"), ticks)


def _has_regions(result: Result) -> bool:
    return count_draws(result) >= MIN_DRAWS
