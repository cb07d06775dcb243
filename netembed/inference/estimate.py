"""One probability for a pair, from its draws.

In a sparse graph a pair's probability varies by orders of magnitude between draws, so their plain
average depends on whether the two nodes happened to meet in one of them. Such an average is shrunk
towards what pairs with the same mean log odds have, in proportion to its Monte Carlo error.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import jax.numpy as jnp
import numpy as np
from scipy.special import expit, logit

from netembed.fitting.predict import can_link, probability_batches
from netembed.fitting.result import Result
from netembed.model.outputs import Scores, probability

from .draws import count_draws, pooled
from .tiles import SIDE, Tile, blocks, mean_tile

# An average counts as much as the trend when its relative Monte Carlo error has this variance.

EVEN_TRUST = 0.02
SMALLEST, LARGEST = 1e-18, 1 - 1e-7
# The trend is measured on one tile for so many nodes, and fitted to so many of each tile's pairs.
NODES_PER_TILE, MOST_TILES, PAIRS_PER_TILE = 4096, 40, 10_000


class Moments(NamedTuple):
    """Means over the draws."""

    probability: Any
    square: Any
    log_odds: Any


class Trend(NamedTuple):
    intercept: float = 0.0
    slope: float = 1.0
    shift: float = 0.0  # makes the probabilities of all pairs add up to the number of edges


_trends: WeakKeyDictionary[Result, Trend] = WeakKeyDictionary()


def mean_probability(result: Result, rows: np.ndarray) -> np.ndarray:
    """The posterior mean probability of an edge for (m, 2) row numbers."""
    batches = (from_draws(result, pooled(batch)) for batch in probability_batches(result, rows))
    return np.concatenate([np.empty(0), *batches])


def from_draws(result: Result, chances: np.ndarray) -> np.ndarray:
    """`mean_probability` from a (draw, m) array of the fit's probabilities."""
    return _estimate(result, Moments(*(part.mean(axis=0) for part in _moments(chances, np))))


def probability_tiles(
    result: Result, rows: np.ndarray, columns: np.ndarray | None = None
) -> Iterator[Tile]:
    """Posterior mean probabilities from `rows` to `columns`, and 0 where no link can be.

    Without `columns`, the tiles hold each pair or arc among `rows` once, and 0 for its repeat.
    """
    once = columns is None and not result.graph.directed
    for i, first in enumerate(blocks(rows)):
        for second in blocks(rows if columns is None else columns)[i if once else 0 :]:
            values = probability_tile(result, first, second)
            yield Tile(first, second, np.triu(values) if once and first[0] == second[0] else values)


def probability_tile(result: Result, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """`mean_probability` from each of `rows` to each of `columns`; 0 where no link can be."""
    if _is_plain(result):
        values = mean_tile(probability, result, rows, columns)
        if result.config.output == "free" and not result.graph.directed:
            values = (values + mean_tile(probability, result, columns, rows).T) / 2
    else:
        values = _estimate(result, mean_tile(_read_moments, result, rows, columns))
    return values * can_link(result.graph, rows[:, None], columns)


def _estimate(result: Result, moments: Moments) -> np.ndarray:
    if _is_plain(result):
        return moments.probability
    if result not in _trends:
        _trends[result] = _fit_trend(result)
    trend = _trends[result]
    trusted, doubt = _split(moments, count_draws(result))
    log_odds = trusted + doubt * (trend.intercept + trend.slope * moments.log_odds) + trend.shift
    return expit(log_odds) * (moments.probability > 0)


def _is_plain(result: Result) -> bool:
    return count_draws(result) == 1 or result.config.output == "free"


def _read_moments(scores: Scores) -> Moments:
    return _moments(probability(scores), jnp)


def _moments(chance: Any, xp: Any) -> Moments:
    bounded = xp.clip(chance, SMALLEST, LARGEST)
    return Moments(chance, bounded**2, xp.log(bounded / (1 - bounded)))


def _split(moments: Moments, draws: int) -> tuple[np.ndarray, np.ndarray]:
    """The average's part of the log odds, and the weight that is left for the trend."""
    mean = np.clip(moments.probability, SMALLEST, LARGEST)
    error = np.maximum(moments.square / mean**2 - 1, 0) / draws
    doubt = error / (error + EVEN_TRUST)
    return (1 - doubt) * logit(mean), doubt


def _fit_trend(result: Result) -> Trend:
    """A logistic regression of the averages on the mean log odds, over a sample of all pairs."""
    *parts, weight = np.concatenate(list(_sample(result)), axis=1)
    moments, graph = Moments(*parts), result.graph
    trusted, doubt = _split(moments, count_draws(result))
    design = np.stack([doubt, doubt * moments.log_odds])
    line = start = np.array([0.0, 1.0])
    for _ in range(30):
        fitted = expit(trusted + line @ design)
        # The ridge holds the line where no average is in doubt.
        slope = design @ (weight * (moments.probability - fitted)) - 1e-3 * (line - start)
        curvature = design * (weight * fitted * (1 - fitted)) @ design.T + 1e-3 * np.eye(2)
        change = np.linalg.solve(curvature, slope)
        line = line + change / max(1, np.abs(change * [1, 10]).max())

    log_odds, shift = trusted + line @ design, 0.0
    # Only down-weighted non-edges let the sum stray from the number of edges.
    if graph.adjacency.nnz * result.config.non_edge_weight < weight.sum():
        for _ in range(5):
            shift += np.log(graph.adjacency.nnz / (weight @ expit(log_odds + shift)))
    return Trend(line[0], line[1], shift)


def _sample(result: Result) -> Iterator[np.ndarray]:
    """Moments of known ordered pairs, hubs and likely ones more often, and what each stands for."""
    graph, rng = result.graph, np.random.default_rng(0)
    n, tickets = graph.n_nodes, graph.degree + graph.degree.mean()
    tiles = 1 if n <= SIDE else min(2 + n // NODES_PER_TILE, MOST_TILES)

    def nodes() -> tuple[np.ndarray, np.ndarray]:
        if n <= SIDE:
            return np.arange(n), np.ones(n)
        order, spacing = rng.permutation(n), tickets.sum() / SIDE
        places = (np.arange(SIDE) + rng.random()) * spacing
        rows = order[np.searchsorted(np.cumsum(tickets[order]), places).clip(max=n - 1)]
        return rows, spacing / tickets[rows]

    for _ in range(tiles):
        (rows, by_row), (columns, by_column) = nodes(), nodes()
        weight = np.outer(by_row, by_column) * can_link(graph, rows[:, None], columns) / tiles
        if graph.unknown is not None:
            weight *= graph.unknown[rows][:, columns].toarray() == 0
        moments = mean_tile(_read_moments, result, rows, columns)
        mass = weight * (moments.probability + 0.2 * moments.probability.mean())
        chance = np.minimum(PAIRS_PER_TILE * mass / max(mass.sum(), SMALLEST), 1)
        kept = rng.random(chance.shape) < chance
        yield np.stack([*(part[kept] for part in moments), weight[kept] / chance[kept]])
