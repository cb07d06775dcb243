"""The matrices that spectral methods and walks derive from an adjacency matrix."""

import numpy as np
import scipy.sparse as sp


def either_way(adjacency: sp.csr_array) -> sp.csr_array:
    """1 for each pair that is linked, whatever the direction and the weight."""
    return sp.csr_array((adjacency + adjacency.T) > 0).astype(float).sorted_indices()


def augmented(adjacency: sp.csr_array) -> sp.csr_array:
    """Fill the diagonal with each node's mean weight, as the missing loops would bias a fit."""
    strength = adjacency.sum(axis=0) + adjacency.sum(axis=1)
    return adjacency + sp.diags_array(strength / (2 * (adjacency.shape[0] - 1)), format="csr")


def normalised(adjacency: sp.csr_array, regulariser: float = 0.0) -> sp.csr_array:
    """(D_out + τ)^−½ A (D_in + τ)^−½, for a square or rectangular A."""
    rows = np.repeat(adjacency.sum(axis=1) + regulariser, np.diff(adjacency.indptr))
    columns = (adjacency.sum(axis=0) + regulariser)[adjacency.indices]
    return _divided(adjacency, np.sqrt(rows) * np.sqrt(columns))


def scaled(matrix: sp.csr_array, scale: np.ndarray) -> sp.csr_array:
    """diag(scale) M diag(scale), several times as fast as SciPy's two products."""
    values = np.repeat(scale, np.diff(matrix.indptr)) * matrix.data * scale[matrix.indices]
    return sp.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def transition_matrix(adjacency: sp.csr_array) -> sp.csr_array:
    """Each row divided by its sum; a sink's row stays empty."""
    return _divided(adjacency, np.repeat(adjacency.sum(axis=1), np.diff(adjacency.indptr)))


def _divided(matrix: sp.csr_array, divisors: np.ndarray) -> sp.csr_array:
    return sp.csr_array((matrix.data / divisors, matrix.indices, matrix.indptr), shape=matrix.shape)
