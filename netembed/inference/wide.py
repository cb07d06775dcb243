"""Wide features for linear models.

A few coordinates hold curved boundaries that a linear model cannot follow. Each node's closeness
to many landmarks straightens them, and averaging over the graph adds detail that the coordinates
leave out.
"""

import numpy as np
import pandas as pd

from netembed.fitting.result import Result
from netembed.toolbox.checks import check_counts
from netembed.toolbox.points import unit_rows

from .closeness import Kernel, Walk, centred, principal_axes
from .draws import check_result, spaced

WIDTH, DRAWS = 128, 8
# A landmark's kernel reaches this share of the nodes.
REACH = 0.01
# Each round averages over two steps of a walk and evens out the spectrum; a longer walk follows.
ROUNDS, LAST_STEPS = 3, 6
# The weights of the kernel itself and of the degrees, beside the averaged kernel's 1.
KERNEL_WEIGHT, DEGREE_WEIGHT = 0.35, 0.17


def features(result: Result, width: int = WIDTH) -> np.ndarray:
    """(n, width) features for a linear model, in rows of unit length.

    The columns have about the same variance, so standardising them does not blow up noise.
    """
    check_result(result, "features")
    check_counts(width=width)
    return FeatureMap(result, width).mean


class FeatureMap:
    """A fit's features, averaged over the draws (`mean`), and how they vary between draws."""

    def __init__(self, result: Result, width: int = WIDTH) -> None:
        inner = max(width, WIDTH)
        self._kernel = Kernel(result, 2 * inner, REACH, DRAWS)
        self.walk = Walk(result.graph)
        smooth = closeness = self._kernel.mean()
        for _ in range(ROUNDS):
            smooth = centred(unit_rows(self.walk.total(smooth, 2)))
            smooth = smooth @ principal_axes(smooth, inner * 3 // 2, 0.2)
        smooth = unit_rows(self.walk.total(smooth, LAST_STEPS))

        parts = [(closeness, KERNEL_WEIGHT), (smooth, 1), (_degree_waves(result), DEGREE_WEIGHT)]
        scales = [weight / _spread(part) for part, weight in parts]
        joined = centred(np.hstack([part for part, _ in parts]))
        column_scales = np.repeat(scales, [part.shape[1] for part, _ in parts])
        joined *= column_scales.astype(np.float32)
        axes = principal_axes(joined, width, 0.5)
        # A rotation changes nothing for a linear model, and spreads the variance over the columns.
        turn = np.linalg.qr(np.random.default_rng(0).normal(size=(width, axes.shape[1])))[0]
        axes = axes @ turn.T.astype(np.float32)
        values = joined @ axes
        self._lengths = np.maximum(np.linalg.norm(values, axis=1, keepdims=True), 1e-12)
        self._kernel_axes = scales[0] * axes[: closeness.shape[1]]
        self.mean = values / self._lengths

    def variance(self, coefficients: np.ndarray) -> np.ndarray:
        """(n,) how much `mean @ coefficients` varies as the kernel moves with the draws."""
        slopes = (self._kernel_axes @ coefficients).astype(np.float32)
        return self._kernel.projected(slopes).var(axis=1, dtype=float) / self._lengths[:, 0] ** 2


def _spread(values: np.ndarray) -> float:
    """The root mean square distance from the mean, or infinity if the rows are all alike."""
    spread = float(np.sqrt(values[spaced(10_000, len(values))].var(axis=0, dtype=float).sum()))
    return spread if spread > 1e-5 else np.inf


def _degree_waves(result: Result) -> np.ndarray:
    """Slow waves in the rank of a node's degree, and of its tendency to send or carry weight."""
    columns = np.column_stack([result.graph.degree, result.offsets[..., 1:].mean(axis=(0, 1))])
    ranks, waves = pd.DataFrame(columns).rank(pct=True).to_numpy(), np.arange(1, 4)
    values = np.cos(np.pi * ranks[..., None] * waves) / np.sqrt(waves)
    return values.reshape(len(columns), -1).astype(np.float32)
