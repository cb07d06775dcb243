"""The sets S_i: which pairs a sum runs over, and how many pairs each one stands for."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, PRNGKeyArray

from .arrays import in_lanes, namespace, stored
from .network import GROUP, LARGE_GROUP, LEAST_GROUPS, PER_RUN, Network
from .noise import NEIGHBOURS, PARTNERS, PRIOR, evenly_spread, golden_spread
from .shares import pair_share

MAX_EXACT_NODES = 10_000


class Listed(NamedTuple):
    """Edges and unknown pairs, each seen from one end. `node` broadcasts against the rest."""

    node: Array
    partner: Array
    multiplicity: Array
    share: Array
    states: Any
    log_weights: Any


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Pairs:
    """All of a graph's pairs, or a sample whose sums estimate theirs without bias."""

    listed: Listed  # (runs, pairs from a run)
    phase: Any  # in [0, 1), for a sum that needs only some of the listed pairs
    partners: Array  # (groups, partners): every node of a group is paired with these
    multiplicity: Array  # (groups, partners)
    side: Array
    present: Array
    share: Array
    n_present: Any  # this and the next leave out the padding, which comes last
    n_runs: Any
    sampled: bool = field(metadata={"static": True})
    in_pieces: bool = field(metadata={"static": True})
    attributes: Any = None


def all_pairs(network: Network) -> Pairs:
    """Every pair, for exact sums. Their memory is quadratic, so this is for small graphs."""
    n, size = len(network.present), len(network.partner)
    if n > MAX_EXACT_NODES:
        raise ValueError(
            f"Sums over all pairs of {n:,} nodes need arrays of {4e-9 * n * n:,.1f} GB; the limit "
            f"is {MAX_EXACT_NODES:,} nodes. Use sample_pairs."
        )
    place = jnp.arange(size)[:, None]
    listed = listed_at(network, place, place < network.n_listed)
    everyone, once = jnp.arange(n)[None], jnp.asarray(network.present)[None]
    return Pairs(
        listed,
        0.0,
        everyone,
        once,
        *_rules(network),
        network.n_listed,
        sampled=False,
        in_pieces=False,
        attributes=network.attributes,
    )


def sample_pairs(key: PRNGKeyArray, network: Network, turn: Array | None = None) -> Pairs:
    """A stratified sample: some neighbours for each node, and some partners for each group.

    In a sum over it, a node's gradient comes from its own pairs alone. That is unbiased for first
    derivatives, and needs no scatter; use `all_pairs` for second ones.

    With `turn`, a count of the steps, each node's neighbours are read in rotation, so that their
    errors cancel within a few steps.
    """
    n, (nodes, sizes, per_ticket) = len(network.present), network.lottery
    groups = count_groups(n)
    row = group_rows(groups, len(sizes))[:, None]
    size = take(sizes, row)
    spacing = jnp.float32(size) / network.n_partners
    rank = jnp.arange(network.n_partners, dtype=jnp.float32)
    # One phase for all of a group's stretches could fall in step with a pattern in their order.
    phase = evenly_spread(key, PARTNERS, groups * len(rank)).reshape(groups, -1)
    ticket = ((rank + phase) * spacing).astype(jnp.int32)
    partners = take(nodes.ravel(), row * nodes.shape[1] + jnp.minimum(ticket, size - 1))
    return Pairs(
        _sample_listed(key, network, turn),
        evenly_spread(key, PRIOR, 1)[0],
        partners,
        spacing * take(per_ticket.ravel(), row * n + partners),
        *_rules(network),
        network.n_runs,
        sampled=True,
        in_pieces=network.in_pieces,
        attributes=network.attributes,
    )


def count_groups(n: int) -> int:
    size = GROUP
    while size < LARGE_GROUP and n >= 2 * size * LEAST_GROUPS:
        size *= 2
    return -(-n // size)


def group_rows(groups: int, rows: int) -> np.ndarray:
    """The row of the lottery that each group draws from."""
    return np.arange(groups, dtype=np.int32) * rows // groups


def listed_at(network: Network, place: Array, multiplicity: Array, node: Any = None) -> Listed:
    """The listed pairs at the given places, whose first nodes the caller may know already."""
    xp = namespace(place)
    node = take(network.node, place) if node is None else xp.asarray(node)
    partner, states, weights = take((network.partner, network.states, network.log_weights), place)
    share = pair_share(take(network.share, node), take(network.share, partner))
    return Listed(node, partner, xp.asarray(multiplicity, xp.float32), share, states, weights)


def take(tables: Any, rows: Any) -> Any:
    """Rows of each array in a pytree, without the checks of ordinary indexing; None is all."""
    if rows is None:
        return tables

    def from_one(table: Any) -> Array:
        if namespace(table, rows) is np:
            return table[np.minimum(rows, len(table) - 1)]
        found = in_lanes(jnp.asarray(table)).at[rows].get(mode="clip", wrap_negative_indices=False)
        return found.reshape(jnp.shape(rows) + table.shape[1:])

    return jax.tree.map(from_one, tables)


def _sample_listed(key: PRNGKeyArray, network: Network, turn: Array | None) -> Listed:
    """Evenly spaced pairs from every run. A short run is read whole, and leaves places unused."""
    node, start, size = (part[:, None] for part in network.runs)
    rank = jnp.arange(PER_RUN, dtype=jnp.float32)
    spacing = jnp.maximum(jnp.float32(size) / PER_RUN, 1)
    if turn is None:
        phase = evenly_spread(key, NEIGHBOURS, len(size))[:, None]
    else:
        # Turns move by whole slots. From the middle of one, rounding never crosses to another pair.
        slots = spacing * PER_RUN
        first = jnp.floor(golden_spread(len(size))[:, None] * slots) + 0.5
        phase = (first + PER_RUN * jnp.float32(turn)) / slots
        phase -= jnp.floor(phase)
    within = (rank + phase) * spacing
    place = start + jnp.minimum(within.astype(jnp.int32), size - 1)
    return listed_at(network, stored(place), jnp.where(rank < size, spacing, 0), node)


def _rules(network: Network) -> tuple[Array, Array, Array, Any]:
    side, present, share = map(jnp.asarray, (network.side, network.present, network.share))
    return side, present, share, network.n_present
