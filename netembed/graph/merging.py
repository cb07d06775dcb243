"""Merge records into a sparse matrix with one entry for each pair."""

import numpy as np
import scipy.sparse as sp

from .links import Links
from .messages import count
from .threads import in_chunks, in_threads


def pattern(source: np.ndarray, target: np.ndarray, n: int, directed: bool) -> sp.csr_array:
    """A matrix with a 1 for each distinct pair, in both orders unless directed."""
    matrix = _summed(source, target, None, n, directed)
    matrix.data.fill(1)
    return matrix


def _summed(
    source: np.ndarray, target: np.ndarray, weight: np.ndarray | None, n: int, directed: bool
) -> sp.csr_array:
    """Each pair's total weight, in both orders unless directed. Without weights, all zeros.

    One vectorised sort of (row, column, record) keys is twice as fast as SciPy's scatter, and the
    keys' memory is then reused for the weights.
    """
    m, ends = len(source), [source, target]
    orders = [ends] if directed else [ends, ends[::-1]]
    node_bits, record_bits = int(n).bit_length(), 0 if weight is None else m.bit_length()
    if weight is not None and 2 * node_bits + record_bits > 64:
        rows, columns = np.concatenate(orders, axis=1, dtype=np.int32)
        return sp.csr_array((np.tile(weight, len(orders)), (rows, columns)), shape=(n, n))
    keys = np.empty(len(orders) * m, np.uint64)
    indices = np.empty(len(keys), np.int32)

    def pack(part: slice) -> None:
        for half, (row, column) in zip(keys.view(np.int64).reshape(-1, m), orders, strict=True):
            half[part] = row[part].astype(np.int64) << node_bits | column[part]
            if weight is not None:
                half[part] = half[part] << record_bits | np.arange(part.start, part.stop)

    def unpack(part: slice) -> tuple[int, np.ndarray]:
        pairs = (keys[part] >> record_bits).view(np.int64)
        indices[part] = pairs & (2**node_bits - 1)
        records = keys[part].view(np.int64) & (2**record_bits - 1)
        keys.view(np.float64)[part] = 0 if weight is None else weight.take(records)
        pairs >>= node_bits
        return pairs[0], np.bincount(pairs - pairs[0])

    in_chunks(pack, m)
    if m:
        keys.partition(len(keys) // 2)
        in_threads(np.ndarray.sort, np.split(keys, [len(keys) // 2]))
    starts = np.zeros(n + 1, sp.get_index_dtype(maxval=len(keys)))
    for first, counts in in_chunks(unpack, len(keys)):
        starts[first + 1 : first + 1 + len(counts)] += counts
    matrix = sp.csr_array((keys.view(np.float64), indices, starts.cumsum(out=starts)), shape=(n, n))
    matrix.has_sorted_indices = True
    matrix.sum_duplicates()
    return matrix


def merge_weights(links: Links, directed: bool) -> sp.csr_array:
    """Add the weights of repeated pairs. An edge list that mirrors itself counts once."""
    records = links.source, links.target, links.weight, len(links.nodes)
    # Equal sums are a quick necessary condition for a mirrored list.
    balanced = not directed and len(links.source) and links.source.sum() == links.target.sum()
    matrix = _summed(*records, directed=True) if balanced else None
    if matrix is not None and equal_matrices(matrix, matrix.T.tocsr()):
        links.notes.append("Every edge is listed in both directions, and counts once.")
        repeats = len(links.source) - matrix.nnz
    else:
        matrix = _summed(*records, directed)
        repeats = len(links.source) - matrix.nnz // (1 if directed else 2)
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
