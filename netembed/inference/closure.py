"""Triadic closure: how much likelier than their positions say two nodes with shared neighbours are.

The odds of a pair are multiplied by a power of 1 + r / `UNIT`, where r is its sum in `TwoSteps`.
That alone would move edges to the nodes with many neighbours, so a power of the degrees offsets it.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import log_expit

from netembed.toolbox.two_steps import Degrees

from .logistic import fit_logistic

# What one shared neighbour of degree 1,000 adds to r.
UNIT = 1e-3
# The term is used only if its power is this many standard errors above 0.
EVIDENCE = 4.0


class Closure(NamedTuple):
    """The default changes nothing."""

    power: float = 0.0
    level: float = 0.0  # keeps the sum of all pairs' probabilities
    degree_power: float = 0.0  # at most 0; keeps high degrees to their share of that sum

    def applied(self, chances: np.ndarray, shared: np.ndarray, degrees: Degrees) -> np.ndarray:
        """Probabilities from the positions alone, with the term for their pairs' sums r."""
        first, second = (np.exp(self.degree_power * _log_degree(end)) for end in degrees)
        # Few pairs share a neighbour, and a search scores millions.
        gain, near = np.exp(self.level) * first * second, shared > 0
        gain[near] *= (1 + shared[near] / UNIT) ** self.power
        raised = gain * chances
        return raised / (raised + (1 - chances))


class Cases(NamedTuple):
    """A weighted sample of all pairs."""

    linked: np.ndarray
    weight: np.ndarray
    shared: np.ndarray
    degrees: Degrees
    log_odds: np.ndarray  # from the positions
    unseen_log_odds: np.ndarray  # the same, had the fit not seen whether the pair is linked


def fit_closure(cases: Cases, n_edges: int) -> Closure:
    """A logistic regression of the links on the term, beside what the positions say already.

    The positions were fitted to these links, so it is their `unseen_log_odds` that count.
    """
    linked, term = cases.linked, np.log1p(cases.shared / UNIT)
    if linked.all() or not term[linked].any():
        return Closure()
    # At this scale the likelihood holds no more evidence than the sampled edges do, each once.
    weight = cases.weight * (min(linked.sum(), n_edges) / cases.weight[linked].sum())
    log_degrees = sum(map(_log_degree, cases.degrees))

    def regress(log_odds: np.ndarray, *columns: np.ndarray) -> tuple[np.ndarray, float]:
        # A positive power would undo the fit's shrinkage, and follow the degrees' noise.
        for by_degree in (log_degrees, 0 * log_degrees):
            design = np.stack([np.ones_like(term), by_degree, *columns])
            line = fit_logistic(design, linked, weight, log_odds, np.zeros(len(design)))
            if line[1] <= 0:
                break
        fitted = log_odds + line @ design
        return line, weight @ log_expit(np.where(linked, fitted, -fitted))

    _, without = regress(cases.unseen_log_odds)
    (*_, power), with_term = regress(cases.unseen_log_odds, term)
    if power <= 0 or 2 * (with_term - without) < EVIDENCE**2:
        return Closure()
    return Closure(power, *regress(cases.log_odds + power * term)[0])


def _log_degree(degree: np.ndarray) -> np.ndarray:
    return np.log(degree + 0.5)
