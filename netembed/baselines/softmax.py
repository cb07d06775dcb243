"""The exact softmax objective, which negative sampling and the tree of forks stand in for."""

import flax.linen as nn
import jax
import numpy as np
from jaxtyping import Array, Float

from netembed.baselines.adam import minimise

SOFTMAX_BYTES = 24  # for each pair: its count, logit, gradient and their working copies
_STEPS = 400


def softmax_loss(
    centres: Float[Array, "nodes dim"],
    contexts: Float[Array, "contexts dim"],
    counts: Float[Array, "nodes contexts"],
    bias: Float[Array, " contexts"] | float = 0.0,
) -> Float[Array, ""]:
    """−Σ_ij counts_ij log softmax_j(centres_i · contexts_j + bias_j), fit for `jit` and `grad`."""
    return -(counts * jax.nn.log_softmax(centres @ contexts.T + bias)).sum()


class _SkipGram(nn.Module):
    dim: int

    @nn.compact
    def __call__(self, counts: Array) -> Array:
        start, shape = nn.initializers.normal(0.1), (len(counts), self.dim)
        centres, contexts = (
            self.param("centres", start, shape),
            self.param("contexts", start, shape),
        )
        return softmax_loss(centres, contexts, counts)


def fit_softmax(
    counts: np.ndarray, dim: int, seed: int, epochs: int, learning_rate: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the centres and contexts that minimise `softmax_loss` on (n, n) counts."""
    model = minimise(_SkipGram(dim), (counts,), epochs * _STEPS, learning_rate, seed)
    parameters = model.variables["params"]
    return np.array(parameters["centres"]), np.array(parameters["contexts"])
