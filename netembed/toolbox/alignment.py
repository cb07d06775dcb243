"""Turning one set of points onto another."""

from typing import Any

import numpy as np

from netembed.model.arrays import namespace

# A rotation has few unknowns, so this many points settle it.
ENOUGH_POINTS = 2_500


def procrustes(points: Any, target: Any) -> Any:
    """The orthogonal matrix R for which `points @ R` is nearest to `target`.

    Both are (n, dim), and `points` may have leading axes.
    """
    left, _, right = namespace(points, target).linalg.svd(points.swapaxes(-1, -2) @ target)
    return left @ right


def common_rotations(draws: np.ndarray) -> np.ndarray:
    """For (..., n, dim) draws, the rotations that bring each one nearest to their mean."""
    sample = draws[..., :: max(draws.shape[-2] // ENOUGH_POINTS, 1), :]
    leading = tuple(range(draws.ndim - 2))
    target = sample[(-1,) * len(leading)]
    for _ in range(2):
        target = (sample @ procrustes(sample, target)).mean(axis=leading)
    return procrustes(sample, target)
