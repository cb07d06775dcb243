"""Choosing the number of groups."""

__lazy_modules__ = ["sklearn.metrics"]

import numpy as np
from sklearn.metrics import silhouette_score

from netembed.graph.core import Graph
from netembed.toolbox.clustering import cluster_points
from netembed.toolbox.dimension import bethe_hessian_count
from netembed.toolbox.graph_matrices import either_way
from netembed.toolbox.points import unit_rows
from netembed.toolbox.spectral import laplacian

from .blocks import BlockModel

MOST_IN_GRAPH, MOST_IN_POINTS, SAMPLE = 32, 20, 2000
# The counts around the Bethe Hessian's that are weighed, if it and edges times it are this few.
FEWER, MORE, MOST_WEIGHED, WEIGHED_CELLS = 1, 3, 12, 500_000
# The log odds that each group beyond the count must add.
LEAST_GAIN = 2.0
# The search among points ends when this many further values of k are no better.
PATIENCE = 5
# Groups must have this multiple of the best silhouette of a few normal clouds cut the same way.
MARGIN, CLOUDS = 1.1, 3


def count_in_graph(
    graph: Graph, seed: int, least: int = 1, divided: bool = False
) -> tuple[int, str]:
    """The number of groups that stand out from chance in the pattern of links, and a note.

    A lower bound, such as `count_in_span`, may spare the search for eigenvalues. If the graph is
    known to be `divided`, the evidence cannot overrule the eigenvalues in favour of one group.
    """
    skeleton, k = _skeleton(graph), MOST_IN_GRAPH
    if least < k:
        k = max(bethe_hessian_count(skeleton, max_count=k, seed=seed), 1)
    if k > MOST_WEIGHED or k * skeleton.n_edges > WEIGHED_CELLS:
        return k, _note(k, "the Bethe Hessian's count", MOST_IN_GRAPH)
    # In a small graph, chance moves an eigenvalue or two across the count's threshold.
    most = min(k + MORE, max(int((~skeleton.isolated).sum()) // 2, 1))
    vectors = laplacian(skeleton, most, seed, form="regularised", scaled=False).embedding
    model = BlockModel(skeleton)

    def evidence(k: int) -> float:
        rows = unit_rows(vectors[:, :k]).round(9)
        if len(np.unique(rows, axis=0)) < k:
            return -np.inf
        return model.evidence(cluster_points(rows, k, seed=seed, n_init=3).labels, k)

    # Past the best k the sweeps may not settle and their evidence is noise, so stop at a fall.
    count, k = k, min(max(k - FEWER, min(k, 2) if divided else 1), most)
    best = evidence(k)
    while k < most and (value := evidence(k + 1)) > best + LEAST_GAIN * (k >= count):
        k, best = k + 1, value
    return k, _note(k, "a block model's evidence, near the Bethe Hessian's count", MOST_IN_GRAPH)


def count_in_span(graph: Graph, vectors: np.ndarray) -> int:
    """The Bethe Hessian's negative directions near the span of (n, m) smooth vectors.

    No subspace has more of them than the whole space, so this bounds its count from below.
    """
    links = _skeleton(graph).adjacency.astype(np.float32)
    degree = links.sum(axis=1)[:, None]
    branching = float(np.average(degree, weights=degree + 1e-9)) - 1
    if branching <= 1:
        return 0
    # A negative direction is large at hubs, which a smooth vector is not.
    diagonal, vectors = degree + (branching - 1), np.column_stack([np.ones_like(degree), vectors])
    for _ in range(2):
        vectors = links @ vectors / diagonal
    values = np.linalg.eigvalsh(
        vectors.T @ (diagonal * vectors - branching**0.5 * (links @ vectors))
    )
    return int(np.sum(values < -1e-5 * np.abs(values).max()))


def count_in_points(
    points: np.ndarray, draw: np.ndarray, method: str, seed: int
) -> tuple[int, str]:
    """The k with the best BIC for a mixture, or else the best silhouette, and a note.

    Silhouettes are compared on a `draw` around the points, so that no groups win that are finer
    than the points' own uncertainty.
    """
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(points))[:SAMPLE]
    points, draw = points[rows].astype(float), draw[rows]
    distinct = len(np.unique(points, axis=0)) if points.shape[1] else 1
    most = min(MOST_IN_POINTS, distinct, len(points) - 1)
    if most < 2:
        return 1, "Chose k=1, as there are too few distinct points to divide."

    def merit(points: np.ndarray, judged: np.ndarray, k: int) -> float:
        if method == "gmm":
            return -cluster_points(points, k, method, seed=seed, n_init=1).cost
        return silhouette_score(judged, cluster_points(points, k, seed=seed, n_init=3).labels)

    merits: dict[int, float] = {}
    for k in range(1 if method == "gmm" else 2, most + 1):
        merits[k] = merit(points, draw, k)
        best = max(merits, key=merits.__getitem__)
        if k - best >= PATIENCE:
            break
    if method == "gmm":
        return best, _note(best, "BIC", MOST_IN_POINTS)
    spreads = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    clouds = spreads * rng.normal(size=(CLOUDS, len(points), len(spreads)))
    silhouette = merit(points, points, best)
    if silhouette <= MARGIN * max(merit(cloud, cloud, best) for cloud in clouds):
        return 1, "Chose k=1, as the points divide no better than a normal cloud."
    return best, _note(best, f"the silhouette, {silhouette:.2f}", MOST_IN_POINTS)


def _skeleton(graph: Graph) -> Graph:
    return Graph(graph.nodes, either_way(graph.adjacency), second_mode=graph.second_mode)


def _note(k: int, rule: str, most: int) -> str:
    capped = " That is the most it tries, so there may be more: pass k." if k == most else ""
    return f"Chose k={k} by {rule}.{capped}"
