"""The joint kernel: one step moves z by SGHMC and θ by a proximal gradient step."""

__lazy_modules__ = ["netembed.model.layers"]

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, PRNGKeyArray

from netembed.model.arrays import matmul, namespace, stored
from netembed.model.config import Config
from netembed.model.decoder import Latent, Params
from netembed.model.layers import init_hidden
from netembed.model.network import Network
from netembed.model.noise import OFFSETS, POSITIONS, normal_noise, white_noise
from netembed.model.outputs import count_offsets, init_output
from netembed.model.prior import prior_curvature
from netembed.model.shares import HUB

from .learning import Learner, init_learner, learn
from .selection import opening_span
from .sghmc import Motion, at_rest, sghmc_step
from .slopes import sample_slopes

# The share of its learning rate that θ keeps after an adaptive warm-up.
SETTLED_RATE = 0.2
# The share of the penalty that the kept dimensions go on bearing.
RELAXED = 0.2
# An adaptive chain is at its full temperature after so many steps, or half of the warm-up.
THAW_STEPS = 80
# Up to this many nodes a cold chain overfits, and keeps false dimensions.
TINY = 512
# The gradient's noise may add this multiple of a hub's curvature to its mass. Any heavier, it would
# lag behind the decoder.
HEAVIEST_HUB = 40.0
# No healthy chain's momentum comes near this multiple of its temperature.
RUNAWAY = 1e4


class State(NamedTuple):
    """One chain."""

    latent: Latent
    params: Params
    z_motion: Motion
    offset_motion: Motion
    learner: Learner
    information: Float[Array, " dim"]  # I_j, which sets the mass
    active: Float[Array, " dim"]  # 0 for a dimension that was dropped
    steps: Array
    warmup: Array


class Info(NamedTuple):
    """What a step reports."""

    temperature: Float[Array, ""]  # the momentum's mean square: near τ at equilibrium
    log_density: Float[Array, ""]  # log-likelihood plus log-prior, unbiased over a few steps


def init(
    key: PRNGKeyArray,
    network: Network,
    config: Config,
    z: Float[Array, "nodes dim"] | None = None,
    warmup: int | Array | None = None,
) -> State:
    """A chain at `z`, or at a random start with `config.max_dim` dimensions.

    An adaptive chain brings in the penalty and slows θ down over `warmup` steps.
    """
    z_key, hidden_key, output_key = jax.random.split(key, 3)
    present, degree = jnp.asarray(network.present), jnp.asarray(network.degree)
    if z is None:
        z = jax.random.normal(z_key, (len(present), config.max_dim), jnp.float32)
    dim = z.shape[1]
    width = config.hidden[-1] if config.hidden else dim
    params = {"hidden": init_hidden(hidden_key, dim, config)}
    params |= init_output(output_key, width, network, config)
    if network.attributes is not None:
        loadings = jnp.zeros((network.attributes.shape[1], dim), jnp.float32)
        params["prior"] = {"loadings": loadings, "precision": jnp.eye(dim, dtype=jnp.float32)}

    log_degree = jnp.log(degree + 0.5)
    popularity = 0.8 * (log_degree - jnp.average(log_degree, weights=present)) * present
    offsets = jnp.outer(popularity, jnp.arange(count_offsets(network, config)) == 0)
    latent = Latent(jnp.asarray(z, jnp.float32) * present[:, None], offsets)
    return State(
        latent,
        params,
        at_rest(latent.z),
        at_rest(latent.offsets),
        init_learner(params, config),
        information=jnp.full(dim, jnp.average(degree, weights=present)),
        active=jnp.ones(dim, jnp.float32),
        steps=jnp.zeros((), jnp.int32),
        warmup=jnp.asarray((config.warmup or 600) if warmup is None else warmup, jnp.float32),
    )


def step(key: PRNGKeyArray, state: State, network: Network, config: Config) -> tuple[State, Info]:
    """Advance z and θ once. `config` is static; everything else may be traced or batched."""
    # The pairs and the noise come from different streams of the key.
    slopes = sample_slopes(key, state.steps, state.params, state.latent, network, config)
    warmth, pace, share = (1.0, 1.0, jnp.float32(1))
    if config.adaptive:
        thawed = thawing(state) if len(network.present) > TINY else 1.0
        # Stacked, they compile as one kernel.
        warmth, pace, share = stored(jnp.stack([thawed, settling(state), penalty_share(state)]))
    state = move(key, state, slopes.latent, network, config, warmth, slopes.noisy)
    if not config.adaptive:
        # The published order takes θ's gradient at the new z. Sharing one gradient halves the work.
        moved = sample_slopes(key, state.steps, state.params, state.latent, network, config)
        slopes = slopes._replace(params=moved.params)

    rate = pace * config.at("learning_rate", state.steps)
    params, learner = learn(
        state.params, state.learner, slopes.params, network, config, rate, share
    )
    state = state._replace(params=params, learner=learner, steps=state.steps + 1)
    return state, Info(kinetic_temperature(state, network), slopes.log_density)


