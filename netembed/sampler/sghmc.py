"""Stochastic-gradient Hamiltonian Monte Carlo on one array. It knows nothing of graphs."""

import math
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array

# How fast the estimate of the gradient's noise forgets.
NOISE_RATE = 0.03
# The most of the heat that the gradient's noise may supply. That noise is stronger in some
# directions than its estimate, and leaves the others too cold.
NOISE_SHARE = 0.5
# A rare, heavily weighted pair may push this many standard deviations at most.
MAX_PUSH = 8.0


class Motion(NamedTuple):
    """What the sampler carries besides the position, all of the position's shape."""

    momentum: Array  # in units of the square root of the mass
    last_gradient: Array
    gradient_noise: Array  # a running variance


def at_rest(position: Array) -> Motion:
    return Motion(*[jnp.zeros_like(position)] * 3)


def sghmc_step(
    position: Array,
    motion: Motion,
    gradient: Array,
    noise: Array,
    *,
    step_size: Any,
    friction: Any,
    temperature: Any = 1.0,
    curvature: Array | None = None,
    most_absorbed: Any = math.inf,
    noisy: Array | None = None,
) -> tuple[Array, Motion]:
    """Advance one step, given the log density's gradient and noise of unit variance.

    Without `curvature` this is the plain update with unit mass. With it, the mass is the curvature
    plus enough to keep the gradient's own noise within the temperature, and that much less noise
    is added. If that would take over `most_absorbed` times the curvature, the chain runs hot.
    The noise is measured on `noisy`, for a gradient some of whose errors cancel from step to step.
    """
    heat = 2 * step_size * friction * temperature
    if curvature is None:
        scale, push = jnp.ones((), position.dtype), gradient
    else:
        # The estimate is the one from before this gradient, so the mass does not depend on it.
        absorbed = step_size / (2 * friction * NOISE_SHARE) * motion.gradient_noise
        scale = jax.lax.rsqrt(curvature + jnp.minimum(absorbed, most_absorbed * curvature))
        heat = jnp.maximum(heat - step_size**2 * motion.gradient_noise * scale**2, 0)
        limit = MAX_PUSH * jnp.sqrt(curvature + absorbed)
        push = scale * jnp.clip(gradient, -limit, limit)
        noisy = gradient if noisy is None else noisy
        change = (noisy - motion.last_gradient) ** 2 / 2
        estimate = motion.gradient_noise + NOISE_RATE * (change - motion.gradient_noise)
        motion = motion._replace(last_gradient=noisy, gradient_noise=estimate)
    kept = (1 - step_size * friction) * motion.momentum
    momentum = kept + step_size * push + jnp.sqrt(heat) * noise
    return position + step_size * scale * momentum, motion._replace(momentum=momentum)
