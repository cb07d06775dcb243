"""Numbering the nodes by where they lie, so that each region can draw partners near it.

Only near partners push on a node, so drawing more of them makes its gradient less noisy. But nodes
that share their partners are pushed together, which no node's mass makes up for. So a region's
nodes are dealt out among its groups, and regions are merged until few neighbours share a group.
"""

from dataclasses import replace

import jax
import numpy as np

from .lottery import count_tickets, fill_lottery
from .network import Network, Runs
from .pairs import count_groups, group_rows, take

CELL_BITS = 16
# The lottery's rows. A graph that has the edges for fewer than the first gains nothing from them.
FEW_ROWS, MOST_ROWS = 16, 64
# From this many nodes, the lottery is no larger than the list of pairs.
FRUGAL_NODES = 2**16
# The regions of an average edge's ends are linked at most this many times as often as by chance.
MOST_CONCENTRATED = 2.5
# Under this mean degree nodes keep their numbers. Pushing them apart would stretch their few edges.
LOW_DEGREE = 5.0
# A node's edges into a region are shrunk towards their expected number by this many more.
PSEUDO_EDGES = 2.0


def order_by_cell(signs: np.ndarray) -> np.ndarray:
    """Sort the rows of a table of bits, so that consecutive patterns differ in one bit."""
    cells, flipped = np.zeros(len(signs), np.uint16), np.zeros(len(signs), bool)
    for column in signs.T[:CELL_BITS]:
        flipped ^= column
        cells = cells << 1 | flipped
    return np.argsort(cells, kind="stable").astype(np.int32)


def with_lottery_rows(network: Network) -> Network:
    """The same network in the shapes that `in_regions` gives, for compiling ahead."""
    rows = _count_rows(network)
    lottery = jax.tree.map(lambda row: np.repeat(np.asarray(row), rows, axis=0), network.lottery)
    return replace(network, lottery=lottery)


def in_regions(network: Network, by_cell: np.ndarray) -> tuple[Network, np.ndarray]:
    """The renumbered network, and each old node's new number. `by_cell` has near nodes together."""
    network, size, n = jax.device_get(network), len(network.present), len(by_cell)
    if network.n_partners == size:
        return network, np.arange(n)
    groups, rows = count_groups(size), _count_rows(network)
    members, row = -(-size // groups), np.empty(n, np.int32)
    row[by_cell] = group_rows(groups, rows).repeat(members)[:n]
    span, lift = _choose_regions(network, row, rows) if rows > 1 else (1, np.ones((1, n)))

    region = row[by_cell] // span
    group = np.arange(n) % np.ceil(np.bincount(region) / members).astype(int)[region]
    dealt = network.mean_degree >= LOW_DEGREE
    order = by_cell[np.lexsort((group, region))] if dealt else np.arange(n)
    number = np.argsort(order).astype(np.int32)

    tickets = count_tickets(network.degree[order], network.share[order], lift[:, order])
    lottery = fill_lottery(tickets[np.arange(rows) // span], n, size, number[by_cell])
    network = _renumbered(network, order, number) if dealt else network
    return replace(network, lottery=lottery), number


def _count_rows(network: Network) -> int:
    """At most the mean degree, as a node's edges must say where it belongs."""
    n = len(network.present)
    afforded = len(network.partner) // (n if n < FRUGAL_NODES else network.lottery.nodes.shape[1])
    if network.n_partners == n or afforded < FEW_ROWS:
        return 1
    return min(count_groups(n), afforded, MOST_ROWS)


def _choose_regions(network: Network, row: np.ndarray, rows: int) -> tuple[int, np.ndarray]:
    """The rows in a region, and each node's edges into each over those that its degree predicts."""
    n, listed = len(row), slice(network.n_listed)
    first, second = row[network.node[listed]], network.partner[listed]
    to_nodes = np.bincount(first * n + second, minlength=rows * n).reshape(rows, n)
    to_rows = np.stack([np.bincount(row, edges, rows) for edges in to_nodes])

    def merged(table: np.ndarray, span: int) -> np.ndarray:
        return np.add.reduceat(table, np.arange(0, rows, span), dtype=np.float32)

    def concentration(span: int) -> float:
        edges = merged(merged(to_rows, span).T, span)
        return np.sum(edges**2 / np.outer(edges.sum(axis=1), edges.sum(axis=0)).clip(1))

    span = next(span for span in range(1, rows + 1) if concentration(span) <= MOST_CONCENTRATED)
    edges = merged(to_nodes, span)
    expected = np.outer(edges.sum(axis=1) / edges.sum(), network.degree[:n])
    return span, (edges + PSEUDO_EDGES) / (expected + PSEUDO_EDGES)


def _renumbered(network: Network, order: np.ndarray, number: np.ndarray) -> Network:
    """The listed pairs stay where they are, and only their runs are sorted."""
    runs, count = network.runs._replace(node=number[network.runs.node]), network.n_runs
    by_node = np.r_[np.argsort(runs.node[:count], kind="stable"), count : len(runs.node)]
    padded = np.r_[order, len(order) : len(network.present)]
    names = ("side", "degree", "lasting", "attributes", "share")
    return replace(
        network,
        **{name: take(getattr(network, name), padded) for name in names},
        node=number[network.node],
        partner=number.astype(network.partner.dtype)[network.partner],
        runs=Runs(*(part[by_node] for part in runs)),
    )
