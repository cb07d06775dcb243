"""Logistic regression with an offset and fractional outcomes, which scikit-learn's lacks."""

import numpy as np
from scipy.special import expit

# The ridge holds a coefficient that no case bears on.
RIDGE = 1e-3
# A step moves no case's log odds further than this.
REACH, MOST_STEPS, TOLERANCE = 4.0, 50, 1e-4


def fit_logistic(
    design: np.ndarray,
    outcome: np.ndarray,
    weight: np.ndarray,
    offset: np.ndarray,
    start: np.ndarray,
) -> np.ndarray:
    """The coefficients of a (columns, cases) design, by Newton's method."""
    line = start
    for _ in range(MOST_STEPS):
        fitted = expit(offset + line @ design)
        slope = design @ (weight * (outcome - fitted)) - RIDGE * (line - start)
        curvature = design * (weight * fitted * (1 - fitted)) @ design.T
        change = np.linalg.solve(curvature + RIDGE * np.eye(len(line)), slope)
        reach = np.abs(change @ design).max()
        line = line + change / max(1, reach / REACH)
        if reach < TOLERANCE:
            break
    return line


def level_for(total: float, log_odds: np.ndarray, weight: np.ndarray) -> float:
    """The shift of all log odds that makes the weighted sum of the probabilities `total`."""
    share = np.full(len(weight), total / weight.sum())
    return fit_logistic(np.ones((1, len(weight))), share, weight, log_odds, np.zeros(1))[0]
