"""Weighted random walks with node2vec's second-order bias, in memory linear in the edges."""

import numpy as np
import scipy.sparse as sp

from netembed.toolbox.graph_matrices import transition_matrix

END = -1  # fills a walk after it reaches a sink
_WALKERS = 1 << 15  # advanced together


def random_walks(
    adjacency: sp.csr_array,
    starts: np.ndarray,
    length: int,
    rng: np.random.Generator,
    p: float = 1.0,
    q: float = 1.0,
) -> np.ndarray:
    """Return (len(starts), length) rows of nodes, with `END` after a sink.

    After t>v, the step to x has v>x's weight times 1/p if x is t, 1 if x>t is a link, else 1/q.
    """
    stepper = _Stepper(adjacency, p, q, rng)
    walks = np.full((len(starts), length), END, np.int32)
    walks[:, 0] = starts
    for first in range(0, len(starts), _WALKERS):
        part = walks[first : first + _WALKERS].T.copy()
        moving = np.arange(part.shape[1])
        for step in range(1, length):
            moving = moving[stepper.degree[part[step - 1, moving]] > 0]
            here = part[step - 1, moving]
            if step == 1 or p == q == 1:
                part[step, moving] = stepper.by_weight(here)
            else:
                part[step, moving] = stepper.biased(part[step - 2, moving], here)
        walks[first : first + _WALKERS] = part.T
    return walks


class _Stepper:
    def __init__(
        self, adjacency: sp.csr_array, p: float, q: float, rng: np.random.Generator
    ) -> None:
        self.p, self.q, self.rng = p, q, rng
        self.n = adjacency.shape[0]
        self.first, self.targets = adjacency.indptr, adjacency.indices
        self.degree = np.diff(adjacency.indptr)
        self.equal_weights = bool((adjacency.data == adjacency.data[:1]).all())
        self.shares = transition_matrix(adjacency).data
        self.running_share = np.r_[0, np.cumsum(self.shares)]
        self.arc_keys = np.repeat(np.arange(self.n) * self.n, self.degree) + self.targets

    def by_weight(self, here: np.ndarray) -> np.ndarray:
        first, degree, draw = self.first[here], self.degree[here], self.rng.random(len(here))
        if self.equal_weights:
            return self.targets[first + (draw * degree).astype(np.intp)]
        arc = np.searchsorted(self.running_share, self.running_share[first] + draw, "right") - 1
        return self.targets[np.clip(arc, first, first + degree - 1)]

    def biased(self, before: np.ndarray, here: np.ndarray) -> np.ndarray:
        chosen, waiting, tries = np.empty_like(here), np.arange(len(here)), 0
        ceiling = max(1, 1 / self.q)
        # A return that is likelier than the ceiling allows gets the excess as a strip of its own,
        # so that a small p does not raise the ceiling of every other step.
        excess = np.zeros(len(here))
        if 1 / self.p > ceiling:
            arc, linked = self._find(here, before)
            excess = (1 / self.p - ceiling) * self.shares[arc] * linked
        while len(waiting):
            height = self.rng.random(len(waiting)) * (ceiling + excess[waiting])
            proposed = self.by_weight(here[waiting])
            chosen[waiting] = np.where(height > ceiling, before[waiting], proposed)
            factor = self._factor(before[waiting], proposed)
            waiting = waiting[(factor <= height) & (height <= ceiling)]
            # Once rejection has cost as much as listing the neighbours, list them. Both draws are
            # exact, so extreme p and q neither bias nor stall the walk.
            tries += 1
            listed = self.degree[here[waiting]] <= tries
            rows, waiting = waiting[listed], waiting[~listed]
            if len(rows):
                chosen[rows] = self._by_listing(before[rows], here[rows])
        return chosen

    def _by_listing(self, before: np.ndarray, here: np.ndarray) -> np.ndarray:
        degree = self.degree[here]
        offsets = np.cumsum(degree) - degree
        walker = np.repeat(np.arange(len(here)), degree)
        arcs = np.arange(len(walker)) + (self.first[here] - offsets)[walker]
        weights = self.shares[arcs] * self._factor(before[walker], self.targets[arcs])
        # Of independent exponential clocks, each is first in proportion to its rate.
        clocks = self.rng.exponential(size=len(arcs)) / weights
        winners = np.flatnonzero(clocks == np.minimum.reduceat(clocks, offsets)[walker])
        return self.targets[arcs[winners[np.searchsorted(winners, offsets)]]]

    def _factor(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        onward = 1 if self.q == 1 else np.where(self._find(after, before)[1], 1, 1 / self.q)
        return np.where(after == before, 1 / self.p, onward)

    def _find(self, source: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The position of each arc, and whether it exists."""
        keys = source.astype(np.int64) * self.n + target
        arc = np.searchsorted(self.arc_keys, keys).clip(max=len(self.arc_keys) - 1)
        return arc, self.arc_keys[arc] == keys
