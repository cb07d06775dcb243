"""Sums of a term over pairs. A large sample is summed in pieces that fit a processor's cache."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array

from .decoder import Params
from .network import GROUP
from .pairs import Listed, Pairs, take

# A piece holds about this many pairs with partners, or this many listed pairs.
PIECE_PARTNERS, PIECE_LISTED = 2**15, 2**12
FROM_FRONT: dict[str, Any] = {"axis": 0, "allow_negative_indices": False}


def one_sided(tables: Any, pairs: Pairs) -> tuple[Any, Any]:
    """Tables as a pair's node and as its partner read them, in a sum that is symmetric in the two.

    The values are unchanged. In a sample, the partner's half of the gradient is moved to the node.
    """
    if not pairs.sampled:
        return tables, tables
    return jax.tree.map(_doubled_gradient, tables), jax.lax.stop_gradient(tables)


def sum_over_partners(
    term: Callable[[Params, Any, Any], Array], params: Params, own: Any, other: Any, pairs: Pairs
) -> Array:
    """Sum a function of θ and two nodes' rows over all ordered pairs that count, linked or not."""
    groups = len(pairs.partners)

    def grouped(values: Array) -> Array:
        spare = [(0, -len(values) % groups)] + [(0, 0)] * (values.ndim - 1)
        return jnp.pad(values, spare).reshape(groups, -1, 1, *values.shape[1:])

    def total(params: Params, own: Any, data: Any) -> Array:
        side, present, partners, multiplicity = data
        weight = jnp.where(side != take(pairs.side, partners), present * multiplicity, 0)
        return jnp.sum(weight * term(params, own, take(other, partners)))

    own = jax.tree.map(grouped, own)
    data = (
        grouped(pairs.side),
        grouped(pairs.present),
        pairs.partners[:, None],
        pairs.multiplicity[:, None],
    )
    members = data[0].shape[1]
    pieces = _count_pieces(groups, PIECE_PARTNERS // (members * pairs.partners.shape[1]), pairs)
    if pieces == 1:
        return total(params, own, data)

    def add(number: Array, sums: Any) -> Any:
        piece = _piece((rows, data), number, size)
        value, (by_params, by_rows) = jax.value_and_grad(total, (0, 1))(fixed, *piece)
        place = partial(
            jax.lax.dynamic_update_slice_in_dim, start_index=number * size, **FROM_FRONT
        )
        by_own = jax.tree.map(place, sums[1], by_rows)
        return jax.tree.map(jnp.add, sums[0], (value, by_params)), by_own

    size = groups // pieces
    inputs = _spread(params, (size, *data[0].shape[1:])), own
    fixed, rows = jax.lax.stop_gradient(inputs)
    return _sum_pieces(add, pairs.n_present, size * members, inputs)


def sum_over_listed(
    term: Callable[[Params, Any, Any, Listed], Array],
    params: Params,
    own: Any,
    other: Any,
    pairs: Pairs,
) -> Array:
    """Sum a function of θ, two nodes' rows and their pair over the listed pairs."""

    def total(params: Params, rows: Any, listed: Listed) -> Array:
        partners = take(other, listed.partner)
        return jnp.sum(listed.multiplicity * term(params, rows, partners, listed))

    size = len(pairs.listed.node)
    pieces = 1 if size % GROUP else _count_pieces(size // GROUP, PIECE_LISTED // GROUP, pairs)
    if pieces == 1:
        return total(params, take(own, pairs.listed.node), pairs.listed)

    def add(number: Array, sums: Any) -> Any:
        listed = _piece(grouped, number, size // GROUP // pieces)
        rows = take(table, listed.node)
        value, (by_params, by_rows) = jax.value_and_grad(total, (0, 1))(fixed, rows, listed)
        options: dict[str, Any] = {"mode": "promise_in_bounds", "wrap_negative_indices": False}
        by_own = jax.tree.map(lambda a, b: a.at[listed.node].add(b, **options), sums[1], by_rows)
        return jax.tree.map(jnp.add, sums[0], (value, by_params)), by_own

    inputs = _spread(params, (size // GROUP // pieces, GROUP)), own
    fixed, table = jax.lax.stop_gradient(inputs)
    grouped = jax.tree.map(lambda leaf: leaf.reshape(-1, GROUP, *leaf.shape[1:]), pairs.listed)
    return _sum_pieces(add, pairs.n_listed, size // pieces, inputs)


def _sum_pieces(add: Callable[[Array, Any], Any], filled: Array, size: int, inputs: Any) -> Array:
    """Add up the values and gradients of the pieces that hold more than padding."""
    by_params, by_own = jax.tree.map(jnp.zeros_like, inputs)
    nothing = (jnp.zeros((), jnp.float32), by_params), by_own
    (value, by_params), by_own = jax.lax.fori_loop(0, (filled + size - 1) // size, add, nothing)
    return _with_gradient(value, (by_params, by_own), inputs)


def _count_pieces(count: int, most: int, pairs: Pairs) -> int:
    """The fewest equal pieces of up to `most` items; 1 if they would be few, or tiny."""
    size = max(size for size in range(1, max(most, 1) + 1) if count % size == 0)
    return count // size if pairs.in_pieces and count > 2 * most and 4 * size > most else 1


def _piece(tree: Any, number: Array, size: int) -> Any:
    cut = partial(jax.lax.dynamic_slice_in_dim, start_index=number * size, slice_size=size)
    return jax.tree.map(partial(cut, **FROM_FRONT), tree)


def _spread(params: Params, size: tuple[int, ...]) -> Params:
    """θ's scalars as vectors along the pairs, whose gradients are sums that vectorise."""
    return jax.tree.map(lambda leaf: leaf if leaf.ndim else jnp.broadcast_to(leaf, size), params)


@jax.custom_jvp
def _with_gradient(value: Array, gradient: Any, inputs: Any) -> Array:
    """A value whose gradient in `inputs` is known already."""
    return value


@_with_gradient.defjvp
def _with_gradient_jvp(primals: Any, tangents: Any) -> tuple[Array, Array]:
    products = jax.tree.map(lambda a, b: jnp.sum(a * b), primals[1], tangents[2])
    return primals[0], sum(jax.tree.leaves(products), jnp.zeros_like(primals[0]))


@jax.custom_jvp
def _doubled_gradient(table: Array) -> Array:
    return table


_doubled_gradient.defjvps(lambda tangent, _, __: 2 * tangent)
