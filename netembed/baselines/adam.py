"""The Adam loop of the dense methods."""

from functools import partial
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, PRNGKeyArray

from netembed.baselines.training import LARGEST_WEIGHT, diverged
from netembed.toolbox.checks import check_counts, check_positive
from netembed.toolbox.compiler_options import repeatable_jit

BATCH = 128  # nodes in one step of an autoencoder
_CHUNK = 20  # steps between checks for divergence

# Uniform draws compile several times faster than Flax's truncated normal ones.
Dense = partial(nn.Dense, kernel_init=nn.initializers.glorot_uniform())


def minimise(
    model: nn.Module, data: tuple[Any, ...], steps: int, learning_rate: float, seed: int
) -> nn.Module:
    """Train a module whose call on `data` is its loss, and return it bound to its parameters.

    The module may draw from the "noise" stream. The rate falls linearly to zero.
    """
    check_counts(steps=steps)
    check_positive(learning_rate=learning_rate)
    data = jax.device_put(data)
    key, state = _start(model, data, np.uint32(seed))
    for first in range(0, steps, _CHUNK):
        last = min(first + _CHUNK, steps)
        state, largest = _advance(model, state, data, key, first, last, steps, learning_rate)
        if not float(largest) < LARGEST_WEIGHT:
            raise diverged(last, learning_rate)
    return model.bind(state[0])


def encode(model: nn.Module, inputs: Any) -> np.ndarray:
    """The codes that a trained module gives."""
    return np.array(_encode(*model.unbind(), inputs))


def draw_batch(key: PRNGKeyArray, n: int) -> Array:
    """The distinct nodes of one step."""
    return jnp.arange(n) if n <= BATCH else jax.random.permutation(key, n)[:BATCH]


def batch_steps(n: int, epochs: int) -> int:
    """Steps that show each node `epochs` times. Small graphs get more, which are cheap."""
    check_counts(epochs=epochs)
    return epochs * max(10, -(-n // BATCH))


@partial(repeatable_jit, static_argnums=0)
def _encode(model: nn.Module, variables: Any, inputs: Any) -> Any:
    return model.apply(variables, inputs, method="encode")


@partial(jax.jit, static_argnums=0)
def _start(model: nn.Module, data: tuple[Any, ...], seed: Array) -> tuple[PRNGKeyArray, Any]:
    first, rest = jax.random.split(jax.random.key(seed, impl="rbg"))
    parameters = model.init({"params": first, "noise": rest}, *data)
    return rest, (parameters, optax.scale_by_adam().init(parameters))


@partial(repeatable_jit, static_argnums=0, donate_argnums=1)
def _advance(
    model: nn.Module,
    state: Any,
    data: tuple[Any, ...],
    key: PRNGKeyArray,
    first: int,
    last: int,
    steps: int,
    learning_rate: float,
) -> tuple[Any, Array]:
    def descend(step: Array, state: Any) -> Any:
        parameters, moments = state
        rngs = {"noise": jax.random.fold_in(key, step)}
        gradient = jax.grad(lambda p: model.apply(p, *data, rngs=rngs))(parameters)
        direction, moments = optax.scale_by_adam().update(gradient, moments)
        rate = learning_rate * (1 - step / steps)
        return jax.tree.map(lambda p, d: p - rate * d, parameters, direction), moments

    state = jax.lax.fori_loop(first, last, descend, state)
    return state, jnp.stack([jnp.abs(leaf).max() for leaf in jax.tree.leaves(state[0])]).max()
