"""Checking a division into groups against the edges, by belief propagation.

Positions have a normal prior, which knows nothing of groups, so they blur the groups' borders. In
a degree-corrected block model a node is weighed by its neighbours' groups directly, and on sparse
graphs belief propagation gives that model's own membership probabilities.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.special import entr, gammaln, logsumexp

from netembed.graph.core import Graph
from netembed.model.network import weight_scale

from .links import edge_rows

# The share of a node's belief that starts in its given group, and that a sweep leaves unchanged.
TRUST, DAMPING = 0.8, 0.4
# The first sweeps use one rate within groups and one between, which cannot chase noise.
SIMPLE_SWEEPS, FULL_SWEEPS = 20, 5
# A group with a lower rate within may be a poor start, or its members may avoid each other. The
# sweeps then run both with and without those first ones, and the likelier outcome stands.
LEAST_WITHIN = 0.7
# The sweeps stop once a node's belief moves less than this on average.
TOLERANCE = 0.01
# The evidence holds only at a fixed point, so its sweeps go further.
EVIDENCE_SWEEPS, EVIDENCE_TOLERANCE = 60, 0.002
# Weighted edges are split at the quantiles that would make this many equal layers.
LAYERS = 3


class Arcs(NamedTuple):
    """Some of the edges. Those of a two-mode graph run from its first set to its second."""

    ends: np.ndarray  # (2, arcs) sources and targets
    incidence: list[sp.csr_array]  # (n, arcs) for each end
    degrees: np.ndarray  # (n, 2) sent and received
    symmetric: bool


class BlockModel:
    """A graph's edges, in layers by weight. The layers share the groups, and nothing else."""

    def __init__(self, graph: Graph) -> None:
        rows, n = edge_rows(graph), graph.n_nodes
        if graph.second_mode is not None and not graph.directed:
            rows = np.where(graph.second_mode[rows[:, :1]], rows[:, ::-1], rows)
        layers = [rows]
        if weight_scale(graph) is not None:
            weights = graph.adjacency[rows[:, 0], rows[:, 1]]
            # Each bound is taken from both sides, so that ties cannot leave a single layer.
            bounds = np.quantile(weights, np.arange(1, LAYERS) / LAYERS)
            level = sum(np.searchsorted(bounds, weights, side) for side in ("left", "right"))
            layers = [rows[level == value] for value in np.unique(level)]
        symmetric = not graph.directed and graph.second_mode is None
        self._layers = [_arcs(layer, n, symmetric) for layer in layers]

    def memberships(self, labels: np.ndarray, k: int) -> np.ndarray:
        """(n, k) probabilities, from sweeps that start at the given groups."""
        free = Propagation(self._layers, labels, k)
        within = [np.diag(layer.rates) for layer in free.layers]
        cohesive, outcomes = [rates for rates in within if rates.mean() > 1], []
        if cohesive:
            guided = Propagation(self._layers, labels, k)
            guided.settle(SIMPLE_SWEEPS, TOLERANCE, simple=True)
            guided.settle(FULL_SWEEPS, TOLERANCE, simple=False)
            if any(rates.min() > LEAST_WITHIN for rates in cohesive):
                return guided.beliefs
            outcomes.append(guided.beliefs)
        free.settle(SIMPLE_SWEEPS + FULL_SWEEPS, TOLERANCE, simple=False)
        return max([free.beliefs, *outcomes], key=self._fit)

    def _fit(self, beliefs: np.ndarray) -> float:
        """The log-likelihood of the likeliest groups, which unlike Bethe's needs no fixed point."""
        labels, k, total = beliefs.argmax(axis=1), beliefs.shape[1], 0.0
        for arcs in self._layers:
            counts = np.bincount([k, 1] @ labels[arcs.ends], minlength=k * k).reshape(k, k)
            counts = (counts + counts.T) / 2 if arcs.symmetric else counts
            total += entr([counts.sum(axis=0), counts.sum(axis=1)]).sum() - entr(counts).sum()
        return round(total, 3)  # so that renumbering the groups cannot break a tie

    def evidence(self, labels: np.ndarray, k: int) -> float:
        """The log odds of k groups with two rates against one: a BIC on the Bethe estimate."""
        if k == 1:
            return 0.0
        state = Propagation(self._layers, labels, k)
        state.settle(EVIDENCE_SWEEPS, EVIDENCE_TOLERANCE, simple=True)
        nodes = logsumexp(state.field(), axis=1).sum()
        twice = sum(layer.counted_twice(state.beliefs) for layer in state.layers)
        # Each of the k! ways to number the groups is a fixed point as good as this one.
        return float(nodes - twice + gammaln(k + 1) - (k - 1) / 2 * np.log(len(labels)))


