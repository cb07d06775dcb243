"""Predicting classes and outcomes from the nodes that have them."""

__lazy_modules__ = ["sklearn.linear_model"]

import warnings
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.special import expit, logit, softmax, stdtrit
from sklearn.linear_model import LogisticRegression, RidgeCV

from netembed.fitting.result import Result
from netembed.graph.ids import id_array
from netembed.graph.messages import count
from netembed.toolbox.parallel import serial_blas

from .draws import check_level, check_result
from .labels import as_labels, known_values
from .wide import FeatureMap

# Inverse penalties to try, from the strongest, and the most labelled nodes to try them on.
STRENGTHS, TRIAL_NODES, FOLDS = (0.3, 1.0, 3.0, 10.0, 30.0, 100.0), 4000, 4
FACTORS = (1.0, 1.25, 1.6, 2.0, 2.5, 3.2, 4.0)
# Beyond this many classes, those of the neighbours would outnumber the features.
MOST_NEARBY = 128
RIDGES = np.logspace(-2, 4, 13)


@dataclass(frozen=True, eq=False, repr=False)
class Classes:
    """Each node's predicted class.

    Attributes:
        nodes: The ids; row i belongs to `nodes[i]`.
        classes: The names; column j belongs to `classes[j]`.
        probabilities: (n, classes). A row sums to 1, unless some node was given several classes.
            Labelled nodes get predictions too, and these may differ from their labels.
    """

    nodes: list[Hashable]
    classes: list[Hashable]
    probabilities: np.ndarray

    @property
    def labels(self) -> np.ndarray:
        """(n,) each node's likeliest class."""
        return id_array(self.classes)[self.probabilities.argmax(axis=1)]

    def table(self) -> pd.DataFrame:
        """The columns node, label and probability."""
        sure = self.probabilities.max(axis=1)
        return pd.DataFrame({"node": self.nodes, "label": self.labels, "probability": sure})

    def __repr__(self) -> str:
        return f"Classes({count(len(self.nodes), 'node')}, {len(self.classes)} classes)"


@dataclass(frozen=True, eq=False, repr=False)
class Outcomes:
    """Each node's predicted outcome: the ids, and (n,) arrays in their order.

    `sd`, `low` and `high` describe the outcome itself, with its noise, and not just its mean.
    """

    nodes: list[Hashable]
    mean: np.ndarray
    sd: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def table(self) -> pd.DataFrame:
        """The columns node, mean, sd, low and high."""
        return pd.DataFrame(vars(self)).rename(columns={"nodes": "node"})

    def __repr__(self) -> str:
        return f"Outcomes({count(len(self.nodes), 'node')})"


def classify(result: Result, labels: Any) -> Classes:
    """Predict every node's class from a few labels.

    It is a logistic regression on `features`, which pool the draws, and on the known classes near
    each node, with a penalty chosen by cross-validation.

    Args:
        result: A fit.
        labels: A dict or Series by id, or a list with None for the unlabelled nodes. A list or set
            gives a node several classes, and each class is then predicted on its own.
    """
    check_result(result, "classify")
    classes, member = as_labels(result.nodes, labels)
    if len(classes) < 2:
        raise ValueError(
            f"The labels hold only the classes {classes}: give examples of two or more."
        )
    known, mapping = member.any(axis=1), FeatureMap(result)
    x, y = mapping.mean, member[known]
    if len(classes) <= MOST_NEARBY:
        x = np.hstack([x, nearby_classes(mapping.walk.matrix, member)])
    exclusive = bool((y.sum(axis=1) == 1).all())
    with warnings.catch_warnings(), serial_blas():
        # One or two examples of each class are the usual case here.
        warnings.filterwarnings("ignore", "The number of unique classes")
        strength, factor = _tune(x[known], y, exclusive)
        model = _Logistic(x[known], y, strength, exclusive)
    return Classes(result.nodes, classes, model.chances(x, factor))


