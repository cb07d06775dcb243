"""A sparse matrix times a dense one, on threads. SciPy's own product uses a single core."""

import math

import numpy as np
import scipy.sparse as sp

from netembed.graph.threads import in_threads

ROWS = 2**13


class RowBlocks:
    """A square sparse matrix, cut into the blocks of rows that the threads take."""

    def __init__(self, matrix: sp.csr_array) -> None:
        self.size = matrix.shape[0]
        height = math.ceil(self.size / math.ceil(self.size / ROWS))
        parts = [slice(start, start + height) for start in range(0, self.size, height)]
        self.blocks = [(rows, matrix[rows]) for rows in parts]

    def product(
        self,
        values: np.ndarray,
        gain: float = 1,
        added: np.ndarray | None = None,
        weight: float = 1,
        less: np.ndarray | None = None,
    ) -> np.ndarray:
        """gain * matrix @ values + weight * added - less: a step of a three-term recurrence."""
        result = np.empty_like(values)

        def fill(block: tuple[slice, sp.csr_array]) -> None:
            rows, part = block
            product = part @ values
            if gain != 1:
                product *= gain
            if added is not None:
                product += added[rows] if weight == 1 else weight * added[rows]
            if less is not None:
                product -= less[rows]
            result[rows] = product

        in_threads(fill, self.blocks)
        return result
