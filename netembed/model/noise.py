"""Uniform numbers for every step, from a hash that fuses into the arithmetic that uses them.

JAX's own generator would be a tenth of a step's time, and a fifth of its compilation.
"""

import math
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, PRNGKeyArray

from .arrays import stored

# 2**32 over the golden ratio. Its multiples spread evenly.
GOLDEN = np.uint32(2654435769)
# The independent streams of one key.
PARTNERS, NEIGHBOURS, PRIOR, POSITIONS, OFFSETS = STREAMS = range(5)


def evenly_spread(key: PRNGKeyArray, stream: int, size: int) -> Array:
    """Numbers in [0, 1), each of them uniform, that together leave no large gap."""
    return golden_spread(size, _words(key, stream)[0])


def golden_spread(size: int, first: Array | int = 0) -> Array:
    """Numbers in [0, 1) that leave no large gap, from the 32-bit word `first` on."""
    return _fraction(first + GOLDEN * jnp.arange(size, dtype=jnp.uint32))


def hashed_fraction(word: Any) -> Any:
    """A uniform number in [0, 1) from a 32-bit word, be it NumPy's or JAX's."""
    return _fraction(_mix(word))


def white_noise(key: PRNGKeyArray, stream: int, shape: tuple[int, ...]) -> Array:
    """Uniform noise of unit variance. A momentum sums many steps' noise, which makes it normal."""
    count = jnp.arange(math.prod(shape), dtype=jnp.uint32).reshape(shape)
    stride, first = _words(key, stream)
    return (hashed_fraction(count * (stride | 1) + first) - 0.5) * 12**0.5


def normal_noise(key: PRNGKeyArray, stream: int, shape: tuple[int, ...]) -> Array:
    """The slower noise of the published updates."""
    return jax.random.normal(jax.random.fold_in(key, stream), shape, jnp.float32)


def _words(key: PRNGKeyArray, stream: int) -> Array:
    """A stream's two seeds."""
    words = jnp.asarray(np.arange(1, 2 * len(STREAMS) + 1, dtype=np.uint32) * GOLDEN)
    for part in jax.random.key_data(key):
        words = _mix(words ^ part)
    return stored(words)[2 * stream : 2 * stream + 2]


def _mix(word: Array) -> Array:
    """MurmurHash3's last stage, in which each bit of the input flips half those of the output."""
    word = (word ^ (word >> 16)) * np.uint32(0x85EBCA6B)
    word = (word ^ (word >> 13)) * np.uint32(0xC2B2AE35)
    return word ^ (word >> 16)


def _fraction(words: Array) -> Array:
    return (words >> 8).astype(jnp.int32).astype(jnp.float32) * 2.0**-24
