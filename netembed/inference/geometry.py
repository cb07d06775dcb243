"""The space in which the model measures distances.

z is whitened, so its axes look equally important. The decoder's hidden features weigh them.
"""

from functools import partial

import jax
import numpy as np

from netembed.fitting.result import Result
from netembed.model.config import Config
from netembed.model.decoder import Params, decode

from .draws import pooled, thinned

# The decoder is measured on this many draws of this many nodes.
DRAWS, NODES = 8, 1024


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
def _decode(params: Params, z: np.ndarray, config: Config) -> jax.Array:
    return jax.vmap(partial(decode, config=config))(params, z)
