"""The result of a rival or classical method."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False, repr=False)
class Embedding:
    """One vector for each node.

    Attributes:
        nodes: The ids; row i belongs to `nodes[i]`.
        embedding: (n, dim) vectors.
        notes: What was chosen, assumed or ignored, and why.
        context: Where the method scores a link from i to j as `embedding[i] @ context[j]`.
        spectrum: A spectral method's eigenvalues with their signs, or its singular values, in the
            order of the columns. If the dimension was chosen by elbows, every candidate is here.
        isolated: The ids without a link. Their rows are zero.
    """

    nodes: list[Hashable]
    embedding: np.ndarray
    notes: tuple[str, ...] = ()
    context: np.ndarray | None = None
    spectrum: np.ndarray | None = None
    isolated: tuple[Hashable, ...] = ()

    @property
    def dim(self) -> int:
        return self.embedding.shape[1]

    def __repr__(self) -> str:
        return "\n  ".join([f"Embedding({len(self.nodes):,} nodes, dim={self.dim})", *self.notes])
