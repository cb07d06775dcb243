"""Groups of nodes, and how sure a fit is of them."""

__lazy_modules__ = ["scipy.stats"]

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.sparse.csgraph import min_weight_full_bipartite_matching
from scipy.stats import multivariate_normal

from netembed.fitting.result import Result
from netembed.graph.core import Graph
from netembed.graph.ids import NodeIndex
from netembed.graph.messages import count
from netembed.graph.options import check_choice
from netembed.model.network import weight_scale
from netembed.toolbox.checks import check_counts, check_seed
from netembed.toolbox.clustering import METHODS, cluster_points
from netembed.toolbox.spectral_groups import spectral_clustering

from .blocks import BlockModel
from .draws import pooled, spaced
from .geometry import metric, vectors
from .group_count import count_in_graph, count_in_points
from .group_space import GroupSpace

# Centres are found on at most this many nodes, and the rest join the nearest.
SAMPLE = 10_000
# As many draws are refined as keep the edges times the groups within this, and at least one.
REFINED_CELLS, MOST_REFINED = 400_000, 8
# None are if the links hold this many times k + 1 groups.
FINER = 2
MOST_ON_A_LINE = 4
# A mixture's group is as wide as if it also held so many points of a draw's noise. A small group
# counts as one of the second size.
NOISY_POINTS, SMALL_GROUP = 4, 16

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
        refine: Whether a fit's groups use its edges as well as its positions. The positions are
            then averaged over walks, and a block model sharpens and calibrates the groups where
            it suits the graph.
        seed: The same seed gives the same groups.
    """
    check_choice("method", str(method), METHODS)
    check_seed(seed)
    nodes, points = vectors(source)
    fitted, notes = isinstance(source, Result), []
    refine = refine and fitted
    space = GroupSpace(source) if refine and source.dim else None
    if k is None:
        k, note = _count(source, points, space, method, refine, seed)
        notes.append(note)
    check_counts(k=k)
    if k > len(nodes):
        raise ValueError(f"k={k} is more than the {len(nodes):,} nodes: ask for fewer groups.")
    if k > 1 and not points.shape[1]:
        outcome = "the groups start from the graph's spectrum" if refine else "all are as likely"
        notes.append(f"There are no dimensions to divide, so {outcome}.")

    if k == 1 or not (refine or points.shape[1]):
        return Groups(nodes, np.full((len(nodes), k), 1 / k), tuple(notes))
    if not fitted:
        return Groups(
            nodes, cluster_points(points, k, method, seed=seed).probabilities, tuple(notes)
        )
    draws = _divisions(source, space, k, method, seed)
    # A block model misreads a graph that has far more groups than it may use.
    if refine and not (space and space.least_groups >= FINER * (k + 1)):
        draws = _refined(source.graph, draws, k)
    total = sum((d if d.ndim > 1 else np.eye(k)[d] for d in draws), np.zeros((len(nodes), k)))
    return Groups(nodes, total / total.sum(axis=1, keepdims=True), tuple(notes), draws)


def _count(
    source: Any, points: np.ndarray, space: GroupSpace | None, method: str, links: bool, seed: int
) -> tuple[int, str]:
    """The number of groups among the points or in the pattern of `links`, and a note."""

    def in_points() -> tuple[int, str]:
        if not isinstance(source, Result):
            return count_in_points(points, points, method, seed)
        scale = metric(source)
        return count_in_points(points @ scale, source.draws[0, -1] @ scale, method, seed)

    def in_links() -> tuple[int, str]:
        least, divided = (space.least_groups, not source.graph.directed) if space else (1, False)
        return count_in_graph(source.graph, seed, least, divided)

    if not (links and space):
        return in_links() if links else in_points()
    # Each sees groups that the other misses. Only the points hold the weights and the direction.
    first, second = (in_points, in_links) if weight_scale(source.graph) else (in_links, in_points)
    found = first()
    return found if found[0] > 1 else second()


def _divisions(
    result: Result, space: GroupSpace | None, k: int, method: str, seed: int
) -> list[np.ndarray]:
    """(n,) groups for each of some draws: the mean is divided, and the draws join its groups."""
    # The fit drops weak dimensions, and a line cannot part many groups that the spectrum can.
    crowded = result.dim == 1 and MOST_ON_A_LINE < k <= np.sum(~result.graph.isolated)
    if not result.dim or space and crowded:
        spectral = spectral_clustering(result.graph, k, method, form="regularised", seed=seed)
        return [spectral.labels.clip(0)]
    mean, draws = space.points(k) if space else (result.embedding, pooled(result.draws))
    scale = np.eye(mean.shape[1], dtype=np.float32) if space else metric(result)
    rows = np.random.default_rng(seed).permutation(len(mean))[: max(SAMPLE, 10 * k)]
    sample, noise = mean[rows] @ scale, (draws[0][rows] - mean[rows]) @ scale
    if method == "gmm":
        rule = _likeliest(sample, noise, k, seed)
    else:
        rule = _nearest(cluster_points(sample, k, method, seed=seed).centres)
    return [rule(points @ scale).astype(np.min_scalar_type(k)) for points in draws]


def _refined(graph: Graph, starts: list[np.ndarray], k: int) -> list[np.ndarray]:
    """The block model's (n, k) memberships, starting from each of a few divisions."""
    model, runs = BlockModel(graph), np.clip(REFINED_CELLS // (k * graph.n_edges), 1, MOST_REFINED)
    draws = [model.memberships(starts[run], k) for run in spaced(runs, len(starts))]
    # A run may swap two groups' numbers on its way. Adding 1 keeps every match possible.
    overlaps = (sp.csr_array(1 + draws[0].T @ draw) for draw in draws)
    orders = (min_weight_full_bipartite_matching(both, maximize=True)[1] for both in overlaps)
    return [draw[:, order] for draw, order in zip(draws, orders, strict=True)]


def _nearest(centres: np.ndarray) -> Rule:
    lengths = np.sum(centres**2, axis=1)
    return lambda points: np.argmin(lengths - 2 * points @ centres.T, axis=1)


def _likeliest(sample: np.ndarray, noise: np.ndarray, k: int, seed: int) -> Rule:
    """A mixture's rule, with each group widened by the `noise` of a draw around the mean."""
    floor = 1e-4 * sample.var(axis=0).mean() * np.eye(sample.shape[1]) + np.cov(noise.T)
    # Few points would let a group shrink onto some that happen to be in line.
    share = NOISY_POINTS / max(len(sample) / k, SMALL_GROUP)
    parts = cluster_points(sample, k, "gmm", seed=seed, reg_covar=share * np.diag(floor).mean())
    weights = parts.probabilities.T + 1e-12
    normals = [
        multivariate_normal(centre, np.cov(sample.T, aweights=w, bias=True) + floor)
        for centre, w in zip(parts.centres, weights, strict=True)
    ]
    sizes = np.log(weights.sum(axis=1, keepdims=True))
    return lambda points: np.argmax(sizes + [normal.logpdf(points) for normal in normals], axis=0)
