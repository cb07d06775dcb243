"""Each node's closeness to some landmark nodes, and averages over walks in the graph."""

import numpy as np
import scipy.sparse as sp
from numpy.polynomial.chebyshev import poly2cheb

from netembed.fitting.result import Result
from netembed.graph.core import Graph
from netembed.toolbox.graph_matrices import transition_matrix
from netembed.toolbox.parallel import in_parallel
from netembed.toolbox.points import unit_rows
from netembed.toolbox.row_blocks import RowBlocks

from .draws import spaced, spaced_draws
from .geometry import metric

# A landmark's reach is measured on so many nodes, and takes in at least so many of them.
SAMPLE, MIN_REACH = 1000, 5
# The rows that a thread takes at a time.
KERNEL_ROWS = 512
# Principal axes are found on at most this many rows.
AXIS_ROWS = 40_000
# The share of a long walk's total that may be left out.
LEFT_OUT = 0.005


class Kernel:
    """Unit-length rows of closeness in the model's own distance, on a few of the draws.

    Each landmark's kernel reaches the share `reach` of the nodes.
    """

    def __init__(self, result: Result, landmarks: int, reach: float, draws: int) -> None:
        z = result.draws[spaced_draws(result, draws)] @ metric(result)
        square, n = np.sum(z**2, axis=-1, keepdims=True), len(result.nodes)
        ones, order = np.ones_like(square), np.random.default_rng(0).permutation(n)
        # With these columns, a matrix product gives the squared distances.
        self._points, marks = np.concatenate([z, square, ones], axis=-1), order[:landmarks]
        columns = np.concatenate([-2 * z[:, marks], ones[:, marks], square[:, marks]], axis=-1)
        squares = columns @ self._points[:, order[-SAMPLE:]].swapaxes(1, 2)
        rank = min(max(int(reach * squares.shape[-1]), MIN_REACH), n - 1)
        columns /= np.partition(squares, rank)[..., rank, None].clip(1e-6)
        columns[..., -1] += 1
        self._columns = np.ascontiguousarray(columns.swapaxes(1, 2))
        self._parts = [slice(start, start + KERNEL_ROWS) for start in range(0, n, KERNEL_ROWS)]

    def mean(self) -> np.ndarray:
        """(n, landmarks)."""

        def total(rows: slice) -> np.ndarray:
            draws = (self._values(draw, rows) for draw in range(len(self._points)))
            return unit_rows(sum(draws, next(draws)))

        return np.concatenate(in_parallel(total, self._parts))

    def projected(self, axes: np.ndarray) -> np.ndarray:
        """(n, draw, ...): each draw's kernel times `axes`."""

        def part(rows: slice) -> np.ndarray:
            return np.stack([self._values(i, rows) @ axes for i in range(len(self._points))], 1)

        return np.concatenate(in_parallel(part, self._parts))

    def _values(self, draw: int, rows: slice) -> np.ndarray:
        values = self._points[draw, rows] @ self._columns[draw]
        np.square(np.maximum(values, 1, out=values), out=values)
        return unit_rows(np.reciprocal(values, out=values))


class Walk:
    """A random walk. It ignores direction, and stays put at an isolated node."""

    def __init__(self, graph: Graph) -> None:
        links = graph.adjacency + graph.adjacency.T + sp.diags_array(graph.isolated.astype(float))
        self.matrix = transition_matrix(sp.csr_array(links)).astype(np.float32)
        self._blocks = RowBlocks(self.matrix)

    def total(self, values: np.ndarray, steps: int) -> np.ndarray:
        """The sum of the values that a walk from each node meets after its start."""
        total = values
        for left in reversed(range(steps)):
            total = self._blocks.product(total, added=values if left else None)
        return total

    def long_total(self, values: np.ndarray, steps: int) -> np.ndarray:
        """Nearly `values + total(values, steps)`, from the first terms of its Chebyshev series."""
        series = poly2cheb(np.ones(steps + 1))
        first, *middle, last = series[np.cumsum(series[::-1])[::-1] > LEFT_OUT * steps].tolist()
        # Clenshaw's recurrence.
        total, earlier = last * values, None
        for term in reversed(middle):
            total, earlier = self._blocks.product(total, 2, values, term, earlier), total
        return self._blocks.product(total, 1, values, first, earlier)


def principal_axes(values: np.ndarray, count: int, power: float) -> np.ndarray:
    """To principal components whose spreads are raised to a power: 0 whitens, and 1 keeps them."""
    sample = values[spaced(AXIS_ROWS, len(values))]
    sample -= sample.mean(axis=0)
    variances, axes = np.linalg.eigh((sample.T @ sample).astype(float) / len(sample))
    # Anything smaller is rounding error, which whitening would blow up.
    kept = np.flatnonzero(variances > max(1e-6 * variances.max(initial=0), 1e-10))[::-1][:count]
    return (axes[:, kept] * variances[kept] ** ((power - 1) / 2)).astype(np.float32)


def centred(values: np.ndarray) -> np.ndarray:
    """The same array, less its mean row."""
    values -= values.mean(axis=0, dtype=float).astype(values.dtype)
    return values
