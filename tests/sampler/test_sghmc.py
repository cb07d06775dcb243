"""The sampler against Gaussians. Every entry of the position is an independent chain."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy.linalg import solve_discrete_lyapunov

from netembed.model.noise import normal_noise, white_noise
from netembed.sampler.sghmc import at_rest, sghmc_step

CHAINS, STEPS = 4000, 300
MEAN = 3.0
VARIANCE = np.array([0.25, 1.0, 4.0], np.float32)
SHAPE = (CHAINS, len(VARIANCE))
# The relative standard error of a variance from independent normal draws.
ERROR = (2 / CHAINS) ** 0.5


@partial(jax.jit, static_argnames="adaptive")
def final_positions(step_size, friction, temperature, gradient_sd, adaptive, **limits):
    """Each setting is a number, or an array with a value for each step."""

    def advance(carry, inputs):
        key, size, drag, heat = inputs
        position, motion = carry
        gradient_key, noise_key = jax.random.split(key)
        gradient = (MEAN - position) / VARIANCE + gradient_sd * jax.random.normal(
            gradient_key, SHAPE
        )
        draw = white_noise if adaptive else normal_noise
        settings = {"step_size": size, "friction": drag, "temperature": heat} | limits
        settings["curvature"] = 1 / VARIANCE if adaptive else None
        return sghmc_step(position, motion, gradient, draw(noise_key, 0, SHAPE), **settings), None

    start, keys = jnp.zeros(SHAPE, jnp.float32), jax.random.split(jax.random.key(0), STEPS)
    settings = (jnp.broadcast_to(value, STEPS) for value in (step_size, friction, temperature))
    return jax.lax.scan(advance, (start, at_rest(start)), (keys, *settings))[0][0]


def discrete_variance(variance, step_size, friction, temperature, gradient_sd=0.0):
    """The exact stationary variance of the update with unit mass, which is a linear system."""
    momentum = np.array([-step_size / variance, 1 - step_size * friction])
    transition = np.stack([np.array([1, 0]) + step_size * momentum, momentum])
    kick = np.array([step_size, 1])
    power = 2 * step_size * friction * temperature + (step_size * gradient_sd) ** 2
    return solve_discrete_lyapunov(transition, power * np.outer(kick, kick))[0, 0]


def assert_gaussian(positions, variance, allowance=0.0):
    assert 4 * ERROR < 0.1  # resolves an error of 10%
    assert np.all(np.abs(positions.mean(axis=0) - MEAN) < 4 * np.sqrt(variance / CHAINS))
    np.testing.assert_allclose(positions.var(axis=0), variance, rtol=4 * ERROR + allowance)


@pytest.mark.parametrize(
    ("step_size", "temperature", "gradient_sd"),
    [(0.1, 1.0, 0.0), (0.6, 1.0, 0.0), (0.2, 0.01, 0.0), (0.2, 1.0, 3.0)],
)
def test_the_plain_update_has_its_exact_stationary_variance(step_size, temperature, gradient_sd):
    settings = (step_size, 1.0, temperature, gradient_sd)
    expected = np.array([discrete_variance(variance, *settings) for variance in VARIANCE])
    assert_gaussian(final_positions(*settings, adaptive=False), expected)


@pytest.mark.parametrize("adaptive", [False, True])
def test_short_steps_give_the_target(adaptive):
    assert_gaussian(final_positions(0.1, 1.0, 1.0, 0.0, adaptive), VARIANCE)


@pytest.mark.parametrize("gradient_sd", [0.0, 1.0, 5.0])
def test_the_adaptive_update_absorbs_gradient_noise(gradient_sd):
    # With the mass equal to the curvature, every entry moves like a standard normal one. The
    # step's own bias is then at most this, and less where gradient noise adds to the mass.
    bias = discrete_variance(1.0, 0.5, 0.3, 1.0) - 1
    positions = final_positions(0.5, 0.3, 1.0, gradient_sd, adaptive=True)
    assert_gaussian(positions, VARIANCE, allowance=bias)
    assert bias < 0.1


def test_noise_that_the_mass_may_not_absorb_heats_the_chain_by_a_known_amount():
    # With the mass fixed at 41 times the curvature, this is the plain update with no added noise.
    positions = final_positions(0.5, 0.3, 1.0, 30.0, adaptive=True, most_absorbed=40.0)
    mass = 41 / VARIANCE
    scaled = [discrete_variance(41.0, 0.5, 0.3, 0.0, sd) for sd in 30.0 / np.sqrt(mass)]
    assert_gaussian(positions, scaled / mass)


def test_errors_that_cancel_in_rotation_need_no_mass_and_leave_little_heat():
    period, errors = 4, np.random.default_rng(0).normal(size=(4, *SHAPE)) / VARIANCE**0.5
    errors = jnp.float32(errors - errors.mean(axis=0))

    def advance(carry, turn):
        exact = (MEAN - carry[0]) / VARIANCE
        noise = white_noise(jax.random.key(turn), 0, SHAPE)
        settings = {"step_size": 0.3, "friction": 0.5, "curvature": 1 / VARIANCE, "noisy": exact}
        return sghmc_step(*carry, exact + errors[turn % period], noise, **settings), None

    start = jnp.zeros(SHAPE, jnp.float32)
    positions, motion = jax.lax.scan(advance, (start, at_rest(start)), jnp.arange(STEPS))[0]
    assert_gaussian(positions, VARIANCE, allowance=discrete_variance(1.0, 0.3, 0.5, 1.0) - 1)
    # The errors' own variance is 0.75 of the curvature.
    assert np.all(motion.gradient_noise.mean(axis=0) * VARIANCE < 0.1)


def test_without_adapting_the_same_noise_heats_the_chain():
    positions = final_positions(0.5, 0.3, 1.0, 5.0, adaptive=False)
    assert np.all(positions.var(axis=0) > 10 * VARIANCE)


@pytest.mark.parametrize(("adaptive", "gradient_sd"), [(False, 0.0), (True, 0.0), (True, 0.5)])
def test_schedules_end_at_their_last_values(adaptive, gradient_sd):
    def ramp(first, last):
        return np.interp(np.arange(STEPS), [0, STEPS / 2], [first, last])

    positions = final_positions(
        ramp(0.5, 0.1), ramp(0.3, 1.0), ramp(4.0, 0.5), gradient_sd, adaptive
    )
    assert_gaussian(positions, 0.5 * VARIANCE)
