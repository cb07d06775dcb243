"""The spectral start: positions from the graph's smoothest and roughest eigenvectors."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from netembed.graph.core import Graph
from netembed.model.network import standard_weights
from netembed.toolbox.graph_matrices import scaled
from netembed.toolbox.row_blocks import RowBlocks

from .harmonics import harmonic_damping
from .plan import DENSE

FILTER_DEGREE = 8
SPARE_VECTORS = 3
# How far past the edge of the noise a negative eigenvalue must lie to count.
MARGIN = 1.05


class Start(NamedTuple):
    z: np.ndarray  # (nodes, dim), with columns of unit variance
    scale: np.ndarray  # (dim,) the weight that fits each axis's edge lengths
    mirror: np.ndarray  # (dim,) -1 for an axis along which opposites attract


def spectral_start(graph: Graph, dim: int, rng: np.random.Generator, rounds: int) -> Start:
    n, links = graph.n_nodes, _affinity(graph)
    degree = links.sum(axis=1)
    blocks = RowBlocks(scaled(links, (degree + 0.25 * degree.mean()) ** -0.5))

    values, vectors = _top_eigenpairs(blocks, 1, dim + 1, rounds, rng)
    if graph.second_mode is None:
        negative = _opposites(blocks, values[0] * vectors[:, 0], dim, rng)
        values, vectors = np.r_[values, negative[0]], np.c_[vectors, negative[1]]
    # The first eigenvector only repeats the degrees.
    chosen = 1 + np.argsort(-np.abs(values[1:]), kind="stable")[:dim]
    z = rng.standard_normal((n, dim), np.float32)
    mirror = np.ones(dim, np.float32)
    mirror[: len(chosen)] = np.where(values[chosen] < 0, -1, 1)
    found = vectors[:, chosen] * np.abs(values[chosen])
    # Eigenvectors of sparse graphs peak on a few nodes; a row's direction is what can be trusted.
    z[:, : len(chosen)] = found / (np.linalg.norm(found, axis=1, keepdims=True) + 1e-20)
    z[degree == 0] = 0
    z -= z.mean(axis=0)
    z /= z.std(axis=0) + 1e-12

    # Under a Gaussian link of weight w, linked nodes have a correlation of 2 w² / (1 + 2 w²).
    around = RowBlocks(links).product(z)
    agreement = mirror * np.sum(z * around, axis=0) / (degree @ z**2 + 1e-12)
    agreement = np.clip(agreement, 0.05, 0.999)
    scale = np.sqrt(agreement / (2 - 2 * agreement))
    if links.nnz > DENSE * n:
        sizes = np.abs(values[chosen] / values[0])
        scale[: len(chosen)] *= harmonic_damping(z[:, : len(chosen)], sizes)
    return Start(z, scale.astype(np.float32), mirror)


def start_signs(graph: Graph, start: Start) -> np.ndarray:
    """Bits that near nodes share, the most telling first."""
    signs = start.z > 0
    return signs if graph.second_mode is None else np.c_[graph.second_mode, signs]


def _affinity(graph: Graph) -> sp.csr_array:
    """A symmetric matrix that grows gently with the weights, whatever their unit."""
    links, weights = graph.adjacency.astype(np.float32), standard_weights(graph)
    links.data[:] = 1 if weights is None else np.exp(np.clip(weights, -2, 2) / 2)
    return links.maximum(links.T) if graph.directed else links


def _top_eigenpairs(
    blocks: RowBlocks, sign: int, count: int, rounds: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The largest positive eigenpairs of `sign` times a matrix of norm up to 1, in fixed work.

    Where eigenvalues crowd together the vectors stay mixed, which does a start no harm.
    """
    n = blocks.size
    vectors = rng.standard_normal((n, min(count + SPARE_VECTORS, n)), np.float32)
    cut = 0.0
    for _ in range(rounds):
        # A Chebyshev polynomial damps the eigenvalues from -1 to the cut.
        gain, shift = 2 * sign / (1 + cut), (1 - cut) / (1 + cut)
        previous, vectors = vectors, blocks.product(vectors, gain, vectors, shift)
        for _ in range(FILTER_DEGREE - 1):
            following = blocks.product(vectors, 2 * gain, vectors, 2 * shift, previous)
            previous, vectors = vectors, following
        wide = vectors.astype(float)
        squares, axes = np.linalg.eigh(wide.T @ wide)
        vectors = (wide @ (axes / np.sqrt(np.maximum(squares, 1e-14 * squares[-1])))).astype(
            np.float32
        )
        values, axes = np.linalg.eigh(vectors.T @ blocks.product(vectors, sign))
        vectors, cut = vectors @ axes, max(float(values[0]), 0.0)
    top = np.flatnonzero(values > 0)[::-1][:count] if values[-1] > 0 else [-1]
    return values[top], vectors[:, top]


def _opposites(
    blocks: RowBlocks, leading: np.ndarray, most: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The negative eigenpairs that stand clear of what a random matrix like this one would have."""
    squares = np.concatenate([part.power(2).sum(axis=1) for _, part in blocks.blocks])
    row_noise = np.maximum(squares - leading**2, 0)
    for count, rounds in ((1, 2), (most, 3)):
        values, vectors = _top_eigenpairs(blocks, -1, count, rounds, rng)
        clear = values > MARGIN * 2 * np.sqrt(row_noise @ vectors**2)
        if not clear.any():
            break
    return -values[clear], vectors[:, clear]
