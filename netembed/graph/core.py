"""The checked graph that every method works on."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp


@dataclass(frozen=True, eq=False)
class Graph:
    """Node ids and their links. Build one with `as_graph` or `read_graph`.

    Attributes:
        nodes: The ids; row i of every array belongs to `nodes[i]`.
        adjacency: (n, n) positive weights, with sorted indices and no loops. Entry (i, j) is the
            link from i to j; it is symmetric unless `directed`.
        directed: Whether (a, b) and (b, a) are different pairs.
        weighted: Whether the input had weights. Without them every entry is 1.
        second_mode: For a two-mode graph, True for the nodes of the second set.
        unknown: (n, n) pattern of the pairs that are neither edges nor non-edges.
        notes: What was merged, left out or assumed on the way in.
    """

    nodes: list[Hashable]
    adjacency: sp.csr_array
    directed: bool = False
    weighted: bool = False
    second_mode: np.ndarray | None = None
    unknown: sp.csr_array | None = None
    notes: tuple[str, ...] = ()

    @property
    def n_nodes(self) -> int:
        return len(self.nodes)

    @property
    def n_edges(self) -> int:
        """The number of distinct linked pairs."""
        return self.adjacency.nnz if self.directed else self.adjacency.nnz // 2
