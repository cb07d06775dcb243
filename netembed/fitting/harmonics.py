"""Telling the eigenvectors that add a dimension from those that only bend the leading ones.

On a smooth space, the product of two eigenvectors is close to another, a harmonic, whose eigenvalue
is the product of theirs. A dense graph has many, and the chains are slow to give them up.
"""

import numpy as np

SAMPLED_NODES = 2048
# A product counts for an eigenvector whose eigenvalue is at most this multiple of the product's.
# Products of a few communities' eigenvectors also span those of the others, but have smaller ones.
SLACK = 1.25
# A harmonic's weight falls as this power of its eigenvalue over the first. Any lighter, its axis
# could not take up a weak dimension that the start has missed.
DAMPING = 1.5


def harmonic_damping(vectors: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A factor up to 1 for each column's weight.

    `values` are the eigenvalues' sizes in falling order, as shares of the trivial eigenvalue.
    """
    sample = vectors[:: max(len(vectors) // SAMPLED_NODES, 1)].astype(float)
    sample -= sample.mean(axis=0)
    first, second = np.tril_indices(len(values))
    damping = np.ones(len(values))
    for column, value in enumerate(values):
        counts = (first < column) & (SLACK * values[first] * values[second] >= value)
        products = sample[:, first[counts]] * sample[:, second[counts]]
        if share := _explained(sample[:, column], products - products.mean(axis=0)):
            damping[column] = (value / values[0]) ** (DAMPING * share)
    return damping


def _explained(target: np.ndarray, inputs: np.ndarray) -> float:
    """R², less what chance explains. It is 0 where the rows are too few to tell."""
    freedom = 1 - inputs.shape[1] / (len(target) - 1)
    if not (0.5 < freedom < 1 and target.any()):
        return 0.0
    left = target - inputs @ np.linalg.lstsq(inputs.T @ inputs, inputs.T @ target)[0]
    return max(1 - (left @ left) / (target @ target) / freedom, 0.0)
