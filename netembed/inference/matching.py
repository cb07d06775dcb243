"""Bringing two embeddings of the same nodes onto common axes."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from netembed.fitting.result import Result
from netembed.graph.ids import NodeIndex
from netembed.graph.messages import count, some
from netembed.toolbox.alignment import procrustes

from .geometry import vectors


@dataclass(frozen=True, eq=False, repr=False)
class Alignment:
    """An embedding turned and shifted onto a reference.

    Attributes:
        nodes: The ids of the embedding that moved; row i belongs to `nodes[i]`.
        embedding: (n, d) its rows on the reference's axes, where d is the larger dimension.
        draws: Its draws on those axes, if it is a fit.
        rotation: (dim, d), with `embedding = source.embedding @ rotation + shift`.
        shift: (d,).
        distance: (n,) from each row to the reference's, or NaN if the reference lacks the id.
        residual: The root mean square distance, over that of the two from their centres. It is 0
            for a rotated copy, and near 1.4 for unrelated embeddings.
        only_source: The ids that the reference lacks.
        only_reference: The ids that only the reference has.
    """

    nodes: list[Hashable]
    embedding: np.ndarray
    draws: np.ndarray | None
    rotation: np.ndarray
    shift: np.ndarray
    distance: np.ndarray
    residual: float
    only_source: tuple[Hashable, ...]
    only_reference: tuple[Hashable, ...]

    def __repr__(self) -> str:
        shared = count(len(self.nodes) - len(self.only_source), "shared node")
        unshared = len(self.only_source) + len(self.only_reference)
        return f"Alignment({shared}, {unshared:,} unshared, residual={self.residual:.3g})"


def align(source: Any, reference: Any) -> Alignment:
    """Rotate, reflect and shift `source` to lie nearest to `reference`, matching rows by id.

    Each is a fit, an embedding or a table indexed by id. The one of lower dimension gets columns
    of zeros.
    """
    (nodes, points), (others, targets) = vectors(source), vectors(reference)
    match = NodeIndex(others).find(nodes)
    shared, dim = match >= 0, max(points.shape[1], targets.shape[1])
    if shared.sum() <= min(points.shape[1], targets.shape[1]):
        raise ValueError(
            f"The two share {count(int(shared.sum()), 'id')}, too few to settle a rotation. Check "
            f"that their ids have the same type: {some(nodes, 3)} and {some(others, 3)}"
        )
    widened = np.eye(points.shape[1], dim)
    own, target = points[shared] @ widened, targets[match[shared]] @ np.eye(targets.shape[1], dim)
    centred = [part - part.mean(axis=0) for part in (own, target)]
    rotation = widened @ procrustes(*centred)
    shift = np.mean(target - points[shared] @ rotation, axis=0)
    moved, distance = points @ rotation + shift, np.full(len(nodes), np.nan)
    distance[shared] = np.linalg.norm(moved[shared] - target, axis=1)
    size = sum(np.sum(part**2) for part in centred) / 2
    draws = None
    if isinstance(source, Result):
        draws = source.draws @ rotation.astype(np.float32) + shift.astype(np.float32)
    return Alignment(
        nodes,
        moved,
        draws,
        rotation,
        shift,
        distance,
        float(np.sqrt(np.nansum(distance**2) / (size or 1))),
        tuple(nodes[row] for row in np.flatnonzero(~shared)),
        tuple(others[row] for row in np.setdiff1d(np.arange(len(others)), match)),
    )
