"""Scoring every pair between two sets of nodes, one small tile at a time."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, combinations_with_replacement, islice, product
from typing import Any, NamedTuple

import numpy as np

from netembed.fitting.predict import can_link, score_draws
from netembed.fitting.result import Result
from netembed.graph.core import Graph
from netembed.model.outputs import Scores, probability
from netembed.toolbox.parallel import in_parallel

from .draws import count_draws

# The nodes along a tile, and the tiles that are held in memory together.
SIDE, AT_ONCE = 512, 32


class Tile(NamedTuple):
    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray  # (rows, columns)


def count_ordered_pairs(graph: Graph) -> int:
    """The number of ordered pairs that could be linked."""
    n = graph.n_nodes
    second = None if graph.second_mode is None else int(graph.second_mode.sum())
    return n * (n - 1) if second is None else 2 * second * (n - second)


def blocks(rows: np.ndarray) -> list[np.ndarray]:
    return [rows[start : start + SIDE] for start in range(0, len(rows), SIDE)]


def tiles_of(
    result: Result,
    adjusted: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray],
    rows: np.ndarray,
    columns: np.ndarray | None = None,
) -> Iterator[Tile]:
    """`adjusted(probabilities, rows, columns)` for the pairs, or arcs either way, between two sets.

    Without `columns`, the tiles hold each pair or arc among `rows` once, and 0 for its repeat.
    """
    sides: Iterator[tuple[np.ndarray, ...]] = combinations_with_replacement(blocks(rows), 2)
    if columns is not None:
        sides = product(blocks(rows), blocks(columns))

    def tiles(ends: tuple[np.ndarray, ...]) -> list[Tile]:
        first, second = ends
        ways = probability_tile(result, first, second)
        out, *back = np.triu(ways) if first[0] == second[0] else ways
        found = [(first, second, out), *((second, first, values.T) for values in back)]
        return [Tile(i, j, adjusted(values, i, j)) for i, j, values in found]

    while some := list(islice(sides, AT_ONCE)):
        yield from chain.from_iterable(in_parallel(tiles, some))


def probability_tile(result: Result, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """(ways, rows, columns): the draws' plain average, and if directed that of the reverse arcs.

    It is 0 where no link can be.
    """
    ways = mean_tile(_either_way, result, rows, columns)
    if result.config.output == "free":
        ways = np.r_[ways, mean_tile(_either_way, result, columns, rows).swapaxes(1, 2)]
        ways = ways if result.graph.directed else ways.mean(axis=0, keepdims=True)
    return ways * can_link(result.graph, rows[:, None], columns)


def _either_way(scores: Scores) -> list[Any]:
    if scores.orientation is None:
        return [probability(scores)]
    forward, backward, mutual = scores.orientation
    reverse = scores._replace(orientation=(backward, forward, mutual))
    return [probability(scores), probability(reverse)]


def mean_tile(
    read: Callable[[Scores], Sequence[Any]], result: Result, rows: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    """(arrays, rows, columns): the mean over the draws of what `read` takes from the scores."""
    parts = map(read, score_draws(result, rows[:, None], columns[None]))
    total = np.stack([part[0] if len(part) == 1 else part.sum(axis=0) for part in next(parts)])
    for part in parts:
        for running, values in zip(total, part, strict=True):
            running += values[0] if len(values) == 1 else values.sum(axis=0)
    total /= count_draws(result)
    return total
