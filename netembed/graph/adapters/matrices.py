"""Adjacency matrices: dense, sparse or labelled; square or two-mode."""

import re
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from ..core import Graph
from ..ids import NodeIndex, distinct_ids
from ..links import Links, check_size
from ..messages import some
from ..options import Options
from ..weights import as_weights, plain_name, weight_field

# Relative asymmetry that float32 arithmetic leaves in a kernel or correlation matrix.
ROUNDING = 1e-5
NOT_SYMMETRIC = "Not symmetric, so directed; directed=False adds the two directions."


def clean_matrix_graph(matrix: Any) -> Graph | None:
    """The graph of a sparse matrix that has nothing to merge, leave out or refuse; else None."""
    if matrix.shape != (matrix.shape[0],) * 2 or matrix.dtype.kind not in "biuf" or not matrix.nnz:
        return None
    check_size(matrix.shape[0])
    cells = sp.csr_array(matrix, copy=True)
    cells.sum_duplicates()
    cells.data = cells.data.astype(float, copy=False)
    if not 0 < cells.data.min() <= cells.data.max() < np.inf or cells.diagonal().any():
        return None
    if cells.nnz < 2**31:
        cells.indices, cells.indptr = cells.indices.astype(np.int32), cells.indptr.astype(np.int32)
    mirror = cells.T.tocsr()
    directed = not np.array_equal(cells.indices, mirror.indices)
    if not directed and not np.array_equal(cells.data, mirror.data):
        return None  # it may be symmetric but for rounding
    nodes: list[Hashable] = [*range(cells.shape[0])]
    weighted, notes = bool((cells.data != 1).any()), (NOT_SYMMETRIC,) * directed
    return Graph(nodes, cells, directed, weighted, notes=notes)


def matrix_links(matrix: Any, options: Options) -> Links:
    """Nodes are 0 to n - 1. In a two-mode matrix the columns are numbered after the rows."""
    if matrix.ndim != 2:
        raise ValueError(f"An array of shape {matrix.shape} is not a graph; give a matrix.")
    n_rows, n_columns = matrix.shape
    two_mode = options.two_mode is True
    check_square(matrix.shape, options)
    n = n_rows + n_columns if two_mode else n_rows
    check_size(n)
    if options.weight_name is not None:
        weight_field([], options)
    row, column, weight = _cells(matrix, options)
    links = Links(list(range(n)), row, column + n_rows if two_mode else column, weight)
    if two_mode:
        links.second_mode = np.arange(n) >= n_rows
    elif not options.directed:
        take_direction_from_symmetry(links)
    counted = weight[((row != column) | two_mode) & ~np.isnan(weight)]
    links.binary = bool(((counted == 0) | (counted == 1)).all())
    return links


def check_square(shape: tuple[int, ...], options: Options) -> None:
    if shape[0] != shape[1] and options.two_mode is not True:
        raise ValueError(
            f"The matrix is {shape[0]:,} by {shape[1]:,}, not square. Pass two_mode=True if its "
            "rows and columns are two sets of nodes, or format='edges' if each row is an edge."
        )


def check_not_two_edges(array: np.ndarray) -> None:
    """Refuse integers such as [[0, 1], [1, 2]], which are likelier to be ids than weights."""
    if array.shape == (2, 2) and array.dtype.kind in "iu" and array.trace() and array.max() > 1:
        raise ambiguous_shape(array.shape)


def ambiguous_shape(shape: tuple[int, ...]) -> ValueError:
    return ValueError(
        f"Numbers of shape {shape} can be read in several ways; pass format='edges' for an edge "
        "in each row, 'edge_index' for an edge in each column, or 'matrix'."
    )


def labelled_matrix_links(
    matrix: Any, rows: list[Hashable], columns: list[Hashable], options: Options
) -> Links:
    """Match columns to rows by label. Labels that have nothing in common make two modes."""
    rows, columns = distinct_ids(rows, "the row labels"), distinct_ids(columns, "the header")
    if set(rows) != set(columns) and options.two_mode is not True:
        # A header may be in capitals, or have R's "New.York", "X1" or "V1" for "New York" and "1".
        plain = [[re.sub(r"^[xv](?=\d)", "", plain_name(x)) for x in s] for s in (rows, columns)]
        columns = rows if plain[0] == plain[1] else columns
    shared = set(rows) & set(columns)
    if options.two_mode is True or not shared and len(rows) != len(columns):
        links = matrix_links(matrix, replace(options, two_mode=True))
        name_two_modes(links, rows, columns)
        if options.two_mode is None:
            links.notes.append("Rows and columns have different labels, so they are two modes.")
        return links
    if not len(shared) == len(rows) == len(columns):
        odd = (label for label in rows + columns if label not in shared)
        raise ValueError(
            f"The matrix's rows and columns have different labels, such as {some(odd, 3)}. "
            "Make them agree, or pass two_mode=True if they are two sets of nodes."
        )
    links = matrix_links(matrix[:, NodeIndex(columns).rows(rows)], options)
    links.nodes = rows
    return links


def name_two_modes(links: Links, first: list[Hashable], second: list[Hashable]) -> None:
    """Set the ids of two sets of nodes, telling them apart if they have an id in common."""
    if not set(first).isdisjoint(second):
        first = [("source", a) for a in first]
        second = [("target", b) for b in second]
        links.notes.append(
            "The two sets have ids in common, so nodes are named ('source', id) and ('target', id)."
        )
    links.nodes = first + second
    links.second_mode = np.arange(len(links.nodes)) >= len(first)


def take_direction_from_symmetry(links: Links) -> None:
    """Call the links undirected, and keep one of each mirrored two, if they are symmetric."""
    n = len(links.nodes)
    off_diagonal = links.source != links.target
    weight = np.ones(len(links.source)) if links.weight is None else links.weight
    ends = links.source[off_diagonal], links.target[off_diagonal]
    weight = weight[off_diagonal]
    finite = np.isfinite(weight)
    matrix = sp.csr_array((np.where(finite, weight, 0), ends), shape=(n, n))
    gaps = sp.csr_array((~finite, ends), shape=(n, n))
    gaps.eliminate_zeros()
    excess = abs(matrix - matrix.T) - ROUNDING * abs(matrix)
    # Cancellation leaves errors in a signed matrix's small entries on the scale of its large ones.
    floor = ROUNDING * abs(matrix.data).max() if (matrix.data < 0).any() else 0
    links.directed = bool((excess.data > floor).any() or (gaps != gaps.T).nnz)
    if links.directed:
        links.notes.append(NOT_SYMMETRIC)
    else:
        links.keep(links.source <= links.target)


def _cells(matrix: Any, options: Options) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if sp.issparse(matrix):
        cells = sp.coo_array(matrix, copy=True)
        if not cells.has_canonical_format:
            cells = cells.tocsr().tocoo()  # SciPy defines a repeated cell as the sum
        return cells.row, cells.col, as_weights(cells.data)
    values = as_weights(np.ma.getdata(matrix))
    if np.ma.is_masked(matrix):
        values = np.where(matrix.mask, np.nan, values)
    # A zero among signed values is a measurement, and moves with the rest.
    shifts = options.negative == "shift" and (values < 0).any()
    row, column = np.nonzero(np.ones(values.shape, bool) if shifts else values)
    return row, column, values[row, column]
