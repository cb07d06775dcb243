"""Adjacency and Laplacian spectral embedding."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import scipy.sparse as sp

from netembed.graph.core import Graph
from netembed.graph.options import check_choice
from netembed.toolbox.checks import check_counts, check_dim, check_positive
from netembed.toolbox.decomposition import SOLVERS, Factors, decompose
from netembed.toolbox.dimension import bethe_hessian_count, elbows, noise_level
from netembed.toolbox.embedding import Embedding
from netembed.toolbox.graph_matrices import augmented, normalised

FORMS = ("normalised", "regularised", "plain")
MAX_DIM = 64
_ABOVE_NOISE = 1.05  # the largest value of pure noise strays a few percent from its limit
_CLEAR_OF_NOISE = 1.25  # a ratio too large for that


def adjacency(
    graph: Graph,
    dim: int | None,
    seed: int,
    *,
    augment: bool = True,
    scaled: bool = True,
    solver: str = "lanczos",
    select: str = "elbow",
    max_dim: int = MAX_DIM,
) -> Embedding:
    """U√Σ of the adjacency matrix, or U if not `scaled`. `augment` fills its empty diagonal."""
    matrix = _links(graph)
    if augment and graph.second_mode is None:
        matrix = augmented(matrix)
    return _embed_matrix(graph, matrix, dim, seed, scaled, solver, select, max_dim)


def laplacian(
    graph: Graph,
    dim: int | None,
    seed: int,
    *,
    form: str = "normalised",
    regulariser: float | None = None,
    scaled: bool = True,
    solver: str = "lanczos",
    select: str = "elbow",
    max_dim: int = MAX_DIM,
) -> Embedding:
    """U√Σ of (D + τ)^−½ A (D + τ)^−½, or U if not `scaled`.

    τ is `regulariser`: by default 0 for the "normalised" form and the mean degree for the
    "regularised" one. The "plain" form takes the bottom eigenvectors of D − A, less the constant.
    """
    check_choice("form", form, FORMS)
    if form == "plain":
        from netembed.toolbox.smooth import plain_laplacian

        if regulariser is not None or solver != "lanczos":
            raise ValueError("form='plain' takes no regulariser or solver: leave them out.")
        if dim is not None:
            return plain_laplacian(graph, dim, seed, scaled)
        guide = laplacian(graph, None, seed, form="regularised", select=select, max_dim=max_dim)
        result = plain_laplacian(graph, max(guide.dim - 1, 1), seed, scaled)
        note = "The dimension is the regularised form's, less one for the constant."
        return replace(result, notes=(*guide.notes, note, *result.notes))
    if regulariser is None:
        regulariser = graph.adjacency.sum() / graph.n_nodes if form == "regularised" else 0.0
    check_positive(or_zero=True, regulariser=regulariser)
    matrix = normalised(_links(graph), regulariser)
    return _embed_matrix(graph, matrix, dim, seed, scaled, solver, select, max_dim)


def _two_sets(graph: Graph) -> np.ndarray | None:
    """The second set, where one rectangular block holds all links."""
    return None if graph.directed else graph.second_mode


def _links(graph: Graph) -> sp.csr_array:
    matrix, second = graph.adjacency.astype(float, copy=False), _two_sets(graph)
    return matrix if second is None else matrix[~second][:, second]


def _embed_matrix(
    graph: Graph,
    matrix: sp.csr_array,
    dim: int | None,
    seed: int,
    scaled: bool,
    solver: str,
    select: str,
    max_dim: int,
) -> Embedding:
    check_choice("solver", solver, SOLVERS)
    check_choice("select", select, ("elbow", "bethe"))
    check_counts(max_dim=max_dim)
    check_dim(dim, min(matrix.shape))
    second, most, unit = _two_sets(graph), min(max_dim, *matrix.shape), matrix.data.max()
    matrix = matrix / unit  # ARPACK's tolerance is absolute for tiny values
    symmetric = not graph.directed and second is None
    solve = partial(decompose, matrix, symmetric=symmetric, solver=solver, seed=seed)
    notes = []
    if dim is None and select == "bethe":
        groups = bethe_hessian_count(graph, max_count=most, seed=seed)
        dim = max(groups, 1)
        notes = [f"Chose dim={dim}: the Bethe Hessian has {groups} negative eigenvalues."]
        notes += _limit_notes(groups, most == max_dim == groups)
    if dim is None:
        dim, factors, notes = _at_the_elbow(solve, matrix, unit, max_dim, graph.weighted)
    else:
        factors = solve(dim)

    spectrum = unit * factors.values
    lengths = np.sqrt(np.abs(spectrum[:dim])) if scaled else 1
    left, right = factors.left[:, :dim] * lengths, factors.right[:, :dim] * lengths
    if symmetric:
        rows, context = left, left * np.sign(spectrum[:dim])
    elif second is None:
        rows, context = np.c_[left, right], np.c_[right, np.zeros_like(left)]
        notes.append(
            f"Directed: {dim} columns describe a node as a sender, then {dim} as a receiver."
        )
    else:
        rows = np.empty((graph.n_nodes, dim))
        rows[~second], rows[second] = left, right
        context = rows
    notes += factors.notes
    return Embedding(graph.nodes, rows, tuple(notes), context if scaled else None, spectrum)


def _at_the_elbow(
    solve: Callable[[int], Factors], matrix: sp.csr_array, unit: float, max_dim: int, weighted: bool
) -> tuple[int, Factors, list[str]]:
    """The second elbow among ⌈log₂ n⌉ values or more, less any values within the noise."""
    noise, k = noise_level(matrix), max(3, int(np.ceil(np.log2(min(matrix.shape)))))
    most, flatness = min(max_dim, *matrix.shape), 0.7
    while True:
        k = min(k, most)
        factors = solve(k)
        sizes = np.abs(factors.values)
        signal = int((sizes > _ABOVE_NOISE * noise).sum())
        # A plateau that is high above the noise has its elbow further on.
        plateau = signal == k and sizes[-1] - noise > flatness * (sizes[min(2, k - 1)] - noise)
        if not plateau or k == most or factors.notes:
            break
        k, flatness = 2 * k, 0.0  # follow a plateau down to its end
    found = elbows(sizes)
    evidence = f"the {k} largest singular values have elbows at {found}"
    # The noise level is too high where edges are few, or where the weights' spread is structure.
    misled = weighted and sizes[-1] < noise / _CLEAR_OF_NOISE
    if misled or sizes[0] < _CLEAR_OF_NOISE * noise:
        cause = "The weights make it hard" if misled else "Edges are too few"
        note = f"Chose dim={found[-1]}: {evidence}. {cause} to tell these from noise."
        return found[-1], factors, [note]
    dim = min(found[-1], signal)
    note = f"Chose dim={dim}: {evidence}, and {signal} exceed the noise level {unit * noise:.3g}."
    return dim, factors, [note, *_limit_notes(signal, signal == max_dim)]


def _limit_notes(signal: int, at_bound: bool) -> list[str]:
    if at_bound:
        return [f"The search hit its upper bound: raise max_dim={signal} to look further."]
    return ["Found no structure beyond the degrees."] if signal <= 1 else []
