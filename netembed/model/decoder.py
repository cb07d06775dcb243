"""The decoder's hidden layers (equation 5), and the variables that the model is a function of."""

from typing import Any, NamedTuple

from jaxtyping import Array, Float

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


def squash(y: Array, bend: float | None) -> Array:
    # tanh(x) = 2 sigmoid(2 x) - 1, which keeps its precision near 0.
    return sigmoid(y) if bend is None else bend * namespace(y).tanh(y / bend)


def decode(params: Params, z: Float[Array, "*nodes dim"], config: Config) -> Array:
    """The last hidden layer's values: NumPy's if θ and z are, and otherwise JAX's."""
    for depth in range(len(params["hidden"])):
        layer = params["hidden"][f"Dense_{depth}"]
        z = squash(affine(z, layer["kernel"], layer["bias"]), config.bend)
    return z


def first_layer(params: Params) -> Params:
    """W¹ and b¹, as "kernel" and "bias". Row g of the kernel is the paper's column g."""
    return params["hidden"][FIRST_LAYER]


def with_first_layer(params: Params, **entries: Any) -> Params:
    return params | {"hidden": params["hidden"] | {FIRST_LAYER: first_layer(params) | entries}}
