"""Groups of nodes, and how sure a fit is of them."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from netembed.fitting.result import Result
from netembed.graph.ids import NodeIndex
from netembed.graph.messages import count
from netembed.graph.options import check_choice
from netembed.model.network import weight_scale
from netembed.toolbox.checks import check_counts, check_seed
from netembed.toolbox.clustering import METHODS, Partition, cluster_points
from netembed.toolbox.points import unit_rows
from netembed.toolbox.spectral_groups import spectral_clustering

from .blocks import BlockModel
from .draws import pooled
from .geometry import metric, vectors
from .group_count import count_in_graph, count_in_points
from .wide import DRAWS, Kernel, principal_axes, random_walk, walked

# The kernel that groups are first sought in, and the steps of the walk that averages it.
LANDMARKS, REACH, STEPS = 256, 0.1, 7
# Centres are found on at most this many nodes, and the rest join the nearest.
SAMPLE = 10_000
# As many draws are refined as keep the edges times the groups within this, and at least one.
REFINED_CELLS = 4_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Groups:
    """Nodes divided into groups.

    Attributes:
        nodes: The ids; row i belongs to `nodes[i]`.
        probabilities: (n, k) memberships.
        notes: What was chosen, and why.
    """

    nodes: list[Hashable]
    probabilities: np.ndarray
    notes: tuple[str, ...] = ()
    # For each draw, (n,) groups or (n, k) memberships that are independent given the draw.
    _draws: list[np.ndarray] = field(default_factory=list)

    @property
    def k(self) -> int:
        return self.probabilities.shape[1]

    @property
    def labels(self) -> np.ndarray:
        """(n,) each node's likeliest group, from 0."""
        return self.probabilities.argmax(axis=1)

    def together(self, pairs: Any) -> np.ndarray:
        """The probability that the two nodes of each pair of ids share a group."""
        first, second = NodeIndex(self.nodes).pair_rows(pairs).T

        def shared(draw: np.ndarray) -> np.ndarray:
            if draw.ndim == 1:
                return draw[first] == draw[second]
            return np.minimum(np.sum(draw[first] * draw[second], axis=1), 1)

        draws = self._draws or [self.probabilities]
        total = sum(map(shared, draws), np.zeros(len(first)))
        return np.where(first == second, 1.0, total / len(draws))

    def table(self) -> pd.DataFrame:
        """The columns node, group and probability."""
        sure = self.probabilities.max(axis=1)
        return pd.DataFrame({"node": self.nodes, "group": self.labels, "probability": sure})

    def __repr__(self) -> str:
        return "\n  ".join([f"Groups({count(len(self.nodes), 'node')}, k={self.k})", *self.notes])


