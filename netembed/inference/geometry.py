"""The space in which the model measures distances.

z is whitened, so its axes look equally important. The decoder's hidden features weigh them.
"""

from collections.abc import Hashable
from functools import partial
from typing import Any

import jax
import numpy as np

from netembed.fitting.result import Result
from netembed.graph.core import Graph
from netembed.model.config import Config
from netembed.model.decoder import Params, decode
from netembed.toolbox.points import as_points, point_ids

from .draws import pooled, thinned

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
    few = thinned(result, DRAWS)
    rows = np.linspace(0, len(result.nodes) - 1, NODES).astype(int)
    z = pooled(few.draws.take(rows, 2)).astype(float)
    hidden = np.asarray(_decode(jax.tree.map(pooled, few.params), z, result.config), float)
    slopes = np.linalg.pinv(z - z.mean(axis=1, keepdims=True)) @ hidden
    squares, axes = np.linalg.eigh((slopes @ slopes.swapaxes(1, 2)).mean(axis=0))
    return ((axes * np.sqrt(squares.clip(0))) @ axes.T).astype(np.float32)


@partial(jax.jit, static_argnums=2)
def _decode(params: Params, z: Any, config: Config) -> jax.Array:
    return jax.vmap(partial(decode, config=config))(params, z)
