"""Merge records into a sparse matrix with one entry for each pair."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from .links import Links
from .messages import count
from .threads import in_chunks, in_threads

KEY_BITS = 61
BAND = 2**16  # entries to aim for in each of at most 256 bands


def pattern(source: np.ndarray, target: np.ndarray, n: int, directed: bool) -> sp.csr_array:
    """A matrix with a 1 for each distinct pair, in both orders unless directed."""
    return _summed([source, target], n, directed)


def _summed(records: list[Any], n: int, directed: bool) -> sp.csr_array:
    """Each pair's total weight, or 1 without weights, in both orders unless directed.

    `records` has the sources, the targets and any weights. It is emptied, to free their memory.

    SciPy's conversion misses the cache at every record, on one thread. Here each chunk of records
    is grouped into bands of rows, and then each band is collected and sorted within the cache.
    """
    copies, node_bits = 1 if directed else 2, int(n).bit_length()
    size, weighted = copies * len(records[0]), len(records) > 2
    if not size:
        return sp.csr_array((n, n))
    band_bits = max(node_bits - min((size // BAND).bit_length(), 8), 0)
    bands = np.arange(((n - 1) >> band_bits) + 1, dtype=np.uint8)
    data, indices = np.empty(size), np.empty(size, np.int32)
    starts = np.zeros(n + 1, sp.get_index_dtype(maxval=size))
    # A key is a row within its band, then a column. Fresh memory is slow, so keys borrow some.
    key_type: Any = np.uint32 if band_bits + node_bits <= 32 else np.uint64
    keys = np.empty(size, key_type) if weighted else data.view(key_type)
    weights = np.empty(size if weighted else 0)

    def group(part: slice) -> np.ndarray:
        ends = [records[0][part], records[1][part]]
        rows = np.concatenate(ends[:copies], dtype=key_type, casting="unsafe")
        band = (rows >> band_bits).astype(np.uint8)
        order, place = band.argsort(kind="stable"), slice(copies * part.start, copies * part.stop)
        rows &= 2**band_bits - 1
        rows <<= node_bits
        rows |= np.concatenate(ends[::-1][:copies], dtype=key_type, casting="unsafe")
        rows.take(order, out=keys[place], mode="clip")
        if weighted:
            np.tile(records[2][part], copies).take(order, out=weights[place], mode="clip")
        return place.start + np.r_[0, band.searchsorted(bands, "right", order)]

    cuts = np.array(in_chunks(group, len(records[0])))
    records.clear()
    offsets = (cuts - cuts[:, :1]).sum(axis=0)

    def sort(band: int) -> None:
        pieces = [slice(*ends) for ends in cuts[:, band : band + 2].tolist()]
        pairs, place = np.concatenate([keys[p] for p in pieces]), slice(*offsets[band : band + 2])
        if not weighted:
            pairs.sort()
        else:
            order = _sort_with_order(pairs, band_bits + node_bits)
            np.concatenate([weights[p] for p in pieces]).take(order, out=data[place], mode="clip")
        np.bitwise_and(pairs, 2**node_bits - 1, out=indices[place], casting="unsafe")
        rows = starts[band << band_bits :][: 2**band_bits]
        firsts = np.arange(len(rows), dtype=key_type) << node_bits
        rows[:] = place.start + pairs.searchsorted(firsts)

    in_threads(sort, bands.tolist())
    starts[n] = size
    if not weighted:
        # Repeats of a true value merge to a true value, and in an eighth of the memory.
        matrix = _merged(np.ones(size, bool), indices, starts)
        in_chunks(lambda part: data[part].fill(1), matrix.nnz)
        matrix.data = data[: matrix.nnz]
        return matrix
    return _merged(data, indices, starts)


def _merged(data: np.ndarray, indices: np.ndarray, starts: np.ndarray) -> sp.csr_array:
    matrix = sp.csr_array((data, indices, starts), shape=(len(starts) - 1,) * 2)
    matrix.has_sorted_indices = True
    matrix.sum_duplicates()
    return matrix


def _sort_with_order(keys: np.ndarray, bits: int) -> np.ndarray:
    """Sort keys of so many bits in place, and return their stable argsort."""
    spare = len(keys).bit_length()
    if bits + spare > KEY_BITS:
        order = keys.argsort(kind="stable")
        keys[:] = keys[order]
        return order
    # It is several times as fast to sort keys that carry their positions, and fastest as floats.
    # Bit 61 makes each a normal positive float, and these are in the order of their bits.
    carrying = np.left_shift(keys, spare, dtype=np.int64, casting="unsafe")
    carrying |= np.arange(2**61, 2**61 + len(keys))
    carrying.view(float).sort()
    np.right_shift(carrying, spare, out=keys, casting="unsafe")
    keys &= 2**bits - 1
    carrying &= 2**spare - 1
    return carrying


def merge_weights(links: Links, directed: bool) -> sp.csr_array:
    """Add the weights of repeated pairs, using up the records. A mirrored list counts once."""
    records, m, n = [links.source, links.target, links.weight], len(links.source), len(links.nodes)
    # Equal sums are a quick necessary condition for a mirrored list.
    sums = {ends.sum(dtype=np.int32) for ends in (links.source, links.target)}
    links.keep(np.arange(0))
    matrix = _summed([*records], n, True) if not directed and m and len(sums) == 1 else None
    if matrix is not None and equal_matrices(matrix, matrix.T.tocsr()):
        links.notes.append("Every edge is listed in both directions, and counts once.")
        repeats = m - matrix.nnz
    else:
        matrix = _summed(records, n, directed)
        repeats = m - matrix.nnz // (1 if directed else 2)
    if repeats:
        links.notes.append(f"Added the weights of {count(repeats, 'repeat')} of an earlier pair.")
    if repeats and np.isinf(max(in_chunks(lambda part: matrix.data[part].max(), matrix.nnz))):
        raise ValueError("The weights of a repeated pair overflow; divide them all by a constant.")
    return matrix


def equal_matrices(a: sp.csr_array, b: sp.csr_array) -> bool:
    """Whether two matrices in canonical form have the same entries, but for rounding in sums."""
    return (
        np.array_equal(a.indptr, b.indptr)
        and np.array_equal(a.indices, b.indices)
        and np.allclose(a.data, b.data, rtol=1e-12, atol=0)
    )
