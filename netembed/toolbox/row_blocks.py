"""A sparse matrix times a dense one, on threads. SciPy's own product uses a single core."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp

from netembed.graph.threads import in_threads

ROWS = 2**13


class RowBlocks:
    """A square sparse matrix, cut into the blocks of rows that the threads take."""

    def __init__(self, matrix: sp.csr_array) -> None:
        self.size = matrix.shape[0]
        parts = [slice(start, start + ROWS) for start in range(0, self.size, ROWS)]
        self.blocks = [(rows, matrix[rows]) for rows in parts]

    def product(
        self, values: np.ndarray, finish: Callable[[np.ndarray, slice], np.ndarray]
    ) -> np.ndarray:
        """The matrix times `values`, with `finish(product, rows)` applied to each block."""
        result = np.empty_like(values)

        def fill(block: tuple[slice, sp.csr_array]) -> None:
            rows, part = block
            result[rows] = finish(part @ values, rows)

        in_threads(fill, self.blocks)
        return result