class Propagation:
    """The nodes' (n, k) beliefs, and the messages that lead to them."""

    def __init__(self, layers: list[Arcs], labels: np.ndarray, k: int) -> None:
        self.beliefs = (TRUST * np.eye(k, dtype=np.float32) + (1 - TRUST) / k)[labels]
        self.layers = [Messages(arcs, self.beliefs) for arcs in layers]

    def field(self) -> np.ndarray:
        """Each node's log odds of each group."""
        sizes = np.log(self.beliefs.mean(axis=0) + 1e-9)
        return sizes + sum(layer.listen(self.beliefs) for layer in self.layers)

    def settle(self, sweeps: int, tolerance: float, *, simple: bool) -> None:
        for _ in range(sweeps):
            for layer in self.layers:
                layer.learn_rates(self.beliefs, simple)
            field = self.field()
            # The floor keeps the numbers far from the subnormal ones, which are slow.
            fresh = _normalised(np.exp(np.maximum(field - field.max(axis=1, keepdims=True), -25)))
            for layer in self.layers:
                layer.tell(fresh)
            change = (1 - DAMPING) * (fresh - self.beliefs)
            self.beliefs += change
            if np.abs(change).sum() < tolerance * len(change):
                break


class Messages:
    """What the two ends of a layer's arcs tell each other, as (arcs, k) arrays."""

    def __init__(self, arcs: Arcs, beliefs: np.ndarray) -> None:
        self._arcs, self._told = arcs, [beliefs[end] for end in arcs.ends]
        # The arcs between groups, over what the degrees alone would give.
        self.rates = np.ones((beliefs.shape[1],) * 2, np.float32)
        self.learn_rates(beliefs, simple=False)

    def learn_rates(self, beliefs: np.ndarray, simple: bool) -> None:
        source, target = self._told
        found = self.rates * (source.T @ (target / self._agreement()[:, None]))
        expected = np.outer(*self._shares(beliefs)) * len(source)
        if self._arcs.symmetric:
            found = (found + found.T) / 2
        if simple:
            within = np.eye(len(found), dtype=bool)
            found, expected = (
                np.where(within, part[within].sum(), part[~within].sum())
                for part in (found, expected)
            )
        self.rates = (found + 0.5) / (expected + 0.5)

    def listen(self, beliefs: np.ndarray) -> np.ndarray:
        """What the layer adds to each node's log odds of each group."""
        (source, target), (sent, received) = self._told, self._shares(beliefs)
        self._heard = [target @ self.rates.T, source @ self.rates]
        # Non-edges weigh on a node in proportion to its degree.
        field = -self._arcs.degrees @ [self.rates @ received, sent @ self.rates]
        for incidence, word in zip(self._arcs.incidence, self._heard, strict=True):
            field += incidence @ np.log(word)
        return field

    def tell(self, beliefs: np.ndarray) -> None:
        """A node tells a neighbour what it believes without that neighbour's word."""
        for message, end, word in zip(self._told, self._arcs.ends, self._heard, strict=True):
            fresh = _normalised(np.divide(beliefs.take(end, 0), word, out=word))
            message *= DAMPING
            message += np.multiply(fresh, 1 - DAMPING, out=fresh)

    def counted_twice(self, beliefs: np.ndarray) -> float:
        """The log-likelihood of the pairs, which the fields of both their ends hold."""
        (sent, received), agreement = self._shares(beliefs), self._agreement()
        non_edges = len(agreement) * (1 + sent @ self.rates @ received)
        return float(np.log(agreement).sum(dtype=float) - non_edges)

    def _agreement(self) -> np.ndarray:
        return np.einsum("mk,mk->m", self._told[0] @ self.rates, self._told[1])

    def _shares(self, beliefs: np.ndarray) -> np.ndarray:
        """(2, k) each group's share of the arcs' sources, and of their targets."""
        return self._arcs.degrees.T @ beliefs / len(self._told[0])


def _arcs(rows: np.ndarray, n: int, symmetric: bool) -> Arcs:
    ends, m = np.ascontiguousarray(rows.T), len(rows)
    incidence = [sp.csr_array((np.ones(m, "f"), (end, np.arange(m))), (n, m)) for end in ends]
    degrees = np.column_stack([part.sum(axis=1) for part in incidence])
    if symmetric:
        degrees[:] = degrees.mean(axis=1, keepdims=True)
    return Arcs(ends, incidence, degrees, symmetric)


def _normalised(values: np.ndarray) -> np.ndarray:
    values /= (values @ np.ones(values.shape[1], values.dtype))[:, None]
    return values