def cluster(
    source: Any, k: int | None = None, method: str = "kmeans", *, refine: bool = True, seed: int = 0
) -> Groups:
    """Divide the nodes of a fit or an embedding, or the rows of a table, into groups.

    For a fit, draws of the positions are divided in turn, and the probabilities pool them. For
    anything else they are 0 or 1, except in a mixture.

    Args:
        source: A `Result`, an `Embedding`, an array, or a table indexed by id.
        k: The number of groups. By default it is chosen, and the notes say how.
        method: "kmeans", "gmm" or "kmedoids".
        refine: Whether a fit's groups are checked against the edges under a block model, which
            sharpens and calibrates them. That model reads no weights, so it skips weighted graphs.
        seed: The same seed gives the same groups.
    """
    check_choice("method", str(method), METHODS)
    check_seed(seed)
    nodes, points = vectors(source)
    fitted = isinstance(source, Result)
    refine = refine and fitted and weight_scale(source.graph) is None
    if fitted:
        scale = metric(source)
        points = points @ scale
    notes = []
    if k is None:
        k, note = count_in_graph(source.graph, seed) if refine else (1, "")
        # Direction, or a graph too dense for the count, may hold groups that only the fit sees.
        if not refine or k == 1 and source.dim:
            k, note = count_in_points(points, method, seed)
        notes.append(note)
    check_counts(k=k)
    if k > len(nodes):
        raise ValueError(f"k={k} is more than the {len(nodes):,} nodes: ask for fewer groups.")
    if k == 1:
        return Groups(nodes, np.ones((len(nodes), 1)), tuple(notes))
    if not fitted:
        return Groups(nodes, cluster_points(points, k, method, seed=seed).probabilities, (*notes,))

    if not source.dim:
        notes.append("The fit has no dimensions, so the groups come from the graph's spectrum.")
        labels = spectral_clustering(source.graph, k, method, form="regularised", seed=seed).labels
        starts = iter([labels.clip(0)])
    elif refine:
        starts = _smoothed_groups(source, k, method, seed)
    else:
        starts = _groups_of_draws(
            points, (z @ scale for z in pooled(source.draws)), k, method, seed
        )
    if not refine:
        draws = [labels.astype(np.min_scalar_type(k)) for labels in starts]
        total = np.zeros((len(nodes), k))
        for labels in draws:
            total[np.arange(len(nodes)), labels] += 1
        return Groups(nodes, total / len(draws), tuple(notes), draws)

    model = BlockModel(source.graph)
    runs = range(min(max(REFINED_CELLS // (k * source.graph.n_edges), 1), DRAWS))
    draws = [model.memberships(labels, k) for _, labels in zip(runs, starts, strict=False)]
    # A run may swap two groups' numbers on its way.
    draws = [draw[:, linear_sum_assignment(-draws[0].T @ draw)[1]] for draw in draws]
    total = sum(draws, np.zeros((len(nodes), k)))
    return Groups(nodes, total / total.sum(axis=1, keepdims=True), tuple(notes), draws)


def _smoothed_groups(result: Result, k: int, method: str, seed: int) -> Iterator[np.ndarray]:
    """Each draw's groups in a kernel space, where curved groups are round, averaged over walks."""
    kernel, walk = Kernel(result, LANDMARKS, REACH), random_walk(result.graph)

    def smoothed(values: np.ndarray) -> np.ndarray:
        return values + STEPS * walked(walk, values, STEPS)

    def centred(values: np.ndarray) -> np.ndarray:
        return values - values.mean(axis=0)

    axes = principal_axes(centred(smoothed(kernel.mean())), 2 * k, 1)
    draws = [unit_rows(centred(smoothed(values @ axes))) for values in kernel.draws()]
    return _groups_of_draws(unit_rows(np.mean(draws, axis=0)), iter(draws), k, method, seed)


def _groups_of_draws(
    mean: np.ndarray, draws: Iterator[np.ndarray], k: int, method: str, seed: int
) -> Iterator[np.ndarray]:
    """Divide the posterior mean, and put each draw's points into those same groups."""
    sample = mean[np.random.default_rng(seed).permutation(len(mean))[: max(SAMPLE, 10 * k)]]
    parts = cluster_points(sample, k, method, seed=seed)
    rule = _likeliest(sample, parts) if method == "gmm" else _nearest(parts.centres)
    return map(rule, draws)


def _nearest(centres: np.ndarray) -> Any:
    lengths = np.sum(centres**2, axis=1)
    return lambda points: np.argmin(lengths - 2 * points @ centres.T, axis=1)


def _likeliest(sample: np.ndarray, parts: Partition) -> Any:
    from scipy.stats import multivariate_normal

    floor = 1e-4 * sample.var(axis=0).mean() * np.eye(sample.shape[1])
    weights = parts.probabilities.T + 1e-12
    normals = [
        multivariate_normal(centre, np.cov(sample.T, aweights=w, bias=True) + floor)
        for centre, w in zip(parts.centres, weights, strict=True)
    ]
    sizes = np.log(weights.sum(axis=1, keepdims=True))
    return lambda points: np.argmax(sizes + [normal.logpdf(points) for normal in normals], axis=0)
