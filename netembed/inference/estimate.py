"""One probability for a pair, from its draws and its shared neighbours.

In a sparse graph a pair's probability varies by orders of magnitude between draws, so their plain
average depends on whether the two nodes happened to meet in one of them. Such an average is shrunk
towards what pairs with the same mean log odds have, in proportion to its Monte Carlo error.
"""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import expit, logit

from netembed.fitting.predict import summarise_pairs
from netembed.fitting.result import Result
from netembed.toolbox.two_steps import TwoSteps

from .closure import Cases, Closure, fit_closure
from .draws import count_draws
from .logistic import fit_logistic, level_for
from .pair_sample import is_linked, sample_pairs
from .tiles import count_ordered_pairs

# An average counts as much as the trend when its relative Monte Carlo error has this variance.
EVEN_TRUST = 0.02
SMALLEST, LARGEST = 1e-18, 1 - 1e-7


class Moments(NamedTuple):
    """Means over the draws."""

    probability: Any
    square: Any
    log_odds: Any
    odds_against: Any


class Trend(NamedTuple):
    intercept: float = 0.0
    slope: float = 1.0
    shift: float = 0.0  # makes the probabilities of all pairs add up to the number of edges


class Estimator(NamedTuple):
    """What a fit's probabilities need besides a pair's own draws."""

    trend: Trend | None = None  # None for the plain average
    closure: Closure = Closure()
    paths: Any = None  # the graph's `TwoSteps`, if the closure has a use for them

    def from_draws(self, chances: np.ndarray) -> np.ndarray:
        """The probabilities that the positions give, from a (draw, m) array of them."""
        if self.trend is None:
            return chances.mean(axis=0)
        moments = _moments(chances)
        return expit(_shrunk(moments, len(chances), self.trend)) * (moments.probability > 0)

    def closed(self, chances: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """(..., m) probabilities of (m, 2) row numbers, with the term for shared neighbours."""
        if self.paths is None:
            return chances
        return self.closure.applied(chances, self.paths.between(rows), self.paths.degrees(*rows.T))

    def closed_across(
        self, chances: np.ndarray, rows: np.ndarray, columns: np.ndarray
    ) -> np.ndarray:
        """`closed` for a (rows, columns) array."""
        if self.paths is None:
            return chances
        degrees = self.paths.degrees(rows[:, None], columns)
        return self.closure.applied(chances, self.paths.across(rows, columns), degrees)


_estimators: WeakKeyDictionary[Result, Estimator] = WeakKeyDictionary()


def estimator(result: Result, shared_neighbours: bool = True) -> Estimator:
    """The fit's estimator, which is worked out on first use."""
    if result not in _estimators:
        _estimators[result] = _fit_estimator(result)
    return _estimators[result] if shared_neighbours else Estimator(_estimators[result].trend)


def mean_probability(
    result: Result, rows: np.ndarray, shared_neighbours: bool = True
) -> np.ndarray:
    """The probability of an edge for (m, 2) row numbers."""
    estimate = estimator(result, shared_neighbours)

    def mean(chances: np.ndarray, batch: np.ndarray) -> np.ndarray:
        return estimate.closed(estimate.from_draws(chances), batch)

    return summarise_pairs(mean, result, rows)


def _moments(chances: np.ndarray) -> Moments:
    bounded = np.clip(chances, SMALLEST, LARGEST)
    against = (1 - bounded) / bounded
    parts = (chances, bounded**2, -np.log(against), against)
    return Moments(*(part.mean(axis=0) for part in parts))


def _split(moments: Moments, draws: int) -> tuple[np.ndarray, np.ndarray]:
    """The average's part of the log odds, and the weight that is left for the trend."""
    mean = np.clip(moments.probability, SMALLEST, LARGEST)
    error = np.maximum(moments.square / mean**2 - 1, 0) / draws
    doubt = error / (error + EVEN_TRUST)
    return (1 - doubt) * logit(mean), doubt


def _shrunk(moments: Moments, draws: int, trend: Trend) -> np.ndarray:
    trusted, doubt = _split(moments, draws)
    return trusted + doubt * (trend.intercept + trend.slope * moments.log_odds) + trend.shift


def _fit_estimator(result: Result) -> Estimator:
    graph, draws = result.graph, count_draws(result)
    if draws == 1 or result.config.output == "free":
        return Estimator()
    paths = TwoSteps(graph)
    rows, weight = sample_pairs(result, paths)
    if not len(rows):
        return Estimator(Trend())
    moments = Moments(*summarise_pairs(lambda chances, _: _moments(chances), result, rows))
    linked = is_linked(graph, rows)
    trend = _fit_trend(result, moments, weight)
    log_odds = _shrunk(moments, draws, trend)
    # Weighing the draws by 1 / q takes an edge's own evidence out. A non-edge has next to none.
    unseen = np.where(linked, -np.log(moments.odds_against), log_odds - trend.shift)
    cases = Cases(linked, weight, paths.between(rows), paths.degrees(*rows.T), log_odds, unseen)
    closure = fit_closure(cases, graph.n_edges)
    return Estimator(trend, closure, paths if closure.power else None)


def _fit_trend(result: Result, moments: Moments, weight: np.ndarray) -> Trend:
    """A logistic regression of the averages on the mean log odds, over a sample of all pairs."""
    trusted, doubt = _split(moments, count_draws(result))
    design, edges = np.stack([doubt, doubt * moments.log_odds]), result.graph.adjacency.nnz
    line = fit_logistic(design, moments.probability, weight, trusted, np.array([0.0, 1.0]))
    # Only down-weighted non-edges let the sum stray from the number of edges.
    strays = edges * result.config.non_edge_weight < count_ordered_pairs(result.graph)
    shift = level_for(edges, trusted + line @ design, weight) if strays else 0.0
    return Trend(line[0], line[1], shift)
