"""Classical rules for the number of spectral dimensions."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike

from netembed.graph.adapters import as_graph
from netembed.toolbox.checks import check_counts, check_undirected
from netembed.toolbox.decomposition import decompose
from netembed.toolbox.graph_matrices import normalised


def elbows(values: ArrayLike, count: int = 2) -> list[int]:
    """Zhu and Ghodsi's first `count` elbows, each as the number of values before it.

    The magnitudes are split into the two Gaussians of equal variance that fit them best, and
    the split is repeated on the tail.
    """
    check_counts(count=count)
    sizes = np.sort(np.abs(np.asarray(values, float)).ravel())[::-1]
    if not len(sizes) or not np.isfinite(sizes).all():
        raise ValueError("The values are missing or not finite: give a list of singular values.")
    found = [0]
    while len(found) <= count and len(sizes) - found[-1] > 1:
        found.append(found[-1] + _best_split(sizes[found[-1] :] / (sizes[0] or 1)))
    return found[1:] or [1]


def _best_split(sizes: np.ndarray) -> int:
    n = len(sizes)
    if n == 2:
        return 2  # two groups of one have no variance to judge by
    squares = [i * sizes[:i].var() + (n - i) * sizes[i:].var() for i in range(1, n)]
    freedom = np.r_[np.full(n - 1, n - 2), n - 1]
    variance = np.maximum(np.r_[squares, n * sizes.var()], 1e-20) / freedom
    return int(np.argmin(n * np.log(variance) + freedom)) + 1


def noise_level(matrix: sp.csr_array) -> float:
    """About the largest singular value that chance gives a matrix with such rows and columns.

    Independent entries whose variances sum to r along a row and c down a column reach √r + √c.
    The sums are averaged with their own weight, since heavy rows dominate.
    """
    unit = matrix.data.max()
    scaled, level = matrix / unit, 0.0
    for axis in (0, 1):
        spread = scaled.power(2).sum(axis=axis) - scaled.sum(axis=axis) ** 2 / matrix.shape[axis]
        level += np.sqrt(spread @ spread / max(spread.sum(), 1e-12))
    return float(unit * level)


def bethe_hessian_count(data: Any, *, max_count: int = 256, seed: int = 0) -> int:
    """The number of groups in a simple graph, assortative or not, up to `max_count`.

    It counts the negative eigenvalues of H(r) = (r² − 1)I − rA + D and of H(−r), where
    r² = Σk²/Σk − 1 for degrees k. A random graph has one. A two-mode graph's H(−r) only mirrors
    H(r), and is left out.
    """
    graph = as_graph(data)
    check_counts(max_count=max_count)
    check_undirected(graph, "The Bethe Hessian")
    if graph.weighted:
        raise ValueError(
            "The Bethe Hessian cannot use weights: pass as_graph(graph, weight=False)."
        )
    degree = graph.degree.astype(float)
    branching = degree @ degree / max(degree.sum(), 1) - 1
    if branching <= 1:
        return 0  # as sparse as paths and rings, where no group can be detected
    # By Sylvester's law of inertia, these are the eigenvalues beyond ±1/r of a regularised
    # Laplacian, which Lanczos finds far sooner.
    matrix = normalised(graph.adjacency, branching - 1)
    copies = 1 if graph.second_mode is None else 2
    most, k = min(copies * max_count, graph.n_nodes), 8
    while True:
        k = min(k, most)
        values = decompose(matrix, k, symmetric=True, seed=seed).values
        count = int((np.abs(values) > branching**-0.5).sum())
        if count < k or k == most:
            return count // copies
        k *= 2
