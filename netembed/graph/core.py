"""The checked graph that every method works on."""

__lazy_modules__ = ["scipy.sparse.csgraph"]

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from .attributes import Attributes
from .ids import NodeIndex
from .messages import count


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """Node ids and their links. Build one with `as_graph` or `read_graph`.

    Attributes:
        nodes: The ids; row i of every array belongs to `nodes[i]`.
        adjacency: (n, n) positive weights, with sorted indices and no loops. Entry (i, j) is the
            link from i to j; it is symmetric unless `directed`.
        directed: Whether (a, b) and (b, a) are different pairs.
        weighted: Whether any entry differs from 1.
        second_mode: For a two-mode graph, True for the nodes of the second set.
        unknown: (n, n) pattern of the pairs that are neither edges nor non-edges.
        notes: What was merged, left out or assumed on the way in.
        attributes: The scores of the node attributes that `fit` was given.
    """

    nodes: list[Hashable]
    adjacency: sp.csr_array
    directed: bool = False
    weighted: bool = False
    second_mode: np.ndarray | None = None
    unknown: sp.csr_array | None = None
    notes: tuple[str, ...] = ()
    attributes: Attributes | None = None

    @property
    def n_nodes(self) -> int:
        return len(self.nodes)

    @property
    def n_edges(self) -> int:
        """The number of distinct linked pairs."""
        return self.adjacency.nnz if self.directed else self.adjacency.nnz // 2

    @cached_property
    def degree(self) -> np.ndarray:
        """Each node's number of distinct neighbours, whatever the links' weight or direction."""
        links = self.adjacency + self.adjacency.T if self.directed else self.adjacency
        return np.diff(links.indptr)

    @property
    def isolated(self) -> np.ndarray:
        """True for the nodes that have no neighbour."""
        return self.degree == 0

    @cached_property
    def n_components(self) -> int:
        """The number of connected parts, ignoring direction. An isolated node is one."""
        # On a symmetric matrix the two agree, and "strong" spares a transposition.
        kind = "weak" if self.directed else "strong"
        return int(connected_components(self.adjacency, connection=kind, return_labels=False))

    @cached_property
    def index(self) -> NodeIndex:
        """The look-up from ids to rows."""
        return NodeIndex(self.nodes)

    def rows(self, ids: Iterable[Hashable]) -> np.ndarray:
        """The row of each id. An id that is not a node is an error."""
        return self.index.rows(ids)

    def pair_rows(self, pairs: Any) -> np.ndarray:
        """(m, 2) rows for a list of pairs, an (m, 2) array or a two-column table of ids."""
        return self.index.pair_rows(pairs)

    def __repr__(self) -> str:
        parts = [count(self.n_nodes, "node"), count(self.n_edges, "edge")]
        parts.append("directed" if self.directed else "undirected")
        if self.weighted:
            parts.append("weighted")
        if self.second_mode is not None:
            parts.append("two-mode")
        if self.unknown is not None:
            parts.append(count(self.unknown.nnz // (1 if self.directed else 2), "unknown pair"))
        return f"Graph({', '.join(parts)})"
