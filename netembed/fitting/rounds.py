"""The three things that a fit asks of one chain. All are pure, and compiled by their callers."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array

from netembed.model.config import Config
from netembed.model.decoder import first_layer, with_first_layer
from netembed.model.network import Network
from netembed.model.noise import hashed_fraction
from netembed.model.relevance import Derivatives, Probe, differentiate, sample_probe
from netembed.sampler.axes import Relevance, arrange_by
from netembed.sampler.kernel import State, init, kinetic_temperature, step

from .start import Start

# Each of jax.numpy's functions is jitted. Tracing them as plain Python is much quicker.
_flattened = jax.disable_jit()


class Report(NamedTuple):
    """What a chain says after a round of steps."""

    relevance: Relevance
    temperature: Any


@_flattened
def begin(
    seed: Array, start: Start | None, network: Network, warmup: Array, config: Config
) -> State:
    z = None if start is None else jnp.asarray(start.z)
    state = init(_key(seed), network, config, z, warmup)
    if start is None or config.output == "free":
        return state
    kernel = first_layer(state.params)["kernel"] * start.scale[:, None]
    mirror = state.params["mirror"]
    mirror = mirror.at[: len(start.mirror)].set(start.mirror[: len(mirror)])
    return state._replace(params=with_first_layer(state.params, kernel=kernel) | {"mirror": mirror})


@_flattened
def advance(seed: Array, state: State, network: Network, steps: Array, config: Config) -> State:
    def one_step(_: Array, state: State) -> State:
        return step(_key(seed + state.steps.astype(jnp.uint32)), state, network, config)[0]

    return jax.lax.fori_loop(0, steps, one_step, state)


@_flattened
def arrange(
    seed: Array, state: State, network: Network, keep: Array, config: Config
) -> tuple[State, Report]:
    probe = probe_at(seed, state, network)
    found = differentiate(state.params, probe, config)
    return arrange_from(probe, found, state, network, keep, config)


# The stages of `arrange`, of which the first and the last run on NumPy too.
derivatives = _flattened(differentiate)


def probe_at(seed: Array, state: State, network: Network) -> Probe:
    phase = hashed_fraction(seed + state.steps.astype(jnp.uint32))[0]
    return sample_probe(phase, state.latent, network)


def arrange_from(
    probe: Probe, found: Derivatives, state: State, network: Network, keep: Array, config: Config
) -> tuple[State, Report]:
    temperature = kinetic_temperature(state, network)
    state, relevance = arrange_by(probe, found, state, network, config, keep)
    return state, Report(relevance, temperature)


def _key(words: Array) -> Array:
    # Naming the generator keeps results the same under any default that the user sets.
    return jax.random.wrap_key_data(words, impl="threefry2x32")
