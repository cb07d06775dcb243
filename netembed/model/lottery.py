"""The lottery that partners are drawn from: one from each of its equal stretches."""

from typing import Any

import numpy as np

# An average node has so many places in the lottery. They grow as this power of the degree, since
# its pairs saturate, and in step with it where a hub's share prevents that.
TICKETS, TICKET_POWER = 4, 0.7
CELL_BITS = 16


def count_tickets(degree: np.ndarray, share: np.ndarray) -> np.ndarray:
    claim = degree**TICKET_POWER * (share / share.min()) ** (1 - TICKET_POWER)
    return np.maximum(np.rint(TICKETS * claim / max(claim.mean(), 1)), 1).astype(int)


def cells_of(signs: np.ndarray) -> np.ndarray:
    """Number the rows of a table of bits, so that consecutive numbers differ in one bit."""
    cells, flipped = np.zeros(len(signs), np.uint16), np.zeros(len(signs), bool)
    for column in signs.T[:CELL_BITS]:
        flipped ^= column
        cells = cells << 1 | flipped
    return cells


def sorted_lottery(lottery: Any, size: int, cells: np.ndarray) -> np.ndarray:
    """The first `size` places in order of their nodes' cells.

    Every sample then has partners from all parts of the space, and the gradient is less noisy.
    """
    places = np.array(lottery)
    places[:size] = places[np.argsort(cells[places[:size]], kind="stable")]
    return places
