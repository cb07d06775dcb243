"""Operations that run on NumPy's arrays, which need no compilation, as well as on JAX's."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

# The numbers in a processor's narrowest vector.
LANES = 4
# Single precision holds the exponential of this.
FINITE = 80

# A decorator. Otherwise a GPU rounds the factors of a matrix product to three digits.
full_precision = jax.default_matmul_precision("highest")


def namespace(*arrays: Any) -> Any:
    """`jax.numpy` if any of the arrays is JAX's, and otherwise NumPy."""
    return jnp if any(isinstance(array, jax.Array) for array in arrays) else np


def constant(x: Any) -> Any:
    """The same values, without a gradient."""
    return x if namespace(x) is np else jax.lax.stop_gradient(x)


def stored(tree: Any) -> Any:
    """The same arrays, worked out once. Otherwise each kernel that reads them compiles a copy."""
    return jax.lax.optimization_barrier(tree)


def in_one_row(function: Callable[[Any], Any], x: Any) -> Any:
    """A function of each entry. A CPU fills and sums its vectors along the last axis alone."""
    if not _for_cpu(x) or x.ndim < 2:
        return function(x)
    return function(stored(x).ravel()).reshape(x.shape)


def _for_cpu(x: Any) -> bool:
    return namespace(x) is jnp and jax.default_backend() == "cpu"


def matmul(a: Any, b: Any) -> Any:
    return a @ b if namespace(a, b) is np else jnp.matmul(a, b, precision="highest")


def eigh(matrix: Any) -> tuple[Any, Any]:
    """NumPy's raises an error on a diverged chain's matrix, where JAX's lets the caller tell."""
    xp = namespace(matrix)
    return xp.linalg.eigh(np.nan_to_num(matrix, posinf=0, neginf=0) if xp is np else matrix)


def affine(x: Any, kernel: Any, bias: Any) -> Any:
    product = matmul(x, kernel)
    differentiable = namespace(product, bias) is jnp and bias.ndim == 1
    return _add_to_rows(product, bias) if differentiable else product + bias


@jax.custom_jvp
def _add_to_rows(rows: Any, bias: Any) -> Any:
    return rows + bias


@_add_to_rows.defjvp
def _add_to_rows_jvp(primals: Any, tangents: Any) -> tuple[Any, Any]:
    """As a product of two matrices, the bias has a gradient that a CPU sums much faster."""
    rows, bias = tangents
    halves = jnp.full((*rows.shape[:-1], 2), 0.5, rows.dtype)
    return _add_to_rows(*primals), rows + matmul(halves, jnp.broadcast_to(bias, (2, *bias.shape)))


def sigmoid(x: Any) -> Any:
    # SciPy's expit takes several times as long.
    return 1 / (1 + np.exp(np.minimum(-x, FINITE))) if namespace(x) is np else jax.nn.sigmoid(x)


def inner(a: Any, b: Any) -> Any:
    """The dot product over the last axis; a matrix product where each side has axes of its own."""
    if namespace(a, b) is np:
        if a.ndim == b.ndim > 2 and a.shape[-2] == b.shape[-3] == 1:
            return a[..., 0, :] @ b[..., 0, :, :].swapaxes(-1, -2)
        return np.einsum("...w,...w->...", a, b)
    # A single vector is left to a product too, as a CPU sums its gradient faster that way.
    if b.ndim > 1 and np.broadcast_shapes(a.shape, b.shape) in (a.shape, b.shape):
        return _sum_last(a * b)
    return jnp.einsum("...w,...w->...", a, b, precision="highest")


def in_lanes(rows: Any) -> Any:
    """Short rows cut into a CPU's vectors, if they divide. It then reads one vector at a time."""
    width = rows.shape[-1]
    if rows.ndim < 2 or width <= LANES or width % LANES or not _for_cpu(rows):
        return rows
    return rows.reshape(*rows.shape[:-1], width // LANES, LANES)


@jax.custom_jvp
def _sum_last(terms: Any) -> Any:
    """A CPU sums a short row one number at a time, unless it is first folded into a vector."""
    if terms.shape[-1] > 2 * LANES and (folded := in_lanes(terms)).ndim > terms.ndim:
        terms = stored(folded.sum(axis=-2))
    return terms.sum(axis=-1)


_sum_last.defjvps(lambda tangent, *_: tangent.sum(axis=-1))
