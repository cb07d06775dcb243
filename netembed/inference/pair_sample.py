"""A weighted sample of a graph's pairs, for sums over all of them."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from netembed.fitting.predict import can_link
from netembed.fitting.result import Result
from netembed.graph.core import Graph
from netembed.model.outputs import Scores, probability
from netembed.toolbox.two_steps import TwoSteps

from .draws import thinned
from .tiles import SIDE, mean_tile

# A sample looks at one tile for so many nodes, and keeps so many of its pairs.
NODES_PER_TILE, MOST_TILES, PAIRS_PER_TILE = 4096, 40, 2500
# It looks on about so many draws for all tiles together, and between these bounds for each.
TILE_DRAWS, DRAWS = 48, (3, 12)
# It adds so many edges, and as many ends of two-step paths.
LIKELY_PAIRS = 4000


def sample_pairs(
    result: Result, paths: TwoSteps, times: int = 1, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """(m, 2) rows of known ordered pairs, and the (m,) number of pairs that each stands for.

    Edges and pairs with shared neighbours are few and likely, so each kind has a sample of its own.
    `times` multiplies the size of the whole.
    """
    graph, rng = result.graph, np.random.default_rng(seed)
    tiles = times * min(2 + graph.n_nodes // NODES_PER_TILE, MOST_TILES)
    rows, weight = _from_tiles(result, tiles, rng)
    if graph.n_nodes**2 <= tiles * PAIRS_PER_TILE:
        return rows, weight
    links, count = graph.adjacency, times * LIKELY_PAIRS
    places = rng.choice(links.nnz, min(count, links.nnz), replace=False)
    edges = np.column_stack(
        [np.searchsorted(links.indptr, places, "right") - 1, links.indices[places]]
    )
    near, near_weight = paths.sample(count, rng)
    is_near = can_link(graph, *near.T) & ~is_linked(graph, near) & ~_among(graph.unknown, near)
    is_far = ~is_linked(graph, rows) & (paths.between(rows) == 0)
    by_edge = np.full(len(edges), links.nnz / max(len(edges), 1))
    return (
        np.r_[edges, near[is_near], rows[is_far]],
        np.r_[by_edge, near_weight[is_near], weight[is_far]],
    )


def is_linked(graph: Graph, rows: np.ndarray) -> np.ndarray:
    return _among(graph.adjacency, rows)


def _among(pattern: Any, rows: np.ndarray) -> np.ndarray:
    if pattern is None or not len(rows):
        return np.zeros(len(rows), bool)
    return pattern[rows[:, 0], rows[:, 1]] > 0


def _from_tiles(
    result: Result, tiles: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A sample of all known pairs, which takes hubs and likely pairs more often."""
    graph, few = result.graph, thinned(result, int(np.clip(TILE_DRAWS // tiles, *DRAWS)))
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
