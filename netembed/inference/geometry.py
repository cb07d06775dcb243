"""The space in which the model measures distances.

z is whitened, so its axes look equally important. The decoder's hidden features weigh them.
"""

from collections.abc import Hashable
from typing import Any

import numpy as np

from netembed.fitting.predict import theta_of_draws
from netembed.fitting.result import Result
from netembed.graph.core import Graph
from netembed.model.decoder import decode
from netembed.toolbox.points import as_points, point_ids

from .draws import spaced, spaced_draws

# The decoder is measured on this many draws of this many nodes.
DRAWS, NODES = 8, 1024


def vectors(source: Any) -> tuple[list[Hashable], np.ndarray]:
    """The ids and rows of anything that has `nodes` and an `embedding`, or of a table."""
    if hasattr(source, "embedding") and not hasattr(source, "iloc"):
        return source.nodes, source.embedding
    if isinstance(source, Graph):
        raise ValueError("A graph has no positions yet: pass the result of netembed.fit or embed.")
    points = as_points(source)
    return point_ids(source), points


def metric(result: Result) -> np.ndarray:
    """The (dim, dim) matrix M for which distances in `z @ M` best match those of hidden features.

    Each draw has a decoder of its own, but z is aligned, so one M serves them all.
    """
    run = spaced_draws(result, DRAWS)
    rows = spaced(NODES, len(result.nodes))
    z: Any = result.draws[run[0][:, None], run[1][:, None], rows].astype(float)
    hidden = decode(theta_of_draws(result, run), z, result.config)
    slopes = np.linalg.pinv(z - z.mean(axis=1, keepdims=True)) @ hidden
    squares, axes = np.linalg.eigh((slopes @ slopes.swapaxes(1, 2)).mean(axis=0))
    return ((axes * np.sqrt(squares.clip(0))) @ axes.T).astype(np.float32)
