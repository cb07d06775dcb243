"""Choosing the number of dimensions from I_j or G_j."""

import math

import numpy as np

from netembed.model.config import Config

# The floor on the number of dimensions falls from this share of the warm-up, and is gone by that.
OPENS, CLOSES = 0.28, 0.8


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


def fewest_dimensions(candidates: int, progress: float, in_play: int = 0) -> int:
    """How far the dimensions may have been cut by this share of the warm-up.

    The rest take up what a dropped one held, and the fewer they are the longer that takes. So the
    floor's reciprocal rises at a steady pace, and one cut takes a quarter of those `in_play`.
    """
    if progress >= CLOSES:
        return 0
    elapsed = max(progress - OPENS, 0) / CLOSES
    return max(round(1 / (1 / candidates + elapsed)), 3 * in_play // 4)
