"""The decoder's hidden layers as a Flax module. Asking a fit a question needs no Flax."""

from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, PRNGKeyArray

from .config import Config
from .decoder import Params, squash


class Decoder(nn.Module):
    """Sigmoid layers from z to the features that the output layer reads."""

    widths: tuple[int, ...]
    bend: float | None = None

    @nn.compact
    def __call__(self, y: Array) -> Array:
        start = _spread if self.bend is None else _identity
        for width in self.widths:
            y = squash(nn.Dense(width, kernel_init=start, precision="highest")(y), self.bend)
        return y


def _spread(key: PRNGKeyArray, shape: Any, dtype: Any = jnp.float32) -> Array:
    # Glorot's range, four times as wide to make up for the sigmoid's slope. Flax's own fails on a
    # layer without inputs, which a fit of dimension 0 has.
    limit = 4 * (6 / sum(shape)) ** 0.5
    return limit * jax.random.uniform(key, shape, dtype, -1, 1)


def _identity(key: PRNGKeyArray, shape: tuple[int, int], dtype: Any) -> Array:
    return jnp.eye(*shape, dtype=dtype)


def init_hidden(key: PRNGKeyArray, dim: int, config: Config) -> Params:
    decoder = Decoder(config.hidden or (dim,), config.bend)
    return decoder.init(key, jnp.zeros((1, dim), jnp.float32))["params"]
