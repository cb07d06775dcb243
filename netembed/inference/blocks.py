"""Checking a division into groups against the edges, by belief propagation.

Positions have a normal prior, which knows nothing of groups, so they blur the groups' borders. In
a degree-corrected block model a node is weighed by its neighbours' groups directly, and on sparse
graphs belief propagation gives that model's own membership probabilities.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.special import gammaln, logsumexp

from netembed.graph.core import Graph

from .links import edge_rows

# The share of a node's belief that starts in its given group, and that a sweep leaves unchanged.
TRUST, DAMPING = 0.8, 0.4
# The first sweeps use one rate within groups and one between, which cannot chase noise.
SIMPLE_SWEEPS, FULL_SWEEPS = 20, 5
# They are skipped if some group's rate within is below this, as its members avoid each other.
LEAST_WITHIN = 0.7
# The sweeps stop once a node's belief moves less than this on average.
TOLERANCE = 0.01
# The evidence holds only at a fixed point, so its sweeps go further.
EVIDENCE_SWEEPS, EVIDENCE_TOLERANCE = 60, 0.002


class State(NamedTuple):
    beliefs: np.ndarray  # (n, k)
    messages: list[np.ndarray]  # (arcs, k) from each arc's source, and from its target
    rates: np.ndarray  # (k, k) the arcs between groups, over what the degrees alone would give


class BlockModel:
    """The edges as arcs. Those of a two-mode graph run from its first set to its second."""

    def __init__(self, graph: Graph) -> None:
        arcs = edge_rows(graph)
        self.symmetric = not graph.directed and graph.second_mode is None
        if graph.second_mode is not None and not graph.directed:
            arcs = np.where(graph.second_mode[arcs[:, :1]], arcs[:, ::-1], arcs)
        self.ends, m = np.ascontiguousarray(arcs.T), len(arcs)
        ones, shape = np.ones(m, np.float32), (graph.n_nodes, m)
        self.incidence = [sp.csr_array((ones, (end, np.arange(m))), shape) for end in self.ends]
        self.degrees = np.column_stack([part.sum(axis=1) for part in self.incidence])
        if self.symmetric:
            self.degrees[:] = self.degrees.mean(axis=1, keepdims=True)

    def memberships(self, labels: np.ndarray, k: int) -> np.ndarray:
        """(n, k) probabilities, from sweeps that start at the given groups."""
        state = self._start(labels, k)
        within = np.diag(state.rates)
        if within.mean() > 1 and within.min() > LEAST_WITHIN:
            self._settle(state, SIMPLE_SWEEPS, simple=True)
            return self._settle(state, FULL_SWEEPS, simple=False).beliefs
        return self._settle(state, SIMPLE_SWEEPS + FULL_SWEEPS, simple=False).beliefs

    def evidence(self, labels: np.ndarray, k: int) -> float:
        """The log odds of k groups with two rates against one: a BIC on the Bethe estimate."""
        if k == 1:
            return 0.0
        state = self._start(labels, k)
        self._settle(state, EVIDENCE_SWEEPS, simple=True, tolerance=EVIDENCE_TOLERANCE)
        source, target = state.messages
        sent, received = self.degrees.T @ state.beliefs / len(source)
        nodes = logsumexp(self._field(state)[0], axis=1).sum()
        edges = np.log(np.einsum("mk,mk->m", source @ state.rates, target)).sum(dtype=float)
        non_edges = len(source) * (1 + sent @ state.rates @ received)
        # Each of the k! ways to number the groups is a fixed point as good as this one.
        penalty = (k - 1) / 2 * np.log(len(labels)) - gammaln(k + 1)
        return float(nodes - edges + non_edges - penalty)

    def _start(self, labels: np.ndarray, k: int) -> State:
        beliefs = (TRUST * np.eye(k, dtype=np.float32) + (1 - TRUST) / k)[labels]
        state = State(beliefs, [beliefs[end] for end in self.ends], np.ones((k, k), np.float32))
        self._learn_rates(state, simple=False)
        return state

    def _settle(
        self, state: State, sweeps: int, *, simple: bool, tolerance: float = TOLERANCE
    ) -> State:
        for _ in range(sweeps):
            self._learn_rates(state, simple)
            if self._sweep(state) < tolerance:
                break
        return state

    def _learn_rates(self, state: State, simple: bool) -> None:
        beliefs, (source, target), rates = state
        evidence = np.einsum("mk,mk->m", source @ rates, target)[:, None]
        found = rates * (source.T @ (target / evidence))
        expected = np.outer(*self.degrees.T @ beliefs) / len(source)
        if self.symmetric:
            found = (found + found.T) / 2
        if simple:
            within = np.eye(len(rates), dtype=bool)
            found, expected = (
                np.where(within, part[within].sum(), part[~within].sum())
                for part in (found, expected)
            )
        rates[:] = (found + 0.5) / (expected + 0.5)

    def _field(self, state: State) -> tuple[np.ndarray, list[np.ndarray]]:
        """Each node's log odds of each group, and what each end of an arc hears from the other."""
        beliefs, (source, target), rates = state
        heard = [target @ rates.T, source @ rates]
        # Non-edges weigh on a node in proportion to its degree.
        sent, received = self.degrees.T @ beliefs / len(source)
        field = np.log(beliefs.mean(axis=0) + 1e-9) - self.degrees @ [
            rates @ received,
            sent @ rates,
        ]
        for incidence, word in zip(self.incidence, heard, strict=True):
            field += incidence @ np.log(word)
        return field, heard

    def _sweep(self, state: State) -> float:
        """Update the beliefs and messages in place, and return how far the beliefs moved."""
        field, heard = self._field(state)
        # The floor keeps the numbers far from the subnormal ones, which are slow.
        fresh = _normalised(np.exp(np.maximum(field - field.max(axis=1, keepdims=True), -25)))
        for message, end, word in zip(state.messages, self.ends, heard, strict=True):
            # A node tells a neighbour what it believes without that neighbour's word.
            told = _normalised(np.divide(fresh.take(end, 0), word, out=word))
            message *= DAMPING
            message += np.multiply(told, 1 - DAMPING, out=told)
        change = (1 - DAMPING) * (fresh - state.beliefs)
        state.beliefs[:] += change
        return float(np.abs(change).sum() / len(change))


def _normalised(values: np.ndarray) -> np.ndarray:
    values /= (values @ np.ones(values.shape[1], values.dtype))[:, None]
    return values
