"""The trainer that DeepWalk, node2vec and LINE share.

All three fit logistic terms in the dot products of rows of one table. An example, such as a walk,
is a dense block of those terms: its rows are gathered once, meet in three matrix products, and
are scattered once, however many pairs they form.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

from netembed.baselines.training import LARGEST_WEIGHT, diverged, padded_size
from netembed.toolbox.compiler_options import repeatable_jit

SHARED_NOISE = 32  # noise nodes drawn for each example, which all its centres share
_STEPS = 128  # in one compiled call


class Block(NamedTuple):
    """The objective Σ attract·log σ(u·c) + repel·log σ(−u·c), for centres u and contexts c."""

    centres: Int[Array, " centres"]
    contexts: Int[Array, " contexts"]
    attract: Float[Array, "centres contexts"]
    repel: Float[Array, "centres contexts"]


class State(NamedTuple):
    table: Float[Array, "rows dim"]
    squares: Float[Array, " rows"]  # AdaGrad's running sum, one for each row


def negative_sampling_block(
    centres: Int[Array, " centres"],
    contexts: Int[Array, " contexts"],
    pair_weights: Float[Array, "centres contexts"],
    noise: Int[Array, " noise"],
    negatives: float,
) -> Block:
    """Weight shared noise so that, in expectation, each pair has `negatives` draws of its own."""
    per_draw = pair_weights.sum(axis=1, keepdims=True) * negatives / len(noise)
    attract = jnp.pad(pair_weights, ((0, 0), (0, len(noise))))
    repel = per_draw * (jnp.arange(attract.shape[1]) >= len(contexts))
    return Block(centres, jnp.concatenate([contexts, noise]), attract, repel)


def weighted_draws(weights: np.ndarray, rng: np.random.Generator) -> Callable[..., np.ndarray]:
    """Return a function from a shape to that many positions, drawn in proportion to `weights`."""
    running = np.cumsum(weights, dtype=float)

    def draw(*shape: int) -> np.ndarray:
        return np.searchsorted(running / running[-1], rng.random(shape), "right").astype(np.int32)

    return draw


def train(
    make_block: jax.tree_util.Partial,
    examples: Callable[[np.ndarray], Iterable[np.ndarray]],
    count: int,
    n: int,
    dim: int,
    learning_rate: float,
    inertia: float,
    rng: np.random.Generator,
    damping: float = 1.0,
) -> tuple[np.ndarray, np.ndarray]:
    """Pass once over `count` examples; return the table's rows 0 to n and n to 2n.

    Args:
        make_block: Turns one example's arrays into a `Block`. The first n rows start small and
            random, and the other n at zero.
        examples: Gives the arrays of the examples with the given numbers, stacked.
        inertia: The start of AdaGrad's sums. A row follows plain SGD until its sum outgrows this.
        damping: Divides the learning rate.
    """
    # A batch is one simultaneous update, so it should touch a small part of the graph.
    batch = min(padded_size(n) // 256, 16) or 1
    table = np.zeros((padded_size(2 * n), dim), np.float32)
    table[:n] = (rng.random((n, dim), np.float32) - 0.5) / dim
    state = State(jnp.asarray(table), jnp.asarray(np.full(len(table), inertia, np.float32)))
    largest = 0.0
    for first in range(0, count, _STEPS * batch):
        numbers = first + np.arange(_STEPS * batch)
        arrays = [a.reshape(_STEPS, batch, *a.shape[1:]) for a in examples(numbers % count)]
        rates = (learning_rate / damping * (1 - numbers[::batch] / count)).astype(np.float32)
        # Waiting here keeps the queue short, yet lets the host prepare while the device trains.
        if not float(largest) < LARGEST_WEIGHT:
            raise diverged(first // batch, learning_rate)
        state, largest = _train_chunk(state, make_block, arrays, rates, int((rates > 0).sum()))
    table = np.array(state.table)
    if not (float(largest) < LARGEST_WEIGHT and np.isfinite(table).all()):
        raise diverged(-(-count // batch), learning_rate)
    return table[:n], table[n : 2 * n]


@partial(repeatable_jit, donate_argnums=0)
def _train_chunk(
    state: State, make_block: Callable[..., Block], arrays: list[Array], rates: Array, steps: int
) -> tuple[State, Array]:
    """Return the state and the largest value seen in one row at each step."""

    def advance(step: Array, carry: tuple[State, Array]) -> tuple[State, Array]:
        blocks = jax.vmap(make_block)(*(a[step] for a in arrays))
        state = _ascend(carry[0], blocks, rates[step])
        return state, jnp.maximum(carry[1], jnp.abs(state.table[blocks.centres[0, 0]]).max())

    return jax.lax.fori_loop(0, steps, advance, (state, jnp.float32(0)))


def _ascend(state: State, blocks: Block, rate: Array) -> State:
    table, squares = state
    centres, contexts = table[blocks.centres], table[blocks.contexts]
    linked = jax.nn.sigmoid(jnp.einsum("bid,bjd->bij", centres, contexts))
    residual = blocks.attract - (blocks.attract + blocks.repel) * linked
    for rows, gradient in (
        (blocks.centres, jnp.einsum("bij,bjd->bid", residual, contexts)),
        (blocks.contexts, jnp.einsum("bij,bid->bjd", residual, centres)),
    ):
        # Plain SGD diverges on a hub, which gets hundreds of updates at once; AdaGrad does not.
        squares = squares.at[rows].add(jnp.mean(gradient**2, axis=-1))
        step_size = rate * jax.lax.rsqrt(squares[rows])
        table = table.at[rows].add(step_size[..., None] * gradient)
    return State(table, squares)
