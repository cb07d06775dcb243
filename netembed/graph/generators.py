"""Random graphs with a planted structure, for checking a method against a known truth.

Every node has a standard normal position z and a degree offset a. A pair's affinity s is

- "random": 0;
- "distance": -4 |z_i - z_j| / max(dim, 2) ** 0.25;
- "dot": 2 z_i . z_j / sqrt(dim), and "opposites" its negative;
- "blocks": log(4 k) within one of k = dim + 1 groups, and 0 between groups.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from .core import Graph
from .merging import pattern
from .options import check_choice

KINDS = ("random", "distance", "dot", "opposites", "blocks")
MAX_DENSE_NODES = 10_000
# The share of proposed pairs that `planted_sparse` keeps. Less is sharper, and slower.
ACCEPTANCE = 0.05
BATCH = 1_000_000

PairFunction = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Planted:
    """A generated graph, on nodes 0 to n - 1, and the truth behind it.

    Attributes:
        graph: The graph, isolated nodes included.
        positions: (n, dim) latent positions; for "blocks", a one-hot row for the node's group.
        groups: Each node's group for "blocks", otherwise None.
        dim: The planted dimension, 0 for "random".
    """

    graph: Graph
    positions: np.ndarray
    groups: np.ndarray | None
    dim: int
    _probability: PairFunction

    def probability(self, pairs: Any) -> np.ndarray:
        """The true probability of an edge for each pair of ids."""
        return self._probability(*self.graph.pair_rows(pairs).T)


def planted(
    kind: str,
    n: int,
    dim: int,
    degree: float,
    seed: int = 0,
    spread: float = 0.0,
    *,
    directed: bool = False,
    asymmetry: float = 0.0,
    two_mode: bool = False,
) -> Planted:
    """Draw each pair with probability sigmoid(s + a_i + a_j + level), for up to 10,000 nodes.

    Args:
        kind: "random", "distance", "dot", "opposites" or "blocks".
        n: The number of nodes.
        dim: The latent dimension. "blocks" has dim + 1 groups, and "random" ignores it.
        degree: The expected mean degree (out-degree if directed), which sets the level.
        seed: Seeds the positions, offsets and edges.
        spread: The standard deviation of the offsets; 1 gives heavy-tailed degrees.
        directed: Draw (a, b) and (b, a) separately, with sender and receiver offsets.
        asymmetry: If directed, the weight of a flow that offsets cannot explain: a rotation in the
            first two coordinates, or from each block to the next. It needs dim >= 2.
        two_mode: Make the last n // 2 nodes a second set, and link only across the sets.
    """
    if n > MAX_DENSE_NODES:
        raise ValueError(f"planted() is for up to {MAX_DENSE_NODES:,} nodes; use planted_sparse().")
    rng = np.random.default_rng(seed)
    truth = _Truth(kind, n, dim, degree, rng, spread, directed, asymmetry, two_mode)

    def logit(i: np.ndarray, j: np.ndarray) -> np.ndarray:
        value = truth.affinity(i, j) + truth.sender[i] + truth.receiver[j]
        return np.where(truth.allowed(i, j), value, -np.inf)

    i, j = np.nonzero(~np.eye(n, dtype=bool)) if directed else np.triu_indices(n, 1)
    batches = range(0, len(i), BATCH)
    logits = np.concatenate([logit(i[k : k + BATCH], j[k : k + BATCH]) for k in batches])
    level = _solve(lambda level: expit(logits + level).sum(), truth.n_edges)
    linked = rng.random(len(i)) < expit(logits + level)
    return truth.planted(i[linked], j[linked], lambda i, j: expit(logit(i, j) + level))


def planted_sparse(
    kind: str,
    n: int,
    dim: int,
    degree: float,
    seed: int = 0,
    spread: float = 0.0,
    *,
    directed: bool = False,
    asymmetry: float = 0.0,
    two_mode: bool = False,
) -> Planted:
    """Like `planted`, in time and memory proportional to the number of edges.

    A pair has probability 1 - exp(-c exp(a_i + a_j) w), where w is sigmoid(s + level) with a mean
    of 0.05, or exp(s) for "blocks". Pairs drawn twice merge, so a small graph or one with large
    hubs falls a little short of `degree`.
    """
    rng = np.random.default_rng(seed)
    truth = _Truth(kind, n, dim, degree, rng, spread, directed, asymmetry, two_mode)
    sender, receiver = np.exp(truth.sender), np.exp(truth.receiver)
    sender, receiver = sender / sender.sum(), receiver / receiver.sum()

    def propose(size: int) -> tuple[np.ndarray, np.ndarray]:
        i, j = (np.repeat(np.arange(n), rng.multinomial(size, p)) for p in (sender, receiver))
        return i, rng.permutation(j)

    trial = propose(BATCH // 4)
    affinity = truth.affinity(*trial)
    level = _solve(lambda level: expit(affinity + level).mean(), ACCEPTANCE)

    def acceptance(i: np.ndarray, j: np.ndarray) -> np.ndarray:
        s = truth.affinity(i, j)
        share = np.exp(s - truth.ceiling) if np.isfinite(truth.ceiling) else expit(s + level)
        return share * truth.allowed(i, j)

    n_proposals = truth.n_edges / acceptance(*trial).mean()

    def edges() -> Iterator[np.ndarray]:
        total, batch = rng.poisson(n_proposals), max(BATCH, 4 * n)
        for done in range(0, total, batch):
            i, j = propose(min(batch, total - done))
            linked = rng.random(len(i)) < acceptance(i, j)
            yield np.stack([i[linked], j[linked]])

    def probability(i: np.ndarray, j: np.ndarray) -> np.ndarray:
        rate = n_proposals * sender[i] * receiver[j] * acceptance(i, j)
        return -np.expm1(-rate if directed else -2 * rate)

    source, target = np.concatenate([np.empty((2, 0), int), *edges()], axis=1)
    return truth.planted(source, target, probability)


class _Truth:
    """The latent variables that both generators draw from."""

    def __init__(
        self,
        kind: str,
        n: int,
        dim: int,
        degree: float,
        rng: np.random.Generator,
        spread: float,
        directed: bool,
        asymmetry: float,
        two_mode: bool,
    ) -> None:
        check_choice("kind", kind, KINDS)
        self.kind, self.directed, self.asymmetry = kind, directed, asymmetry
        self.dim = 0 if kind == "random" else dim
        most = 2 * (n // 2) * (n - n // 2) / max(n, 1) if two_mode else n - 1
        if not 0 < degree < most:
            raise ValueError(f"With {n} nodes the degree must be between 0 and {most:g}.")
        if kind != "random" and dim < 1:
            raise ValueError(f"A {kind!r} graph needs dim >= 1; for no structure use 'random'.")
        if asymmetry and not (directed and self.dim >= 2):
            raise ValueError("asymmetry needs directed=True and a dimension of 2 or more.")

        self.n_edges = n * degree / (1 if directed else 2)
        self.z = rng.normal(size=(n, self.dim))
        self.groups = rng.integers(dim + 1, size=n) if kind == "blocks" else None
        self.sender = spread * rng.normal(size=n)
        self.receiver = spread * rng.normal(size=n) if directed else self.sender
        self.second_mode = np.arange(n) >= n - n // 2 if two_mode else None
        self.within = np.log(4.0 * (dim + 1))
        # The largest affinity, for the kinds whose mean is not far below it.
        self.ceiling = {"random": 0, "blocks": max(self.within, abs(asymmetry))}.get(kind, np.inf)

    def affinity(self, i: np.ndarray, j: np.ndarray) -> np.ndarray:
        if self.groups is not None:
            step = (self.groups[j] - self.groups[i]) % (self.dim + 1)
            flow = (step == 1).astype(float) - (step == self.dim)
            return self.within * (step == 0) + self.asymmetry * flow
        if self.kind == "random":
            return np.zeros(len(i))
        a, b = self.z.take(i, axis=0), self.z.take(j, axis=0)
        flow = self.asymmetry * (a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]) if self.asymmetry else 0
        if self.kind == "distance":
            a -= b
            return flow - 4 * np.sqrt(np.einsum("md,md->m", a, a)) / max(self.dim, 2) ** 0.25
        sign = 1 if self.kind == "dot" else -1
        return flow + sign * 2 * np.einsum("md,md->m", a, b) / np.sqrt(self.dim)

    def allowed(self, i: np.ndarray, j: np.ndarray) -> np.ndarray:
        return i != j if self.second_mode is None else self.second_mode[i] != self.second_mode[j]

    def planted(self, source: np.ndarray, target: np.ndarray, probability: PairFunction) -> Planted:
        n = len(self.z)
        adjacency = pattern(source, target, n, self.directed)
        graph = Graph(list(range(n)), adjacency, self.directed, second_mode=self.second_mode)
        positions = self.z if self.groups is None else np.eye(self.dim + 1)[self.groups]
        return Planted(graph, positions, self.groups, self.dim, probability)


def _solve(increasing: Callable[[float], float], wanted: float) -> float:
    return brentq(lambda level: increasing(level) - wanted, -60, 60, xtol=1e-6)
