"""Coordinates that vary least along the edges: Laplacian eigenmaps and locally linear embedding."""

from collections.abc import Callable
from functools import partial

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee
from scipy.sparse.linalg import ArpackError, splu

from netembed.graph.core import Graph
from netembed.toolbox.checks import MAX_GB, check_dim, check_memory, check_undirected
from netembed.toolbox.decomposition import as_operator, column_signs, decompose, lanczos
from netembed.toolbox.embedding import Embedding
from netembed.toolbox.graph_matrices import scaled

_SMALL = 200  # nodes; below this a dense inverse is quickest

Columns = Callable[[np.ndarray], np.ndarray]
# From a connected adjacency matrix, its nodes' masses and k to k eigenvalues and vectors.
Solver = Callable[[sp.csr_array, np.ndarray, int], tuple[np.ndarray, np.ndarray]]


def eigenmaps(graph: Graph, dim: int, seed: int, *, max_gb: float = MAX_GB) -> Embedding:
    """The bottom solutions of (D − A)y = λDy, less the constant, with yᵀDy = 1."""
    check_undirected(graph, "eigenmaps")
    solve = partial(_laplacian_pairs, seed=seed, max_gb=max_gb)
    return _by_component(graph, graph.adjacency.sum(axis=1), dim, solve)


def plain_laplacian(graph: Graph, dim: int, seed: int, scaled: bool) -> Embedding:
    """The bottom eigenvectors of D − A, less the constant; times √λ if `scaled`."""
    check_undirected(graph, "The plain Laplacian")

    def solve(links: sp.csr_array, mass: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        values, vectors = _laplacian_pairs(links, mass, k, seed, MAX_GB)
        return values, vectors * np.sqrt(values) if scaled else vectors

    return _by_component(graph, np.ones(graph.n_nodes), dim, solve)


def lle(graph: Graph, dim: int, seed: int, *, max_gb: float = MAX_GB) -> Embedding:
    """The bottom eigenvectors of (I − W)ᵀ(I − W) for W = D⁻¹A, less the constant."""
    check_undirected(graph, "lle")
    solve = partial(_reconstruction_pairs, seed=seed, max_gb=max_gb)
    return _by_component(graph, np.ones(graph.n_nodes), dim, solve)


def _by_component(graph: Graph, mass: np.ndarray, dim: int, solve: Solver) -> Embedding:
    """Lay each component out on its own, since each has a constant solution of its own."""
    component = connected_components(graph.adjacency, directed=False)[1]
    linked = np.flatnonzero(~graph.isolated)
    order = linked[np.argsort(component[linked], kind="stable")]
    check_dim(dim, len(order) - 1)
    parts = np.split(order, np.flatnonzero(np.diff(component[order])) + 1)
    shares = np.array([mass[part].sum() for part in parts]) / mass[order].sum()
    # Columns that tell components apart help, unless there is no room for them all.
    apart = len(parts) - 1 if len(parts) - 1 <= dim else 0
    contrasts = np.linalg.qr(np.sqrt(shares)[:, None], "complete")[0][:, 1:] if apart else None
    rows, blocks = np.zeros((graph.n_nodes, dim)), graph.adjacency[order][:, order]
    first, spectrum = 0, None
    for number, part in enumerate(parts):
        block, first = slice(first, first + len(part)), first + len(part)
        if contrasts is not None:
            rows[part, :apart] = contrasts[number] / np.sqrt(mass[part].sum())
        if k := min(dim - apart, len(part) - 1):
            spectrum, vectors = solve(blocks[block, block], mass[part], k)
            rows[part, apart : apart + k] = vectors * column_signs(vectors) * shares[number] ** 0.5
    if len(parts) == 1:
        return Embedding(graph.nodes, rows, spectrum=spectrum)
    note = f"Each component has its own layout; the first {apart} columns tell them apart."
    return Embedding(graph.nodes, rows, (note if apart else "Components share the origin.",))


def _laplacian_pairs(
    links: sp.csr_array, mass: np.ndarray, k: int, seed: int, max_gb: float
) -> tuple[np.ndarray, np.ndarray]:
    """The k smallest λ > 0 of (D − A)y = λ·mass·y, and their y."""
    degree, root = links.sum(axis=1), np.sqrt(mass)[:, None]
    if len(mass) > _SMALL:
        ceiling = 2 * (degree / mass).max()
        flipped = sp.diags_array(1 - degree / mass / ceiling)
        flipped += scaled(links, 1 / root[:, 0]) / ceiling
        try:
            values, vectors = lanczos(flipped, k + 1, np.random.default_rng(seed))
            return ceiling * (1 - values[1:]), vectors[:, 1:] / root
        except ArpackError:
            pass  # Long, thin graphs defeat Lanczos, and are the cheapest to factorise.
    inverse, centre = _laplacian_inverse(links, max_gb), partial(_without, root)
    values, vectors = _inverse_pairs(
        lambda x: centre(root * inverse(root * centre(x))), len(mass), k, seed
    )
    return values, vectors / root


def _reconstruction_pairs(
    links: sp.csr_array, mass: np.ndarray, k: int, seed: int, max_gb: float
) -> tuple[np.ndarray, np.ndarray]:
    # I − W is D⁻¹(D − A), so two solves with the Laplacian invert the much denser product.
    degree, inverse = links.sum(axis=1)[:, None], _laplacian_inverse(links, max_gb)
    centre = partial(_without, mass[:, None])

    def apply(x: np.ndarray) -> np.ndarray:
        return centre(inverse(degree * _without(degree, degree * inverse(centre(x)))))

    return _inverse_pairs(apply, len(mass), k, seed)


def _without(direction: np.ndarray, columns: np.ndarray) -> np.ndarray:
    direction = direction / direction.max()
    return columns - direction * (direction.T @ columns) / (direction**2).sum()


def _inverse_pairs(apply: Columns, n: int, k: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """A matrix's k smallest positive eigenvalues and their vectors, from its pseudo-inverse."""
    operator = as_operator(lambda x: apply(x.reshape(n, -1)), n)
    factors = decompose(operator, k, symmetric=True, seed=seed)
    return 1 / np.abs(factors.values), factors.left


def _laplacian_inverse(links: sp.csr_array, max_gb: float) -> Columns:
    """Return a solver of (D − A)x = b for columns b that sum to zero, with the first node at 0."""
    n = links.shape[0]
    if n > _SMALL:
        # A banded order bounds the factors' size in advance; minimum degree usually does better.
        order = reverse_cuthill_mckee(links, symmetric_mode=True)
        banded = links[order][:, order]
        reach = np.arange(n) - np.minimum.reduceat(banded.indices, banded.indptr[:-1])
        size = 24.0 * reach.clip(0).sum()
        check_memory(f"Factorising the Laplacian of {n:,} nodes needs up to", size, max_gb)
    laplacian = sp.csc_array(sp.diags_array(links.sum(axis=1)) - links)[1:, 1:]
    factors = splu(laplacian, "MMD_AT_PLUS_A", 0.0, options={"SymmetricMode": True})
    return lambda b: np.pad(factors.solve(b[1:]), ((1, 0), (0, 0)))
