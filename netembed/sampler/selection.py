"""Choosing the number of dimensions from I_j or G_j."""

import math
from typing import Any

import numpy as np

from netembed.model.arrays import namespace
from netembed.model.config import Config

# The part of the warm-up over which the floor on the number of dimensions falls to 0.
OPENS, CLOSES = 0.2, 0.8
# A warm-up of fewer steps than the first opens at the pace of one up to the second times as long.
UNHURRIED, MOST_SLOWER = 270, 1.4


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


def safe_cut(information: np.ndarray, config: Config) -> int:
    """The most dimensions, short of all, that could pass if they took up what the rest hold.

    Structure that is spread thinly over many axes puts each of them under the threshold.
    """
    ranked = np.sort(information)[::-1]
    hoped_for = ranked * ranked.sum() / np.maximum(np.cumsum(ranked), 1e-30)
    return int(np.sum(hoped_for[:-1] > config.min_information))


def opening_span(warmup: Any) -> Any:
    """The steps that time the penalty's rise and the first cuts. Hurrying them loses dimensions."""
    xp = namespace(warmup)
    return xp.minimum(xp.maximum(warmup, UNHURRIED), MOST_SLOWER * warmup)


def fewest_dimensions(candidates: int, steps: int, warmup: int, in_play: int) -> int:
    """How far the dimensions may have been cut after so many of the warm-up's steps.

    The rest take up what a dropped one held, and the fewer they are the longer that takes. So the
    floor's reciprocal rises at a steady pace, and one cut takes a quarter of those `in_play`.
    """
    if steps / warmup >= CLOSES:
        return 0
    elapsed = max(steps / opening_span(warmup) - OPENS, 0) / (CLOSES - OPENS)
    return max(round(1 / (1 / candidates + elapsed)), 3 * in_play // 4)
