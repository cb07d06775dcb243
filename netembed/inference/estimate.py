"""One probability for a pair, from its draws.

In a sparse graph a pair's probability varies by orders of magnitude between draws, so their plain
average depends on whether the two nodes happened to meet in one of them. Such an average is shrunk
towards what pairs with the same mean log odds have, in proportion to its Monte Carlo error.
"""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import expit, logit

from netembed.fitting.predict import probability_batches
from netembed.fitting.result import Result

from .draws import count_draws, pooled
from .pair_sample import sample_pairs

# An average counts as much as the trend when its relative Monte Carlo error has this variance.
EVEN_TRUST = 0.02
SMALLEST, LARGEST = 1e-18, 1 - 1e-7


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
    if count_draws(result) == 1 or result.config.output == "free":
        return chances.mean(axis=0)
    if result not in _trends:
        _trends[result] = _fit_trend(result)
    trend, moments = _trends[result], _moments(chances)
    trusted, doubt = _split(moments, count_draws(result))
    log_odds = trusted + doubt * (trend.intercept + trend.slope * moments.log_odds) + trend.shift
    return expit(log_odds) * (moments.probability > 0)


def _moments(chances: np.ndarray) -> Moments:
    bounded = np.clip(chances, SMALLEST, LARGEST)
    parts = (chances, bounded**2, np.log(bounded / (1 - bounded)))
    return Moments(*(part.mean(axis=0) for part in parts))


def _split(moments: Moments, draws: int) -> tuple[np.ndarray, np.ndarray]:
    """The average's part of the log odds, and the weight that is left for the trend."""
    mean = np.clip(moments.probability, SMALLEST, LARGEST)
    error = np.maximum(moments.square / mean**2 - 1, 0) / draws
    doubt = error / (error + EVEN_TRUST)
    return (1 - doubt) * logit(mean), doubt


def _fit_trend(result: Result) -> Trend:
    """A logistic regression of the averages on the mean log odds, over a sample of all pairs."""
    rows, weight = sample_pairs(result)
    if not len(rows):
        return Trend()
    parts = [_moments(pooled(batch)) for batch in probability_batches(result, rows)]
    moments, graph = Moments(*np.concatenate(parts, axis=1)), result.graph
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
