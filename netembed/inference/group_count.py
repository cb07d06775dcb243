"""Choosing the number of groups."""

import numpy as np
import scipy.sparse as sp

from netembed.graph.core import Graph
from netembed.toolbox.clustering import cluster_points
from netembed.toolbox.dimension import bethe_hessian_count
from netembed.toolbox.points import unit_rows
from netembed.toolbox.spectral import laplacian

from .blocks import BlockModel

MOST_IN_GRAPH, MOST_IN_POINTS, SAMPLE = 32, 20, 2000
# The counts around the Bethe Hessian's that are weighed, if edges times groups are this few.
FEWER, MORE, WEIGHED_CELLS = 1, 3, 500_000
# The search among points ends when this many further values of k are no better.
PATIENCE = 5
# Groups must have this multiple of the best silhouette of a few normal clouds cut the same way.
MARGIN, CLOUDS = 1.1, 3


def count_in_graph(graph: Graph, seed: int) -> tuple[int, str]:
    """The number of groups that stand out from chance in the pattern of links, and a note."""
    links = sp.csr_array((graph.adjacency + graph.adjacency.T) > 0).astype(float).sorted_indices()
    skeleton = Graph(graph.nodes, links, second_mode=graph.second_mode)
    k = max(bethe_hessian_count(skeleton, max_count=MOST_IN_GRAPH, seed=seed), 1)
    if k == MOST_IN_GRAPH or k * skeleton.n_edges > WEIGHED_CELLS:
        return k, _note(k, "the Bethe Hessian's count", MOST_IN_GRAPH)
    # In a small graph, chance moves an eigenvalue or two across the count's threshold.
    most = min(k + MORE, MOST_IN_GRAPH, max(int((~skeleton.isolated).sum()) // 2, 1))
    vectors = laplacian(skeleton, most, seed, form="regularised", scaled=False).embedding
    model = BlockModel(skeleton)

    def evidence(k: int) -> float:
        rows = unit_rows(vectors[:, :k]).round(9)
        if len(np.unique(rows, axis=0)) < k:
            return -np.inf
        return model.evidence(cluster_points(rows, k, seed=seed, n_init=3).labels, k)

    k = max(range(min(max(k - FEWER, 1), most), most + 1), key=evidence)
    return k, _note(k, "a block model's evidence, near the Bethe Hessian's count", MOST_IN_GRAPH)


def count_in_points(points: np.ndarray, method: str, seed: int) -> tuple[int, str]:
    """The k with the best BIC for a mixture, or else the best silhouette, and a note."""
    from sklearn.metrics import silhouette_score

    rng = np.random.default_rng(seed)
    points = points[rng.permutation(len(points))[:SAMPLE]].astype(float)
    distinct = len(np.unique(points, axis=0)) if points.shape[1] else 1
    most = min(MOST_IN_POINTS, distinct, len(points) - 1)
    if most < 2:
        return 1, "Chose k=1, as there are too few distinct points to divide."

    def merit(points: np.ndarray, k: int) -> float:
        if method == "gmm":
            return -cluster_points(points, k, method, seed=seed, n_init=1).cost
        return silhouette_score(points, cluster_points(points, k, seed=seed, n_init=3).labels)

    merits: dict[int, float] = {}
    for k in range(1 if method == "gmm" else 2, most + 1):
        merits[k] = merit(points, k)
        best = max(merits, key=merits.__getitem__)
        if k - best >= PATIENCE:
            break
    if method == "gmm":
        return best, _note(best, "BIC", MOST_IN_POINTS)
    spreads = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    clouds = spreads * rng.normal(size=(CLOUDS, len(points), len(spreads)))
    if merits[best] <= MARGIN * max(merit(cloud, best) for cloud in clouds):
        return 1, "Chose k=1, as the points divide no better than a normal cloud."
    return best, _note(best, f"the silhouette, {merits[best]:.2f}", MOST_IN_POINTS)


def _note(k: int, rule: str, most: int) -> str:
    capped = " That is the most it tries, so there may be more: pass k." if k == most else ""
    return f"Chose k={k} by {rule}.{capped}"
