"""PCA and Isomap of a graph, and the four classical reductions of a table of points."""

__lazy_modules__ = ["sklearn"]

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import shortest_path
from scipy.sparse.linalg import aslinearoperator
from sklearn import decomposition, manifold

from netembed.graph.core import Graph
from netembed.graph.options import check_choice
from netembed.toolbox.checks import (
    MAX_GB,
    check_counts,
    check_dense,
    check_dim,
    check_seed,
    check_undirected,
)
from netembed.toolbox.decomposition import decompose
from netembed.toolbox.embedding import Embedding
from netembed.toolbox.points import as_points, point_ids

REDUCTIONS = ("pca", "isomap", "lle", "eigenmaps")
_ISOMAP_BYTES = 24  # for each pair: distances, kernel and a working copy


def pca(graph: Graph, dim: int, seed: int) -> Embedding:
    """The principal components of the adjacency matrix's rows."""
    check_dim(dim, graph.n_nodes)
    unit = graph.adjacency.data.max()
    links = graph.adjacency / unit
    ones, means = np.ones((graph.n_nodes, 1)), links.mean(axis=0)[None]
    centred = aslinearoperator(links) - aslinearoperator(ones) @ aslinearoperator(means)
    left, values, _, notes = decompose(centred, dim, symmetric=False, seed=seed)
    return Embedding(graph.nodes, left * values * unit, notes, spectrum=values * unit)


def isomap(graph: Graph, dim: int, seed: int, *, max_gb: float = MAX_GB) -> Embedding:
    """Classical scaling of shortest paths, where an edge's length is one over its weight."""
    check_undirected(graph, "isomap")
    linked = np.flatnonzero(~graph.isolated)
    check_dense("isomap", len(linked), _ISOMAP_BYTES, max_gb)
    check_dim(dim, len(linked) - 1)
    notes = ["An edge's length is one over its weight."] if graph.weighted else []
    lengths = graph.adjacency[linked][:, linked].astype(float)
    unit = lengths.data.max()
    lengths.data = unit / lengths.data
    kernel = shortest_path(lengths, directed=False)
    if (apart := np.isinf(kernel)).any():
        kernel[apart] = 2 * kernel.max(where=~apart, initial=0)
        notes.append("Components were put twice the longest path apart.")
    kernel *= kernel
    kernel *= -0.5
    kernel -= kernel.mean(axis=0)
    kernel -= kernel.mean(axis=1, keepdims=True)
    # Paths are not Euclidean distances. The shift keeps negative eigenvalues from leading.
    shift = np.linalg.norm(kernel)
    kernel.flat[:: len(linked) + 1] += shift
    vectors, values, _, remarks = decompose(kernel, dim, symmetric=True, seed=seed)
    values = np.where(values - shift > 1e-9 * shift, values - shift, 0)
    if not values.all():
        notes.append(f"The paths span only {np.count_nonzero(values)} columns; the rest are zero.")
    rows = np.zeros((graph.n_nodes, dim))
    rows[linked] = vectors * np.sqrt(values) / unit
    return Embedding(graph.nodes, rows, (*notes, *remarks), spectrum=values / unit**2)


def embed_points(
    points: ArrayLike,
    method: str = "pca",
    dim: int = 2,
    *,
    neighbours: int = 10,
    seed: int = 0,
    max_gb: float = MAX_GB,
) -> Embedding:
    """Reduce a table with one point to a row by "pca", "isomap", "lle" or "eigenmaps".

    The ids are a DataFrame's index, or else 0 to n − 1. For any other method, pass
    `knn_graph(points)` or `gaussian_graph(points)` to `embed` or `fit`.
    """
    check_choice("method", str(method), REDUCTIONS)
    check_counts(dim=dim, neighbours=neighbours)
    check_seed(seed)
    table, nodes = as_points(points), point_ids(points)
    n = len(table)
    if n < 3:
        raise ValueError(f"There is nothing to reduce in {n} points: give at least 3.")
    check_dim(dim, {"pca": min(table.shape), "lle": min(n - 1, table.shape[1])}.get(method, n - 2))
    if method == "isomap":
        check_dense("isomap", n, _ISOMAP_BYTES, max_gb)
    local: dict[str, Any] = {"n_components": dim, "n_neighbors": min(neighbours, n - 1)}
    model = {
        "pca": decomposition.PCA(dim, random_state=seed),
        # Its other solver draws from NumPy's global random state.
        "isomap": manifold.Isomap(**local, eigen_solver="dense"),
        "lle": manifold.LocallyLinearEmbedding(**local, random_state=seed),
        "eigenmaps": manifold.SpectralEmbedding(**local, random_state=seed),
    }[method]
    return Embedding(nodes, model.fit_transform(table))
