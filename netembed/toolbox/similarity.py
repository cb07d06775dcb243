"""Graphs that join the similar points of a table."""

__lazy_modules__ = ["sklearn.neighbors"]

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike
from sklearn.neighbors import NearestNeighbors

from netembed.graph.core import Graph
from netembed.graph.merging import pattern
from netembed.toolbox.checks import MAX_GB, check_counts, check_dense, check_positive
from netembed.toolbox.points import as_points, point_ids

_WIDTH_NEIGHBOUR = 10


def knn_graph(
    points: ArrayLike, neighbours: int = 10, *, mutual: bool = False, metric: str = "euclidean"
) -> Graph:
    """Join two points if either is among the other's nearest, or both are if `mutual`.

    The ids are a DataFrame's index, or else 0 to n − 1. `metric` is any of scikit-learn's.
    """
    _, nearest = _nearest(as_points(points), neighbours, metric)
    n, k = nearest.shape
    arcs = pattern(np.repeat(np.arange(n), k), nearest.ravel(), n, directed=True)
    links = arcs.minimum(arcs.T) if mutual else arcs.maximum(arcs.T)
    note = f"Joined each point to its {k} nearest" + (", where mutual." if mutual else ".")
    return Graph(point_ids(points), links.sorted_indices(), notes=(note,))


def gaussian_graph(
    points: ArrayLike,
    width: float | None = None,
    *,
    neighbours: int | None = 30,
    metric: str = "euclidean",
    max_gb: float = MAX_GB,
) -> Graph:
    """Join points by the weight exp(−distance² / (2 width²)).

    Args:
        points: One point to a row. The ids are a DataFrame's index, or else 0 to n − 1.
        width: By default the median distance to a point's tenth nearest neighbour.
        neighbours: Keep a pair if either is among this many nearest of the other. None keeps all
            pairs, in memory that grows with n².
        metric: Any of scikit-learn's.
        max_gb: The limit on that memory.
    """
    table = as_points(points)
    n = len(table)
    if neighbours is None:
        check_dense("A kernel on all pairs", n, 80, max_gb)
    distances, nearest = _nearest(table, n if neighbours is None else neighbours, metric)
    if width is None:
        reach = distances[:, :_WIDTH_NEIGHBOUR][:, -1]
        width = float(np.median(reach[reach > 0])) if reach.any() else 1.0
    check_positive(width=width)
    starts = np.arange(n + 1) * nearest.shape[1]
    weights = np.exp(-0.5 * (distances.ravel() / width) ** 2)
    arcs = sp.csr_array((weights, nearest.ravel(), starts), shape=(n, n))
    links = arcs.maximum(arcs.T)  # this also drops the weights that underflow to zero
    note = f"Weighted each point's {nearest.shape[1]} nearest by a kernel of width {width:.3g}."
    return Graph(point_ids(points), links.sorted_indices(), weighted=True, notes=(note,))


def _nearest(table: np.ndarray, neighbours: int, metric: str) -> tuple[np.ndarray, np.ndarray]:
    check_counts(neighbours=neighbours)
    if len(table) < 2:
        raise ValueError("One point makes no graph: give at least 2.")
    search = NearestNeighbors(n_neighbors=min(neighbours, len(table) - 1), metric=metric)
    return search.fit(table).kneighbors()
