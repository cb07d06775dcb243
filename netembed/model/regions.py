"""Numbering the nodes by where they lie, so that each region can draw partners near it.

Only near partners push on a node, so drawing more of them makes its gradient less noisy.
"""

from dataclasses import replace

import jax
import numpy as np

from .lottery import count_tickets, fill_lottery
from .network import Network, Runs
from .pairs import count_groups, group_regions, take

CELL_BITS = 16
# A graph that has the edges for fewer regions than the first gains nothing from them.
FEW_REGIONS, MOST_REGIONS = 16, 64
# From this many nodes, the lottery is no larger than the list of pairs.
FRUGAL_NODES = 2**16
# A node's edges into a region are shrunk towards their expected number by this many more.
PSEUDO_EDGES = 2.0


def order_by_cell(signs: np.ndarray) -> np.ndarray:
    """Sort the rows of a table of bits, so that consecutive patterns differ in one bit."""
    cells, flipped = np.zeros(len(signs), np.uint16), np.zeros(len(signs), bool)
    for column in signs.T[:CELL_BITS]:
        flipped ^= column
        cells = cells << 1 | flipped
    return np.argsort(cells, kind="stable").astype(np.int32)


def count_regions(network: Network) -> int:
    """At most the mean degree, as a node's edges must say where it belongs."""
    n = len(network.present)
    afforded = len(network.partner) // (n if n < FRUGAL_NODES else network.lottery.nodes.shape[1])
    if network.n_partners == n or afforded < FEW_REGIONS:
        return 1
    return min(count_groups(n), afforded, MOST_REGIONS)


def with_regions(network: Network) -> Network:
    """The same network in the shapes that `renumbered` gives, for compiling ahead."""
    regions = count_regions(network)
    lottery = jax.tree.map(lambda rows: np.repeat(np.asarray(rows), regions, 0), network.lottery)
    return replace(network, lottery=lottery)


def renumbered(network: Network, order: np.ndarray) -> Network:
    """The network whose node k is `order[k]` of this one. Listed pairs stay where they are."""
    network, n = jax.device_get(network), len(order)
    order = np.r_[order, np.arange(n, len(network.present), dtype=order.dtype)]
    number = np.empty_like(order)
    number[order] = np.arange(len(order))

    runs, count = network.runs._replace(node=number[network.runs.node]), network.n_runs
    by_node = np.r_[np.argsort(runs.node[:count], kind="stable"), count : len(runs.node)]
    names = ("side", "degree", "lasting", "attributes", "share")
    network = replace(
        network,
        **{name: take(getattr(network, name), order) for name in names},
        node=number[network.node],
        partner=number[network.partner],
        runs=Runs(*(part[by_node] for part in runs)),
    )
    if network.n_partners == len(order):
        return network
    tickets = count_tickets(network.degree[:n], network.share[:n], _lift(network))
    return replace(network, lottery=fill_lottery(tickets, n, len(order)))


def _lift(network: Network) -> np.ndarray | int:
    """(regions, nodes): each node's edges into a region, over those that its degree predicts."""
    size, n, regions = len(network.present), int(network.n_present), count_regions(network)
    if regions == 1:
        return 1
    groups, listed = count_groups(size), slice(network.n_listed)
    first_entry = n * group_regions(groups, regions).repeat(-(-size // groups))
    entries = first_entry[network.node[listed]] + network.partner[listed]
    edges = np.bincount(entries, minlength=regions * n).reshape(regions, n).astype(np.float32)
    expected = np.outer(edges.sum(axis=1) / edges.sum(), network.degree[:n])
    return (edges + PSEUDO_EDGES) / (expected + PSEUDO_EDGES)
