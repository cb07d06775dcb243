"""The lottery that partners are drawn from: one from each of its equal stretches."""

from typing import Any, NamedTuple

import numpy as np

# An average node has so many places in the lottery. They grow as this power of the degree, since
# its pairs saturate, and in step with it where a hub's share prevents that.
TICKETS, TICKET_POWER = 4, 0.7


class Lottery(NamedTuple):
    """Consecutive groups of nodes draw from one row."""

    nodes: Any  # (rows, places) node numbers, hubs repeated
    size: Any  # (rows,) the places that are filled
    per_ticket: Any  # (rows, nodes) the part of a node that each of its places stands for


def count_tickets(degree: np.ndarray, share: np.ndarray, lift: Any = 1) -> np.ndarray:
    """Each node's places in each region, given how much likelier it is to be linked there."""
    claim = np.atleast_2d(degree**TICKET_POWER * (share / share.min()) ** (1 - TICKET_POWER) * lift)
    claim *= TICKETS / claim.mean(axis=1, keepdims=True).clip(1)
    return np.maximum(np.rint(claim), 1).astype(np.int32)


def fill_lottery(tickets: np.ndarray, n: int, n_padded: int, order: np.ndarray) -> Lottery:
    """Places go to the nodes in `order`. Any past the first `n` are padding, and weigh nothing."""
    size = tickets.sum(axis=1, dtype=np.int32)
    nodes = np.zeros((len(tickets), (TICKETS + 1) * n_padded), np.int32)
    for row, counts, filled in zip(nodes, tickets, size, strict=True):
        row[:filled] = np.repeat(order, counts[order])
    per_ticket = np.reciprocal(tickets[:, :n], dtype=np.float32)
    return Lottery(nodes, size, np.pad(per_ticket, ((0, 0), (0, n_padded - n))))
