"""The leading eigenvectors and singular vectors of a sparse matrix, at bounded cost."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.linalg import lu, qr
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

SOLVERS = ("lanczos", "randomised")
TOLERANCE = 1e-7  # of a Lanczos vector's residual, relative to its eigenvalue
_DENSE_SIZE = 200
# The restarts for a plain attempt, then for one with a polynomial, and for a rough one.
_FIRST_RESTARTS, _RESTARTS, _ROUGH_RESTARTS = 8, 60, 1000
_POWER_STEPS = 10
# A rough pass has this tolerance. The polynomial damps all under this share of its k-th value.
_ROUGH, _CUT = 0.02, 0.98
_MOST_DEGREE, _MOST_GAIN = 15, 1e3

type Matrix = np.ndarray | sp.sparray | LinearOperator


class Factors(NamedTuple):
    """A matrix is about `left * values @ right.T`. Values fall in magnitude."""

    left: np.ndarray
    values: np.ndarray
    right: np.ndarray
    notes: tuple[str, ...] = ()


def decompose(
    matrix: Matrix, k: int, *, symmetric: bool, solver: str = "lanczos", seed: int = 0
) -> Factors:
    """The k eigenpairs of largest magnitude if `symmetric`, else the k leading singular triples."""
    if symmetric:
        return _eigenpairs(matrix, k, solver, seed, _POWER_STEPS)
    return _singular_triples(matrix, k, solver, seed)


def _eigenpairs(matrix: Matrix, k: int, solver: str, seed: int, power_steps: int) -> Factors:
    rng, notes = np.random.default_rng(seed), []
    if solver == "randomised":
        values, vectors = _randomised(matrix, k, power_steps, rng)
    else:
        try:
            values, vectors = lanczos(matrix, k, rng)
        except ArpackError:
            values, vectors = _arpack(matrix, k, _ROUGH, rng, _ROUGH_RESTARTS)
            notes.append("The values are too close for Lanczos to part: columns are approximate.")
    vectors = vectors * column_signs(vectors)
    return Factors(vectors, values, vectors, tuple(notes))


def lanczos(matrix: Matrix, k: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The k eigenpairs of largest magnitude, repeats included, or ArpackError if they crowd."""
    n = matrix.shape[0]
    if n <= max(_DENSE_SIZE, 3 * k):
        return _dense(matrix @ np.eye(n), k)
    with suppress(ArpackError):
        return _with_repeats(matrix, k, rng, _FIRST_RESTARTS)
    # A rough value is never too large, so the cut lies below all that are wanted.
    rough = np.abs(_arpack(matrix, k, _ROUGH, rng, _ROUGH_RESTARTS)[0])
    _, vectors = _with_repeats(_sharpened(matrix, _CUT * rough[-1], rough[0]), k, rng, _RESTARTS)
    return _largest(np.einsum("nk,nk->k", vectors, matrix @ vectors), vectors, k)


def _sharpened(matrix: Matrix, cut: float, top: float) -> Matrix:
    """An odd Chebyshev polynomial of the matrix, which spreads its values from `cut` to `top`.

    The vectors and their order stay the same, and Lanczos needs far fewer of its costly steps.
    """
    growth = np.arccosh(top / cut) if top < _MOST_GAIN * cut else np.inf
    degree = int(min(np.arccosh(_MOST_GAIN) / growth, _MOST_DEGREE))
    degree -= 1 - degree % 2

    def apply(x: np.ndarray) -> np.ndarray:
        earlier, latest = x, matrix @ x / cut
        for _ in range(degree - 1):
            earlier, latest = latest, 2 / cut * (matrix @ latest) - earlier
        return latest

    return as_operator(apply, matrix.shape[0]) if degree > 1 else matrix


