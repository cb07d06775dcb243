"""Groups of nodes, and how sure a fit is of them."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from netembed.fitting.result import Result
from netembed.graph.ids import NodeIndex
from netembed.toolbox.clustering import cluster_points
from netembed.toolbox.embedding import Embedding
from netembed.toolbox.points import as_points, point_ids

from .draws import pooled
from .geometry import metric


@dataclass(frozen=True, eq=False, repr=False)
class Groups:
    """Nodes divided into k groups."""

    nodes: list[Hashable]
    labels: np.ndarray
    probabilities: np.ndarray
    draws: np.ndarray | None = None
    notes: tuple[str, ...] = ()

    @property
    def k(self) -> int:
        return self.probabilities.shape[1]

    def together(self, pairs: Any) -> np.ndarray:
        """The probability that the two nodes of each pair of ids share a group."""
        first, second = NodeIndex(self.nodes).pair_rows(pairs).T
        if self.draws is not None:
            return (self.draws[:, first] == self.draws[:, second]).mean(axis=0)
        shared = np.sum(self.probabilities[first] * self.probabilities[second], axis=1)
        return np.where(first == second, 1.0, shared)

    def table(self) -> pd.DataFrame:
        """The columns node, group and probability."""
        sure = self.probabilities.max(axis=1)
        return pd.DataFrame({"node": self.nodes, "group": self.labels, "probability": sure})


def cluster(source: Any, k: int | None = None, method: str = "kmeans", *, seed: int = 0) -> Groups:
    """Divide a fit, an embedding or the rows of an array into groups."""
    from sklearn.metrics import pairwise_distances_argmin, silhouette_score

    if isinstance(source, Result):
        scale = metric(source)
        nodes, points = source.nodes, source.embedding @ scale
    elif isinstance(source, Embedding):
        nodes, points = source.nodes, source.embedding
    else:
        nodes, points = point_ids(source), as_points(source)
    if k is None:
        sample = points[:: len(points) // 2000 + 1]
        options = range(2, min(11, len(np.unique(sample, axis=0)))) if points.shape[1] else []
        k = max(
            options,
            key=lambda k: silhouette_score(sample, cluster_points(sample, k, seed=seed).labels),
            default=1,
        )
    parts = cluster_points(points, k, method, seed=seed)
    if not isinstance(source, Result) or k == 1:
        return Groups(nodes, parts.labels, parts.probabilities)
    draws = np.stack(
        [pairwise_distances_argmin(z @ scale, parts.centres) for z in pooled(source.draws)]
    )
    probabilities = np.stack([(draws == group).mean(axis=0) for group in range(k)], axis=1)
    return Groups(nodes, probabilities.argmax(axis=1), probabilities, draws)