def regress(result: Result, values: Any, level: float = 0.9) -> Outcomes:
    """Predict a number for every node from the nodes that have one.

    A ridge regression on `features` takes its penalty and its error from leaving each known node
    out in turn. The interval is wider for a node whose prediction moves more between draws.

    Args:
        result: A fit.
        values: A dict or Series by id, or a list with NaN for the unknown values.
        level: The probability that a node's outcome lies in its interval.
    """
    check_result(result, "regress")
    check_level(level)
    rows, cells = known_values(result.nodes, values)
    y = pd.to_numeric(pd.Series(cells), errors="coerce").to_numpy(float)
    if not np.isfinite(y).all():
        raise ValueError(
            f"{cells[~np.isfinite(y)][0]!r} is not a finite number: correct it, or use classify."
        )
    if len(y) < 3:
        raise ValueError(
            f"An error cannot be judged from {count(len(y), 'value')}: give 3 or more."
        )
    mapping = FeatureMap(result)
    x = mapping.mean.astype(float)
    model = RidgeCV(RIDGES).fit(x[rows], y)
    moving = mapping.variance(model.coef_)
    # The error left out already holds that movement, so the draws only share it among the nodes.
    error, typical = -model.best_score_, moving[rows].mean()
    mean, sd = model.predict(x), np.sqrt(error * (error + moving) / (error + typical or 1))
    reach = sd * stdtrit(len(y) - 1, (1 + level) / 2)
    return Outcomes(result.nodes, mean, sd, mean - reach, mean + reach)


def nearby_classes(walk: sp.csr_array, member: np.ndarray) -> np.ndarray:
    """The classes that walks of one and of two steps end at, without the node's own."""
    known = member.any(axis=1, keepdims=True)
    excess = (known * (member - member.sum(axis=0) / known.sum())).astype(np.float32)
    near = walk @ excess
    return np.hstack([near, walk @ near - (walk * walk.T).sum(axis=1)[:, None] * excess])


class _Logistic:
    """A logistic regression for every class. One that is never or always seen gets no slope."""

    def __init__(self, x: np.ndarray, y: np.ndarray, strength: float, exclusive: bool) -> None:
        share = (y.sum(axis=0) + 0.5) / (len(y) + 1)
        slopes, intercepts = np.zeros((x.shape[1], y.shape[1]), x.dtype), logit(share)
        varied = np.flatnonzero(y.any(axis=0) & ~y.all(axis=0))
        # Weights weaken the penalty in every scikit-learn; the parameter for that changed its name.
        model, weights = LogisticRegression(max_iter=500), np.full(len(y), strength)
        if exclusive and len(varied) > 1:
            model.fit(x, y.argmax(axis=1), weights)
            # Two classes share one set of coefficients.
            halves = np.array([-0.5, 0.5]) if len(varied) == 2 else 1
            slopes[:, varied] = model.coef_.T * halves
            intercepts[varied] = model.intercept_ * halves
        elif not exclusive:
            for column in varied:
                model.fit(x, y[:, column], weights)
                slopes[:, column], intercepts[column] = model.coef_[0], model.intercept_[0]
        self._slopes, self._intercepts, self._exclusive = slopes, intercepts, exclusive

    def chances(self, x: np.ndarray, factor: float) -> np.ndarray:
        logits = factor * (x @ self._slopes) + self._intercepts
        return softmax(logits, axis=1) if self._exclusive else expit(logits)


def _tune(x: np.ndarray, y: np.ndarray, exclusive: bool) -> tuple[float, float]:
    """An inverse penalty and a factor on the log odds, by the cross-validated Brier score.

    The factor undoes the timidity of a strong penalty, which often ranks the classes best.
    """
    rows = np.random.default_rng(0).permutation(len(y))[:TRIAL_NODES]
    # Dealing the nodes out class by class spreads each class over the folds.
    rows = rows[np.argsort(y[rows].argmax(axis=1), kind="stable")]
    x, y, fold = x[rows], y[rows], np.arange(len(rows)) % FOLDS

    def errors(strength: float) -> np.ndarray:
        total = np.zeros(len(FACTORS))
        # With many nodes, one fold is enough.
        for held in range(FOLDS if len(y) < TRIAL_NODES / 4 else 1):
            model = _Logistic(x[fold != held], y[fold != held], strength, exclusive)
            chances = (model.chances(x[fold == held], factor) for factor in FACTORS)
            total += [np.sum((values - y[fold == held]) ** 2) for values in chances]
        return total

    best, least = STRENGTHS[0], errors(STRENGTHS[0])
    for strength in STRENGTHS[1:]:
        if (values := errors(strength)).min() >= least.min():
            break
        best, least = strength, values
    return best, FACTORS[least.argmin()]
