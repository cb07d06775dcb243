"""Merge records into a sparse matrix with one entry for each pair."""

import numpy as np
import scipy.sparse as sp

from .links import Links
from .messages import count


def pattern(source: np.ndarray, target: np.ndarray, n: int, directed: bool) -> sp.csr_array:
    """A matrix with a 1 for each distinct pair, in both orders unless directed."""
    # One vectorised sort of (row, column) keys is several times faster than SciPy's scatter.
    orders = [(source, target)] if directed else [(source, target), (target, source)]
    halves = np.empty((len(orders), len(source), 2), "<i4")
    for half, (row, column) in zip(halves, orders, strict=True):
        half[:, 1], half[:, 0] = row, column
    keys = halves.view("<i8").ravel()
    keys.sort()
    is_new = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=is_new[1:])
    if not is_new.all():
        keys = keys[is_new]
    starts = np.searchsorted(keys, np.arange(n + 1, dtype=np.int64) << 32)
    starts = starts.astype(sp.get_index_dtype(maxval=len(keys)))
    return sp.csr_array((np.ones(len(keys)), keys.astype(np.int32), starts), shape=(n, n))


def merge_weights(links: Links, directed: bool) -> sp.csr_array:
    """Add the weights of repeated pairs. An edge list that mirrors itself counts once."""
    n = len(links.nodes)
    ends = links.source.astype(np.int32, copy=False), links.target.astype(np.int32, copy=False)
    matrix = sp.csr_array((links.weight, ends), shape=(n, n))
    repeats = len(links.source) - matrix.nnz
    if not directed:
        mirror = matrix.T.tocsr()
        if not equal_matrices(matrix, mirror):
            matrix = matrix + mirror
            repeats = len(links.source) - matrix.nnz // 2
        elif matrix.nnz:
            links.notes.append("Every edge is listed in both directions, and counts once.")
    if repeats:
        links.notes.append(f"Added the weights of {count(repeats, 'repeat')} of an earlier pair.")
    if matrix.nnz and np.isinf(matrix.data.max()):
        raise ValueError("The weights of a repeated pair overflow; divide them all by a constant.")
    return matrix


def equal_matrices(a: sp.csr_array, b: sp.csr_array) -> bool:
    """Whether two matrices in canonical form have the same entries, but for rounding in sums."""
    return (
        np.array_equal(a.indptr, b.indptr)
        and np.array_equal(a.indices, b.indices)
        and np.allclose(a.data, b.data, rtol=1e-12, atol=0)
    )