def _with_repeats(
    matrix: Matrix, k: int, rng: np.random.Generator, restarts: int
) -> tuple[np.ndarray, np.ndarray]:
    n, solve = matrix.shape[0], partial(_arpack, rng=rng, restarts=restarts)
    values, vectors = solve(matrix, k, TOLERANCE)
    # One Krylov space holds only one copy of a repeated eigenvalue, as symmetries and separate
    # components produce. Look for anything larger in what remains.
    wanted = -(-k // 3)
    while True:
        rest = _deflated(matrix, values, vectors)
        margin = abs(values[-1]) + 10 * TOLERANCE * abs(values[0])
        if np.linalg.norm(rest @ rng.normal(size=n)) < TOLERANCE * abs(values[0]):
            return values, vectors
        # The look can be rough, as long as it resolves the spread of the values found.
        roughness = np.clip(0.1 * (1 - abs(values[-1] / values[0])), 1e-4, 0.03)
        if abs(solve(rest, 1, roughness)[0][0]) <= margin:
            return values, vectors
        more_values, more_vectors = solve(rest, wanted, TOLERANCE)
        wanted = min(2 * wanted, k)
        missed = np.abs(more_values) > margin
        values, vectors = _largest(
            np.r_[values, more_values[missed]], np.c_[vectors, more_vectors[:, missed]], k
        )


def column_signs(vectors: np.ndarray) -> np.ndarray:
    """The signs that make each column's largest entry positive."""
    return np.where(vectors.max(axis=0) >= -(1 - 1e-6) * vectors.min(axis=0), 1.0, -1.0)


def as_operator(apply: Callable[[np.ndarray], np.ndarray], n: int) -> LinearOperator:
    """Wrap a symmetric map that takes a vector or several columns."""
    return LinearOperator((n, n), apply, matmat=apply, dtype=float)


def _deflated(matrix: Matrix, values: np.ndarray, vectors: np.ndarray) -> LinearOperator:
    scaled = vectors * values
    return as_operator(lambda x: matrix @ x - scaled @ (vectors.T @ x), len(vectors))


def _arpack(
    matrix: Matrix, k: int, tolerance: float, rng: np.random.Generator, restarts: int
) -> tuple[np.ndarray, np.ndarray]:
    n = matrix.shape[0]
    pairs = eigsh(
        matrix,
        k,
        v0=rng.normal(size=n),
        ncv=min(n, max(2 * k + 1, k + 24)),
        maxiter=restarts,
        tol=tolerance,
        rng=rng,  # for when it runs out of directions
    )
    return _largest(pairs[0], pairs[1], k)


def _randomised(
    matrix: Matrix, k: int, steps: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Subspace iteration, after Halko, Martinsson and Tropp."""
    n = matrix.shape[0]
    basis = rng.normal(size=(n, min(n, k + 10)))
    for _ in range(steps // 2):
        basis = lu(matrix @ (matrix @ basis), permute_l=True, check_finite=False)[0]
    basis = qr(matrix @ basis, mode="economic", check_finite=False)[0]
    values, rotation = _dense(basis.T @ (matrix @ basis), k)
    return values, basis @ rotation


def _singular_triples(matrix: Matrix, k: int, solver: str, seed: int) -> Factors:
    if matrix.shape[0] < matrix.shape[1]:
        right, values, left, notes = _singular_triples(matrix.T, k, solver, seed)
        return Factors(left, values, right, notes)
    back = matrix.T
    square = as_operator(lambda x: back @ (matrix @ x), matrix.shape[1])
    gram = _eigenpairs(square, k, solver, seed, _POWER_STEPS // 2)
    left, values, rotation = np.linalg.svd(matrix @ gram.right, full_matrices=False)
    signs = column_signs(left)
    return Factors(left * signs, values, gram.right @ rotation.T * signs, gram.notes)


def _dense(matrix: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eigh(matrix)
    return _largest(values, vectors, k)


def _largest(values: np.ndarray, vectors: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    # Of a bipartite graph's pair ±λ, the positive one comes first.
    order = np.argsort(-np.abs(values) - 1e-9 * values, kind="stable")[:k]
    return values[order], vectors[:, order]
