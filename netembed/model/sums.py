"""Sums of a term over pairs. A large sample is summed in pieces that fit a processor's cache."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array

from .decoder import Params
from .pairs import Listed, Pairs, take

# A piece holds one group with its partners, or up to this many runs of listed pairs.
PIECE_RUNS = 2**10
# Fewer pairs with partners than this fit in the cache together.
FEW_PARTNERS = 2**16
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
    members = -(-len(pairs.side) // groups)

    def filled(values: Array) -> Array:
        return jnp.pad(values, [(0, groups * members - len(values))] + [(0, 0)] * (values.ndim - 1))

    def total(params: Params, own: Any, by_node: Any, by_group: Any) -> Array:
        own, (side, present) = jax.tree.map(
            lambda values: values.reshape(-1, members, 1, *values.shape[1:]), (own, by_node)
        )
        partners, multiplicity = (values[:, None] for values in by_group)
        weight = jnp.where(side != take(pairs.side, partners), present * multiplicity, 0)
        return jnp.sum(weight * term(params, own, take(other, partners)))

    own, by_node = jax.tree.map(filled, (own, (pairs.side, pairs.present)))
    by_group = pairs.partners, pairs.multiplicity
    if not pairs.in_pieces or members * pairs.partners.size <= FEW_PARTNERS:
        return total(params, own, by_node, by_group)

    def add(number: Array, sums: Any) -> Any:
        piece = *_piece((rows, by_node), number, members), _piece(by_group, number, 1)
        value, (by_params, by_rows) = jax.value_and_grad(total, (0, 1))(fixed, *piece)
        start = number * members
        place = partial(jax.lax.dynamic_update_slice_in_dim, start_index=start, **FROM_FRONT)
        by_own = jax.tree.map(place, sums[1], by_rows)
        return jax.tree.map(jnp.add, sums[0], (value, by_params)), by_own

    fixed, rows = jax.lax.stop_gradient((params, own))
    return _sum_pieces(add, pairs.n_present, members, (params, own))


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

    count = len(pairs.listed.node)
    size = math.gcd(count, PIECE_RUNS)
    if not pairs.in_pieces or count <= 2 * PIECE_RUNS or 4 * size < PIECE_RUNS:
        return total(params, take(own, pairs.listed.node), pairs.listed)

    def add(number: Array, sums: Any) -> Any:
        listed = _piece(pairs.listed, number, size)
        rows = take(table, listed.node)
        value, (by_params, by_rows) = jax.value_and_grad(total, (0, 1))(fixed, rows, listed)
        options: dict[str, Any] = {"mode": "promise_in_bounds", "wrap_negative_indices": False}
        by_own = jax.tree.map(lambda a, b: a.at[listed.node].add(b, **options), sums[1], by_rows)
        return jax.tree.map(jnp.add, sums[0], (value, by_params)), by_own

    inputs = params, own
    fixed, table = jax.lax.stop_gradient(inputs)
    return _sum_pieces(add, pairs.n_runs, size, inputs)


def _sum_pieces(add: Callable[[Array, Any], Any], filled: Array, size: int, inputs: Any) -> Array:
    """Add up the values and gradients of the pieces that hold more than padding."""
    by_params, by_own = jax.tree.map(jnp.zeros_like, inputs)
    nothing = (jnp.zeros((), jnp.float32), by_params), by_own
    (value, by_params), by_own = jax.lax.fori_loop(0, (filled + size - 1) // size, add, nothing)
    return _with_gradient(value, (by_params, by_own), inputs)


def _piece(tree: Any, number: Array, size: int) -> Any:
    cut = partial(jax.lax.dynamic_slice_in_dim, start_index=number * size, slice_size=size)
    return jax.tree.map(partial(cut, **FROM_FRONT), tree)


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
