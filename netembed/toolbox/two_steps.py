"""Paths of two steps, each weighed by the reciprocal of its middle node's degree.

Their sum for a pair is its resource allocation, which the pair's own edge has no part in. Paths
follow the arcs of a directed graph, and ignore weights.
"""

import numpy as np
import scipy.sparse as sp

from netembed.graph.core import Graph

# Pairs are looked up this many at a time, which bounds the memory that their neighbours take.
BATCH = 2048
Degrees = tuple[np.ndarray, np.ndarray]


class TwoSteps:
    """A graph's paths of two steps."""

    def __init__(self, graph: Graph) -> None:
        self._leaving = _Neighbours(graph.adjacency)
        self._entering = _Neighbours(graph.adjacency.T.tocsr()) if graph.directed else self._leaving
        self._weight = 1 / np.maximum(graph.degree, 1)

    def between(self, rows: np.ndarray) -> np.ndarray:
        """The sum for each of (m, 2) row numbers, in time that grows with the smaller degree."""
        batches = (rows[start : start + BATCH].T for start in range(0, len(rows), BATCH))
        return np.concatenate([np.empty(0), *(self._between(*batch) for batch in batches)])

    def across(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The (rows, columns) sums from each of `rows` to each of `columns`."""
        first, second = self._leaving.pattern[rows], self._entering.pattern[columns]
        # Numbering only the nodes in between keeps the time apart from the graph's size.
        middle, places = np.unique(np.r_[first.indices, second.indices], return_inverse=True)
        steps = (self._weight[first.indices], places[: first.nnz], first.indptr)
        onward = (second.data, places[first.nnz :], second.indptr)
        left = sp.csr_array(steps, (len(rows), len(middle)))
        return (left @ sp.csc_array(onward, (len(middle), len(columns)))).toarray()

    def degrees(self, first: np.ndarray, second: np.ndarray) -> Degrees:
        """The number of steps that leave each of `first`, and that enter each of `second`."""
        return self._leaving.count[first], self._entering.count[second]

    def sample(self, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """(m, 2) ends of random paths, and the (m,) number of such pairs that each stands for."""
        ends = np.cumsum(self._entering.count * self._weight * self._leaving.count)
        if not ends[-1]:
            return np.empty((0, 2), int), np.empty(0)
        middle = np.searchsorted(ends, (np.arange(count) + rng.random()) * ends[-1] / count)
        rows = np.column_stack([side.pick(middle, rng) for side in (self._entering, self._leaving)])
        rows, repeats = np.unique(rows, axis=0, return_counts=True)
        return rows, repeats * ends[-1] / count / self.between(rows)

    def _between(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        total = np.empty(len(first))
        ahead = np.less_equal(*self.degrees(first, second))
        total[ahead] = self._shared(self._leaving, first[ahead], self._entering, second[ahead])
        total[~ahead] = self._shared(self._entering, second[~ahead], self._leaving, first[~ahead])
        return total

    def _shared(
        self, few: "_Neighbours", listed: np.ndarray, many: "_Neighbours", searched: np.ndarray
    ) -> np.ndarray:
        pair, middle = few.pattern[listed].tocoo().coords
        found = many.holds(searched[pair], middle)
        return np.bincount(pair[found], self._weight[middle[found]], len(listed))


class _Neighbours:
    """Each node's neighbours on one side."""

    def __init__(self, links: sp.csr_array) -> None:
        ones = np.ones(links.nnz, bool)
        self.pattern = sp.csr_array((ones, links.indices, links.indptr), links.shape)
        self.count = np.diff(links.indptr)
        # SciPy's own look-up reads a hub's whole row for each pair.
        self._keys = self._key(np.repeat(np.arange(len(self.count)), self.count), links.indices)

    def holds(self, nodes: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
        keys = self._key(nodes, neighbours)
        return self._keys.take(np.searchsorted(self._keys, keys), mode="clip") == keys

    def pick(self, nodes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self.pattern.indices[self.pattern.indptr[nodes] + rng.integers(self.count[nodes])]

    def _key(self, nodes: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
        return nodes.astype(np.int64) * len(self.count) + neighbours
