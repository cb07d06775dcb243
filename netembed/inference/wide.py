"""Wide features for linear models."""

import numpy as np

from netembed.fitting.result import Result

from .draws import thinned
from .tiles import probability_tiles


def features(result: Result, width: int = 128) -> np.ndarray:
    """(n, width) features for a linear classifier."""
    n = len(result.nodes)
    landmarks = np.random.default_rng(0).permutation(n)[:width]
    tiles = probability_tiles(thinned(result, 8), np.arange(n), landmarks)
    return np.sqrt(np.concatenate([tile.values for tile in tiles]))
