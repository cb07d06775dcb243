"""Run one peer inside its own environment, where netembed is not installed.

Each function imports its library, which is not timed, and returns the part that is.
"""

import json
import os
import sys
import time
from collections.abc import Callable

import numpy as np
import scipy.sparse as sp

Embedder = Callable[[sp.csr_matrix], np.ndarray]


def pecanpy(
    dim: int = 128,
    p: float = 1,
    q: float = 1,
    walks: int = 10,
    length: int = 80,
    window: int = 10,
    seed: int = 0,
) -> Embedder:
    from pecanpy.pecanpy import FirstOrderUnweighted, SparseOTF

    def embed(adjacency: sp.csr_matrix) -> np.ndarray:
        # PecanPy's fastest mode for the input.
        plain = p == q == 1 and (adjacency.data == 1).all()
        mode = FirstOrderUnweighted if plain else SparseOTF
        model = mode(p=p, q=q, workers=os.cpu_count(), random_state=seed)
        model.set_node_ids([str(row) for row in range(adjacency.shape[0])])
        model.indptr = adjacency.indptr.astype(np.uint32)
        model.indices = adjacency.indices.astype(np.uint32)
        model.data = adjacency.data.astype(np.float32)
        return model.embed(dim=dim, num_walks=walks, walk_length=length, window_size=window)

    return embed


def prone(dim: int = 128, seed: int = 0) -> Embedder:
    from nodevectors import ProNE

    def embed(adjacency: sp.csr_matrix) -> np.ndarray:
        np.random.seed(seed)  # ProNE has no seed of its own
        model = ProNE(n_components=min(dim, adjacency.shape[0] - 1), verbose=False)
        return model.fit_transform(adjacency)

    return embed


def cleora(dim: int = 128, seed: int = 0) -> Embedder:
    import pycleora
    from pycleora.io_utils import from_scipy_sparse

    def embed(adjacency: sp.csr_matrix) -> np.ndarray:
        graph = from_scipy_sparse(adjacency)
        embedding = np.zeros((adjacency.shape[0], dim), np.float32)  # it omits isolated nodes
        embedding[list(map(int, graph.entity_ids))] = pycleora.embed(graph, dim, seed=seed)
        return embedding

    return embed


def graspologic(
    method: str = "adjacency",
    dim: int | None = None,
    form: str = "R-DAD",
    algorithm: str = "randomized",
    seed: int = 0,
) -> Embedder:
    """`method` is "adjacency" or "laplacian". A directed graph gets out columns, then in."""
    from graspologic.embed import AdjacencySpectralEmbed, LaplacianSpectralEmbed

    shared = {
        "n_components": dim,
        "algorithm": algorithm,
        "svd_seed": seed,
        "concat": True,
        "check_lcc": False,
    }
    model = {
        "adjacency": AdjacencySpectralEmbed(**shared),
        "laplacian": LaplacianSpectralEmbed(form=form, **shared),
    }[method]

    def embed(adjacency: sp.csr_matrix) -> np.ndarray:
        matrix = sp.csr_array(adjacency, dtype=float)
        return model.fit_transform(matrix.toarray() if algorithm == "full" else matrix)

    return embed


def main(name: str, folder: str, jobs: str) -> None:
    peers: dict[str, Callable[..., Embedder]] = {
        "pecanpy": pecanpy,
        "prone": prone,
        "cleora": cleora,
        "graspologic": graspologic,
    }
    for number, options in enumerate(json.loads(jobs)):
        embed, adjacency = peers[name](**options), sp.load_npz(f"{folder}/graph-{number}.npz")
        wall, cpu = time.perf_counter(), time.process_time()
        embedding = embed(adjacency)
        seconds = [time.perf_counter() - wall, time.process_time() - cpu]
        np.savez(f"{folder}/result-{number}.npz", embedding=embedding, seconds=seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
