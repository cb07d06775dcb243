"""A weighted sample of a graph's pairs, for sums over all of them."""

from collections.abc import Iterator

import numpy as np

from netembed.fitting.predict import can_link
from netembed.fitting.result import Result
from netembed.graph.core import Graph
from netembed.model.outputs import Scores, probability

from .draws import thinned
from .tiles import SIDE, mean_tile

# A sample looks at one tile for so many nodes, on a few draws, and keeps so many of its pairs.
NODES_PER_TILE, MOST_TILES, DRAWS, PAIRS_PER_TILE = 4096, 40, 3, 2500


def sample_pairs(result: Result, times: int = 1, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """(m, 2) rows of known ordered pairs, and the (m,) number of pairs that each stands for.

    Hubs and likely pairs are taken more often. `times` multiplies the size of the sample.
    """
    graph, few, rng = result.graph, thinned(result, DRAWS), np.random.default_rng(seed)
    tiles = times * min(2 + graph.n_nodes // NODES_PER_TILE, MOST_TILES)
    tiles, size = (tiles, PAIRS_PER_TILE) if graph.n_nodes > SIDE else (1, tiles * PAIRS_PER_TILE)
    nodes, pairs, weights = sample_nodes(graph, SIDE, rng), [], []
    for _ in range(tiles):
        (rows, by_row), (columns, by_column) = next(nodes), next(nodes)
        weight = np.outer(by_row / tiles, by_column) * can_link(graph, rows[:, None], columns)
        if graph.unknown is not None:
            weight *= graph.unknown[rows][:, columns].toarray() == 0
        mass = weight * mean_tile(_promise, few, rows, columns)[0]
        chance = np.minimum(mass * (size / (mass.sum() or 1)), 1)
        chance = chance if weight.size > size else weight > 0
        i, j = np.divmod(
            np.flatnonzero(rng.random(chance.shape, np.float32) < chance), len(columns)
        )
        pairs.append(np.column_stack([rows[i], columns[j]]))
        weights.append(weight[i, j] / chance[i, j])
    return np.concatenate(pairs), np.concatenate(weights, dtype=float)


def _promise(scores: Scores) -> list[np.ndarray]:
    """The root leaves a chance to pairs that are likely only in the other draws."""
    return [np.sqrt(probability(scores))]


def sample_nodes(
    graph: Graph, size: int, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Endless samples of rows, hubs more often, and the number of nodes that each stands for."""
    n, tickets = graph.n_nodes, graph.degree + graph.degree.mean()
    while n <= size:
        yield np.arange(n), np.ones(n, np.float32)
    ends = np.cumsum(tickets)
    spacing = ends[-1] / size
    while True:
        places = (np.arange(size) + rng.random(size)) * spacing
        rows = np.searchsorted(ends, places).clip(max=n - 1)
        yield rows, (spacing / tickets[rows]).astype(np.float32)
