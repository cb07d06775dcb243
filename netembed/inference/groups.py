"""Groups of nodes, and how sure a fit is of them."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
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
from .wide import Kernel, principal_axes, random_walk, walked

# The kernel that groups are first sought in, and the steps of the walk that averages it.
LANDMARKS, REACH, STEPS = 256, 0.1, 7
# Centres are found on at most this many nodes, and the rest join the nearest.
SAMPLE = 10_000
# As many draws are refined as keep the edges times the groups within this, and at least one.
REFINED_CELLS = 4_000_000

Rule = Callable[[np.ndarray], np.ndarray]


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
    fitted, notes = isinstance(source, Result), []
    refine = refine and fitted and weight_scale(source.graph) is None
    if k is None:
        k, note = count_in_graph(source.graph, seed) if refine else (1, "")
        # Direction, or a graph too dense for the count, may hold groups that only the fit sees.
        if not refine or k == 1 and source.dim:
            k, note = count_in_points(points @ metric(source) if fitted else points, method, seed)
        notes.append(note)
    check_counts(k=k)
    if k > len(nodes):
        raise ValueError(f"k={k} is more than the {len(nodes):,} nodes: ask for fewer groups.")
    if k > 1 and not points.shape[1]:
        outcome = "the groups start from the graph's spectrum" if refine else "all are as likely"
        notes.append(f"There are no dimensions to divide, so {outcome}.")

    draws: list[np.ndarray] = []
    if k == 1 or not (refine or points.shape[1]):
        probabilities = np.full((len(nodes), k), 1 / k)
    elif not fitted:
        probabilities = cluster_points(points, k, method, seed=seed).probabilities
    else:
        draws = (_refined if refine else _plain)(source, k, method, seed)
        one_hot = (draw if refine else np.eye(k)[draw] for draw in draws)
        probabilities = sum(one_hot, np.zeros((len(nodes), k)))
        probabilities /= probabilities.sum(axis=1, keepdims=True)
    return Groups(nodes, probabilities, tuple(notes), draws)


def _plain(result: Result, k: int, method: str, seed: int) -> list[np.ndarray]:
    """Every draw's groups, in the model's own distance."""
    scale = metric(result)
    draws = (z @ scale for z in pooled(result.draws))
    groups = _groups_of_draws(result.embedding @ scale, draws, k, method, seed)
    return [labels.astype(np.min_scalar_type(k)) for labels in groups]


def _refined(result: Result, k: int, method: str, seed: int) -> list[np.ndarray]:
    """The block model's memberships, starting from each of a few draws' groups."""
    graph = result.graph
    if result.dim:
        starts = _smoothed_groups(result, k, method, seed)
    else:
        spectral = spectral_clustering(graph, k, method, form="regularised", seed=seed)
        starts = iter([spectral.labels.clip(0)])
    model, runs = BlockModel(graph), max(REFINED_CELLS // (k * graph.n_edges), 1)
    draws = [model.memberships(labels, k) for labels in islice(starts, runs)]
    # A run may swap two groups' numbers on its way.
    return [draw[:, linear_sum_assignment(-draws[0].T @ draw)[1]] for draw in draws]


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
    first = next(draws)
    rule = _likeliest(sample, parts, first - mean) if method == "gmm" else _nearest(parts.centres)
    return map(rule, chain([first], draws))


def _nearest(centres: np.ndarray) -> Rule:
    lengths = np.sum(centres**2, axis=1)
    return lambda points: np.argmin(lengths - 2 * points @ centres.T, axis=1)


def _likeliest(sample: np.ndarray, parts: Partition, noise: np.ndarray) -> Rule:
    """The mixture's rule, with each group widened by the `noise` of a draw around the mean."""
    from scipy.stats import multivariate_normal

    floor = 1e-4 * sample.var(axis=0).mean() * np.eye(sample.shape[1]) + np.cov(noise.T)
    weights = parts.probabilities.T + 1e-12
    normals = [
        multivariate_normal(centre, np.cov(sample.T, aweights=w, bias=True) + floor)
        for centre, w in zip(parts.centres, weights, strict=True)
    ]
    sizes = np.log(weights.sum(axis=1, keepdims=True))
    return lambda points: np.argmax(sizes + [normal.logpdf(points) for normal in normals], axis=0)
