"""Wide features for linear models.

A few coordinates hold curved boundaries that a linear model cannot follow. Each node's closeness
to many landmarks straightens them, and averaging over the graph adds detail that the coordinates
leave out.
"""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp
from scipy.stats import rankdata

from netembed.fitting.result import Result
from netembed.graph.core import Graph
from netembed.toolbox.checks import check_counts
from netembed.toolbox.graph_matrices import transition_matrix
from netembed.toolbox.points import unit_rows

from .draws import check_result, pooled, spaced, thinned
from .geometry import metric

WIDTH, DRAWS = 128, 8
# A landmark's kernel reaches this share of the nodes, and at least this many.
REACH, MIN_REACH = 0.01, 5
# Each round averages over two steps of a walk and evens out the spectrum; a longer walk follows.
ROUNDS, LAST_STEPS = 3, 4
# The weights of the kernel itself and of the degrees, beside the averaged kernel's 1.
KERNEL_WEIGHT, DEGREE_WEIGHT = 0.5, 0.17
CHUNK = 4096


def features(result: Result, width: int = WIDTH) -> np.ndarray:
    """(n, width) features for a linear model, in rows of unit length.

    The columns are in order of variance. Those beyond what a small graph can fill are zero.
    """
    check_result(result, "features")
    check_counts(width=width)
    return FeatureMap(result, width).mean


class FeatureMap:
    """A fit's features, averaged over the draws (`mean`), and how they vary between draws."""

    def __init__(self, result: Result, width: int = WIDTH) -> None:
        inner = max(width, WIDTH)
        self._kernel = Kernel(result, 2 * inner, REACH)
        closeness = self._kernel.mean()
        walk, smooth = random_walk(result.graph), closeness
        for _ in range(ROUNDS):
            smooth = principal(unit_rows(walked(walk, smooth, 2)), inner * 3 // 2, 0.2)
        smooth = unit_rows(walked(walk, smooth, LAST_STEPS))

        parts = [(closeness, KERNEL_WEIGHT), (smooth, 1), (_degree_waves(result), DEGREE_WEIGHT)]
        scales = [weight / _spread(part) for part, weight in parts]
        joined = np.hstack([part for part, _ in parts])
        joined -= joined.mean(axis=0)
        column_scales = np.repeat(scales, [part.shape[1] for part, _ in parts])
        joined *= column_scales.astype(np.float32)
        axes = principal_axes(joined, width, 0.5)
        axes = np.pad(axes, ((0, 0), (0, width - axes.shape[1])))
        values = joined @ axes
        self._lengths = np.maximum(np.linalg.norm(values, axis=1, keepdims=True), 1e-12)
        self._kernel_axes = scales[0] * axes[: closeness.shape[1]]
        self.mean = values / self._lengths

    def variance(self, coefficients: np.ndarray) -> np.ndarray:
        """(n,) how much `mean @ coefficients` varies as the kernel moves with the draws."""
        slopes = (self._kernel_axes @ coefficients).astype(np.float32)
        values = [closeness @ slopes for closeness in self._kernel.draws()]
        return np.var(values, axis=0, dtype=float) / self._lengths[:, 0] ** 2


class Kernel:
    """Each node's closeness to some landmark nodes, in the model's own distance."""

    def __init__(self, result: Result, landmarks: int, reach: float) -> None:
        self._z, self._metric = pooled(thinned(result, DRAWS).draws), metric(result)
        n = len(result.nodes)
        order = np.random.default_rng(0).permutation(n)
        self._landmarks, self._sample = order[:landmarks], order[-1000:]
        self._rank = min(max(int(reach * len(self._sample)), MIN_REACH), n - 1)

    def draws(self) -> Iterator[np.ndarray]:
        for z in self._z:
            points = z @ self._metric
            marks = points[self._landmarks]
            reach = np.sort(_squared_distances(points[self._sample], marks), axis=0)[self._rank]
            reach = np.maximum(reach, 1e-12)
            parts = (points[start : start + CHUNK] for start in range(0, len(points), CHUNK))
            yield np.concatenate(
                [
                    unit_rows(np.square(reach / (reach + _squared_distances(p, marks))))
                    for p in parts
                ]
            )

    def mean(self) -> np.ndarray:
        draws = self.draws()
        return unit_rows(sum(draws, next(draws)))


def random_walk(graph: Graph) -> sp.csr_array:
    """A walk's transition matrix. It ignores direction, and stays put at an isolated node."""
    links = graph.adjacency + graph.adjacency.T + sp.diags_array(graph.isolated.astype(float))
    return transition_matrix(sp.csr_array(links)).astype(np.float32)


def walked(walk: sp.csr_array, values: np.ndarray, steps: int) -> np.ndarray:
    """The mean of the values that a walk from each node meets on its next steps."""
    total = np.zeros_like(values)
    for _ in range(steps):
        values = walk @ values
        total += values
    return total / steps


def principal(values: np.ndarray, count: int, power: float) -> np.ndarray:
    """Principal components whose spreads are raised to a power: 0 whitens, and 1 keeps them."""
    centred = values - values.mean(axis=0)
    return centred @ principal_axes(centred, count, power)


def principal_axes(centred: np.ndarray, count: int, power: float) -> np.ndarray:
    """The matrix that takes centred values to `principal`'s components."""
    variances, axes = np.linalg.eigh((centred.T @ centred).astype(float) / len(centred))
    # Anything smaller is rounding error, which whitening would blow up.
    kept = np.flatnonzero(variances > max(1e-6 * variances.max(initial=0), 1e-10))[::-1][:count]
    return (axes[:, kept] * variances[kept] ** ((power - 1) / 2)).astype(np.float32)


def _spread(values: np.ndarray) -> float:
    """The root mean square distance from the mean, or infinity if the rows are all alike."""
    spread = float(np.sqrt(values[spaced(10_000, len(values))].var(axis=0, dtype=float).sum()))
    return spread if spread > 1e-5 else np.inf


def _degree_waves(result: Result) -> np.ndarray:
    """Slow waves in the rank of a node's degree, and of its tendency to send or carry weight."""
    columns = np.column_stack([result.graph.degree, result.offsets[..., 1:].mean(axis=(0, 1))])
    ranks, waves = rankdata(columns, axis=0) / len(columns), np.arange(1, 4)
    values = np.cos(np.pi * ranks[..., None] * waves) / np.sqrt(waves)
    return values.reshape(len(columns), -1).astype(np.float32)


def _squared_distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    squares = a @ (-2 * b.T)
    squares += np.sum(a**2, axis=1, keepdims=True)
    squares += np.sum(b**2, axis=1)
    return np.maximum(squares, 0, out=squares)
