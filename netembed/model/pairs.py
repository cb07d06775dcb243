"""The sets S_i: which pairs a sum runs over, and how many pairs each one stands for."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, PRNGKeyArray

from .network import GROUP, Network, Strata

MAX_EXACT_NODES = 10_000
# 2**32 over the golden ratio. Its multiples spread evenly, so one random word serves every run.
GOLDEN = np.uint32(2654435769)


class Listed(NamedTuple):
    """Edges and unknown pairs, each seen from one end."""

    node: Any  # None if pair i belongs to node i
    partner: Array
    multiplicity: Array
    states: Any
    log_weights: Any


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Pairs:
    """All of a graph's pairs, or a sample whose sums estimate theirs without bias."""

    listed: Listed
    prior_listed: Listed
    partners: Array  # (groups, partners): every node of a group is paired with these
    multiplicity: Array  # (groups, partners)
    side: Array
    present: Array
    share: Array
    sampled: bool = field(metadata={"static": True})
    attributes: Any = None


def all_pairs(network: Network) -> Pairs:
    """Every pair, for exact sums. Their memory is quadratic, so this is for small graphs."""
    n, size = len(network.present), len(network.partner)
    if n > MAX_EXACT_NODES:
        raise ValueError(
            f"Sums over all pairs of {n:,} nodes need arrays of {4e-9 * n * n:,.1f} GB; the limit "
            f"is {MAX_EXACT_NODES:,} nodes. Use sample_pairs."
        )
    place = jnp.arange(size)
    listed = listed_at(network, place, place < network.n_listed)
    everyone, once = jnp.arange(n)[None], jnp.asarray(network.present)[None]
    return Pairs(
        listed,
        listed,
        everyone,
        once,
        *_rules(network),
        sampled=False,
        attributes=network.attributes,
    )


def sample_pairs(key: PRNGKeyArray, network: Network) -> Pairs:
    """A stratified sample: some neighbours for each node, and some partners for each group.

    In a sum over it, a node's gradient comes from its own pairs alone. That is unbiased for first
    derivatives, and needs no scatter; use `all_pairs` for second ones.
    """
    words = jax.random.bits(key, (3,), jnp.uint32)
    groups = -(-len(network.present) // GROUP)
    spacing = jnp.float32(network.lottery_size) / network.n_partners
    rank = jnp.arange(network.n_partners, dtype=jnp.float32)
    ticket = ((rank + _uniform(words[0], groups)[:, None]) * spacing).astype(jnp.int32)
    partners = take(network.lottery, jnp.minimum(ticket, network.lottery_size - 1))
    return Pairs(
        _draw_listed(words[1], network, network.strata),
        _draw_listed(words[2], network, network.prior_strata),
        partners,
        spacing * take(network.per_ticket, partners),
        *_rules(network),
        sampled=True,
        attributes=network.attributes,
    )


def listed_at(network: Network, place: Array, multiplicity: Array) -> Listed:
    """The listed pairs at the given places."""
    return _listed(network, take(network.node, place), place, multiplicity)


def take(tables: Any, rows: Any) -> Any:
    """Rows of each array in a pytree, without the checks of ordinary indexing; None is all."""
    if rows is None:
        return tables
    options: dict[str, Any] = {"mode": "clip", "wrap_negative_indices": False}
    return jax.tree.map(lambda table: jnp.asarray(table).at[rows].get(**options), tables)


def one_sided(tables: Any, pairs: Pairs) -> tuple[Any, Any]:
    """Tables as a pair's node and as its partner read them, in a sum that is symmetric in the two.

    The values are unchanged. In a sample, the partner's half of the gradient is moved to the node.
    """
    if not pairs.sampled:
        return tables, tables
    return jax.tree.map(_doubled_gradient, tables), jax.lax.stop_gradient(tables)


@jax.custom_jvp
def _doubled_gradient(table: Array) -> Array:
    return table


_doubled_gradient.defjvps(lambda tangent, _, __: 2 * tangent)


def sum_over_partners(
    term: Callable[[Any, Any], Array], own: Any, other: Any, pairs: Pairs
) -> Array:
    """Sum a function of two nodes' rows over all ordered pairs that count, linked or not."""
    groups = len(pairs.partners)

    def grouped(values: Array) -> Array:
        spare = [(0, -len(values) % groups)] + [(0, 0)] * (values.ndim - 1)
        return jnp.pad(values, spare).reshape(groups, -1, 1, *values.shape[1:])

    partners = pairs.partners[:, None]
    counts = grouped(pairs.side) != take(pairs.side, partners)
    weight = jnp.where(counts, grouped(pairs.present) * pairs.multiplicity[:, None], 0)
    return jnp.sum(weight * term(jax.tree.map(grouped, own), take(other, partners)))


def _listed(network: Network, node: Any, place: Array, multiplicity: Array) -> Listed:
    partner, states, weights = take((network.partner, network.states, network.log_weights), place)
    return Listed(node, partner, jnp.asarray(multiplicity, jnp.float32), states, weights)


def _rules(network: Network) -> tuple[Array, Array, Array]:
    return jnp.asarray(network.side), jnp.asarray(network.present), jnp.asarray(network.share)


def _uniform(word: Array, size: int) -> Array:
    bits = word + GOLDEN * jnp.arange(size, dtype=jnp.uint32)
    return (bits >> 8).astype(jnp.int32).astype(jnp.float32) * 2.0**-24


def _draw_listed(word: Array, network: Network, strata: Strata) -> Listed:
    within = (_uniform(word, len(strata.size)) * strata.size).astype(jnp.int32)
    place = strata.start + jnp.minimum(within, strata.size - 1)
    return _listed(network, strata.node, place, strata.size)