def move(
    key: PRNGKeyArray,
    state: State,
    slope: Latent,
    network: Network,
    config: Config,
    warmth: float | Array = 1.0,
    noisy: Latent | None = None,
) -> State:
    """The SGHMC half of a step: move z and the offsets along `slope`, with θ fixed.

    `warmth` multiplies the temperature. `noisy` stands in for `slope` where its noise is measured.
    """
    curvature = _curvature(state, network) if config.adaptive else (None, None)
    draw = white_noise if config.adaptive else normal_noise
    noise = [
        draw(key, stream, part.shape) * network.present[:, None]
        for stream, part in zip((POSITIONS, OFFSETS), state.latent, strict=True)
    ]
    settings = {
        name: config.at(name, state.steps) for name in ("step_size", "friction", "temperature")
    }
    settings["temperature"] *= warmth
    noisy = slope if noisy is None else noisy
    is_hub = network.degree[:, None] > HUB * network.mean_degree
    settings["most_absorbed"] = jnp.where(is_hub, HEAVIEST_HUB, jnp.inf)
    z, z_motion = sghmc_step(
        state.latent.z,
        state.z_motion,
        slope.z * state.active,
        noise[0] * state.active,
        curvature=curvature[0],
        noisy=noisy.z * state.active,
        **settings,
    )
    offsets, offset_motion = sghmc_step(
        state.latent.offsets,
        state.offset_motion,
        slope.offsets,
        noise[1],
        curvature=curvature[1],
        noisy=noisy.offsets,
        **settings,
    )
    return state._replace(latent=Latent(z, offsets), z_motion=z_motion, offset_motion=offset_motion)


def thawing(state: State) -> Array:
    """The share of the temperature. A rough start would melt in the full heat before it had set."""
    elapsed = state.steps / jnp.minimum(THAW_STEPS, state.warmup / 2)
    return jnp.clip(1.25 * elapsed - 0.25, 0.05, 1)


def settling(state: State) -> Array:
    """1 for most of the warm-up, falling to `SETTLED_RATE` by its end."""
    left = state.warmup - state.steps.astype(jnp.float32)
    return (left / (0.2 * state.warmup)).clip(SETTLED_RATE, 1)


def penalty_share(state: State) -> Array:
    """0 while the axes find their structure, 1 while they are selected, and then less.

    At full strength the penalty would bias the dimensions that it has kept.
    """
    span, steps = opening_span(state.warmup), state.steps.astype(jnp.float32)
    onset = (0.15 * span).clip(THAW_STEPS / 3, 0.7 * state.warmup)
    rise = ((steps - onset) / (0.2 * span)).clip(0, 1)
    return rise * ((0.9 * state.warmup - steps) / (0.2 * state.warmup)).clip(RELAXED, 1)


def kinetic_temperature(state: State, network: Network) -> Array:
    moving = network.n_nodes * (state.active.sum() + state.latent.offsets.shape[1])
    momenta = state.z_motion.momentum, state.offset_motion.momentum
    energy = sum(matmul(momentum.T, momentum).trace() for momentum in momenta)
    return energy / namespace(moving).maximum(moving, 1)


def _curvature(state: State, network: Network) -> tuple[Array, Array]:
    """The log density's rough curvature: the prior's, and a share for each of a node's edges."""
    edges = network.degree[:, None] + 1
    per_edge = state.information * network.n_nodes / jnp.maximum(network.n_listed, 1)
    offset_per_edge = jnp.ones(state.latent.offsets.shape[1], jnp.float32)
    if "log_weight_noise" in state.params:
        offset_per_edge = offset_per_edge.at[-1].set(jnp.exp(-2 * state.params["log_weight_noise"]))
    z_prior, offset_prior = prior_curvature(state.params)
    return z_prior + edges * per_edge, offset_prior + edges * offset_per_edge
