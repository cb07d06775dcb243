"""Scoring every pair between two sets of nodes, one small tile at a time."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations_with_replacement, product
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
    values_at: Callable[[np.ndarray, np.ndarray], np.ndarray],
    graph: Graph,
    rows: np.ndarray,
    columns: np.ndarray | None = None,
) -> Iterator[Tile]:
    """A function such as `probability_tile`, on threads, for all of `rows` and `columns`.

    Without `columns`, the tiles hold each pair or arc among `rows` once, and 0 for its repeat.
    """
    once = columns is None and not graph.directed
    firsts, seconds = blocks(rows), blocks(rows if columns is None else columns)
    sides = list(combinations_with_replacement(firsts, 2) if once else product(firsts, seconds))

    def tile(ends: tuple[np.ndarray, ...]) -> Tile:
        (first, second), values = ends, values_at(*ends)
        return Tile(first, second, np.triu(values) if once and first[0] == second[0] else values)

    for start in range(0, len(sides), AT_ONCE):
        yield from in_parallel(tile, sides[start : start + AT_ONCE])


def probability_tile(result: Result, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The draws' plain average from each of `rows` to each of `columns`; 0 where no link can be."""

    def read(scores: Scores) -> list[Any]:
        return [probability(scores)]

    (values,) = mean_tile(read, result, rows, columns)
    if result.config.output == "free" and not result.graph.directed:
        values = (values + mean_tile(read, result, columns, rows)[0].T) / 2
    return values * can_link(result.graph, rows[:, None], columns)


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
