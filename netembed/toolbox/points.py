"""Checks and scaling for tables with one point to a row."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from netembed.graph.ids import distinct_ids


def as_points(table: ArrayLike) -> np.ndarray:
    """Return a table as a finite (n, columns) array of floats."""
    try:
        points = np.asarray(table, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"The points are not a table of numbers ({error}): drop or encode the other columns."
        ) from None
    if points.ndim != 2 or not len(points):
        raise ValueError(f"The points have shape {points.shape}: give one row for each point.")
    bad = np.flatnonzero(~np.isfinite(points).all(axis=1))
    if len(bad):
        raise ValueError(f"Row {bad[0]} of the points is not finite: drop it or fill it in.")
    return points


def point_ids(table: Any) -> list[Hashable]:
    """A DataFrame's index, or else the row numbers."""
    if hasattr(table, "iloc"):
        return distinct_ids(table.index, "the table's index")
    return list(range(len(table)))


def unit_rows(points: np.ndarray) -> np.ndarray:
    """Scale each row to length one; rows of zeros stay zero."""
    lengths = np.sqrt(np.einsum("...d,...d->...", points, points))[..., None]
    return points / np.where(lengths > 1e-12, lengths, 1)
