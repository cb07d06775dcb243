"""The decoder's hidden layers (equation 5), and the variables that the model is a function of."""

from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, PRNGKeyArray

from .arrays import affine, namespace, sigmoid
from .config import Config

# θ: "hidden" holds the Flax parameters; the other entries belong to the output layer.
Params = dict[str, Any]
FIRST_LAYER = "Dense_0"


class Latent(NamedTuple):
    """What is sampled for each node.

    The offsets' columns are the tendency to link, then to send if the graph is directed, then to
    carry weight if it is weighted. Free output units need none.
    """

    z: Float[Array, "nodes dim"]
    offsets: Float[Array, "nodes kinds"]


class Decoder(nn.Module):
    """Sigmoid layers from z to the features that the output layer reads."""

    widths: tuple[int, ...]
    bend: float | None = None

    @nn.compact
    def __call__(self, y: Array) -> Array:
        start = _spread if self.bend is None else _identity
        for width in self.widths:
            y = _squash(nn.Dense(width, kernel_init=start, precision="highest")(y), self.bend)
        return y


def _squash(y: Array, bend: float | None) -> Array:
    # tanh(x) = 2 sigmoid(2 x) - 1, which keeps its precision near 0.
    return sigmoid(y) if bend is None else bend * namespace(y).tanh(y / bend)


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


def decode(params: Params, z: Float[Array, "*nodes dim"], config: Config) -> Array:
    """The last hidden layer's values: NumPy's if θ and z are, and otherwise JAX's."""
    for depth in range(len(params["hidden"])):
        layer = params["hidden"][f"Dense_{depth}"]
        z = _squash(affine(z, layer["kernel"], layer["bias"]), config.bend)
    return z


def first_layer(params: Params) -> Params:
    """W¹ and b¹, as "kernel" and "bias". Row g of the kernel is the paper's column g."""
    return params["hidden"][FIRST_LAYER]


def with_first_layer(params: Params, **entries: Any) -> Params:
    return params | {"hidden": params["hidden"] | {FIRST_LAYER: first_layer(params) | entries}}
