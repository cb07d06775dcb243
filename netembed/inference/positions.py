"""Where the nodes are: credible regions, and the posterior of any function of the positions."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from netembed.fitting.result import Result

from .draws import check_level, check_result, count_draws, interval, pooled

# Nodes are summarised this many at a time, to bound the memory.
CHUNK = 4096


@dataclass(frozen=True, eq=False, repr=False)
class Regions:
    """An ellipsoid for each node: the z with (z - centre)ᵀ covariance⁻¹ (z - centre) ≤ radius².

    Attributes:
        nodes: The ids; row i belongs to `nodes[i]`.
        centre: (n, d) posterior means.
        covariance: (n, d, d) posterior covariances.
        radius: (n,) in standard deviations.
        level: The probability that a region holds its node.
    """

    nodes: list[Hashable]
    centre: np.ndarray
    covariance: np.ndarray
    radius: np.ndarray
    level: float

    @property
    def semi_axes(self) -> np.ndarray:
        """(n, d, d): column j runs from the centre to the end of the j-th longest axis."""
        variances, directions = np.linalg.eigh(self.covariance)
        lengths = self.radius[:, None] * np.sqrt(variances.clip(0))
        return (directions * lengths[:, None])[..., ::-1]

    def contains(self, points: Any) -> np.ndarray:
        """Whether each row of (..., n, d) points lies in its node's region."""
        if np.shape(points)[-2:] != self.centre.shape:
            raise ValueError(
                f"The points have shape {np.shape(points)}: give one row for each node and one "
                f"column for each axis, {self.centre.shape}."
            )
        return _squared_lengths(np.asarray(points) - self.centre, self.covariance) <= self.radius**2

    def __repr__(self) -> str:
        return f"Regions({len(self.nodes):,} nodes, dim={self.centre.shape[1]}, level={self.level})"


class Summary(NamedTuple):
    """The posterior of a quantity. `draws` is (chain, draw, ...); the rest have its own shape."""

    mean: Any
    sd: Any
    low: Any
    high: Any
    draws: np.ndarray


def credible_regions(
    result: Result, level: float = 0.9, *, axes: Sequence[int] | None = None
) -> Regions:
    """An ellipsoid for each node that holds it with probability `level`.

    The regions are in all the dimensions, or in the given `axes`, such as (0, 1) for a plot. Each
    radius is a quantile of the draws' own distances, so the posterior need not be normal.
    """
    check_result(result, "credible_regions")
    check_level(level)
    columns = list(range(result.dim) if axes is None else axes)
    if len(set(columns) & set(range(result.dim))) < len(columns):
        raise ValueError(
            f"axes={axes!r} must be distinct numbers below the dimension {result.dim}."
        )
    m = count_draws(result)
    if m < len(columns) + 2:
        raise ValueError(
            f"A region in {len(columns)} dimensions needs {len(columns) + 2} draws and the fit has "
            f"{m}: choose fewer axes, or fit with more effort."
        )

    def summarise(start: int) -> tuple[np.ndarray, np.ndarray]:
        z = pooled(result.draws[:, :, start : start + CHUNK])[..., columns].astype(float)
        z -= z.mean(axis=0)
        covariance = z.transpose(1, 2, 0) @ z.transpose(1, 0, 2) / (m - 1)
        # A draw pulls the ellipsoid towards itself; this is its distance from that of the others.
        leverage = _squared_lengths(z, covariance) * m / (m - 1) ** 2
        squares = m * (m - 2) / (m - 1) * leverage / np.maximum(1 - leverage, 1e-12)
        return covariance, np.sqrt(np.quantile(squares, level, axis=0, method="weibull"))

    parts = map(summarise, range(0, len(result.nodes), CHUNK))
    covariance, radius = map(np.concatenate, zip(*parts, strict=True))
    return Regions(result.nodes, result.embedding[:, columns], covariance, radius, level)


def posterior(result: Result, function: Callable[[np.ndarray], Any], level: float = 0.9) -> Summary:
    """The posterior mean, standard deviation and interval of `function(z)`.

    The function takes one (n, dim) draw, with rows in the order of `result.nodes`, and returns a
    number or an array.
    """
    check_result(result, "posterior")
    check_level(level)
    values = [np.asarray(function(z.copy()), float) for z in pooled(result.draws)]
    if len(shapes := {value.shape for value in values}) > 1:
        raise ValueError(f"The function returned the shapes {sorted(shapes)}: return just one.")
    draws = np.stack(values)
    by_chain = draws.reshape(result.draws.shape[:2] + draws.shape[1:])
    return Summary(draws.mean(axis=0), draws.std(axis=0), *interval(draws, level), by_chain)


def _squared_lengths(gaps: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    precision = np.linalg.inv(covariance + 1e-20 * np.eye(covariance.shape[-1]))
    return np.sum(np.einsum("...nd,nde->...ne", gaps, precision, optimize=True) * gaps, axis=-1)
