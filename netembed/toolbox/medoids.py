"""k-medoids by eager swaps, after Schubert and Rousseeuw's FasterPAM."""

import numpy as np
from scipy.spatial.distance import cdist

_BLOCK = 32  # candidates scored together


def k_medoids(
    points: np.ndarray,
    k: int,
    *,
    seed: int = 0,
    metric: str = "euclidean",
    starts: int = 3,
    max_candidates: int = 2000,
) -> tuple[np.ndarray, np.ndarray, float]:
    """Return the medoids' rows, each point's group and the total distance to the medoids.

    Up to `max_candidates` points, no single swap can improve the result. Beyond that the medoids
    come from a random sample of that size, scored on all points, so time stays linear in n.
    """
    rng = np.random.default_rng(seed)
    runs = []
    for _ in range(starts):
        candidates = rng.permutation(len(points))[: max(max_candidates, k)]
        runs.append(_swap_until_stable(points, candidates[:k].copy(), candidates, metric))
    return min(runs, key=lambda run: run[2])


def _swap_until_stable(
    points: np.ndarray, medoids: np.ndarray, candidates: np.ndarray, metric: str
) -> tuple[np.ndarray, np.ndarray, float]:
    k = len(medoids)
    # A last column at infinity is the second nearest medoid when k = 1.
    to_medoids = np.c_[cdist(points, points[medoids], metric), np.full(len(points), np.inf)]
    if np.isnan(to_medoids).any():
        raise ValueError(f"The {metric} distance is undefined for some rows: use another metric.")
    blocks = np.array_split(candidates, -(-len(candidates) // _BLOCK))
    turn = unchanged = 0
    while unchanged < len(blocks):
        if not unchanged:
            labels = to_medoids.argmin(axis=1)
            nearest, second = np.partition(to_medoids, 1, axis=1)[:, :2].T
            members = labels[:, None] == np.arange(k)
        block = blocks[turn % len(blocks)]
        to_block = cdist(points[block], points, metric)
        # Adding a candidate helps everyone near it; removing a medoid hurts only its members.
        added = np.minimum(to_block, nearest)
        cost = added.sum(axis=1, keepdims=True) + (np.minimum(to_block, second) - added) @ members
        best, removed = np.unravel_index(cost.argmin(), cost.shape)
        turn, unchanged = turn + 1, unchanged + 1
        if cost[best, removed] < nearest.sum() * (1 - 1e-12):
            medoids[removed], to_medoids[:, removed], unchanged = block[best], to_block[best], 0
    return medoids, labels, float(nearest.sum())
