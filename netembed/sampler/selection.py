"""Choosing the number of dimensions from I_j or G_j."""

import math

import numpy as np

from netembed.model.config import Config

# The part of the warm-up in which dimensions are dropped.
OPENS, CLOSES = 0.25, 0.9


def importance_threshold(importance: np.ndarray, information: np.ndarray, config: Config) -> float:
    """The G_j that a dimension needs.

    G_j has no unit of its own: it shrinks with n and grows with density. But G_j² and I_j are both
    squared slopes, so the ratio of their sums carries I_j's threshold over to G_j.
    """
    ratio = np.sum(np.square(importance)) / max(np.sum(information), 1e-30)
    return math.sqrt(config.min_information * ratio)


def select_dimension(importance: np.ndarray, information: np.ndarray, config: Config) -> int:
    """The number of dimensions that pass the threshold of `config.selection`."""
    if config.selection == "information":
        return int(np.sum(information > config.min_information))
    return int(np.sum(importance > importance_threshold(importance, information, config)))


def next_dimension(current: int, wanted: int, done: float, stride: float) -> int:
    """How many dimensions to keep after a round, given the shares of the warm-up before and in it.

    They go as slowly as time allows, since the others take up what a dropped one held.
    """
    if wanted >= current or done + stride < OPENS or done > CLOSES:
        return current
    rounds_left = max((CLOSES - done) / stride / 2, 1)
    return current - math.ceil((current - wanted) / rounds_left)
