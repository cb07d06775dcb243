"""Running several chains through the compiled kernel."""

import os
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from netembed.model.config import Config
from netembed.model.decoder import first_layer, with_first_layer
from netembed.model.network import Network
from netembed.sampler.axes import Relevance, arrange_axes
from netembed.sampler.kernel import State, init, kinetic_temperature, step

from .start import Start

# No healthy chain's momentum comes near this multiple of its temperature.
RUNAWAY = 1e4


class Round(NamedTuple):
    """What one chain reports after a round of steps."""

    relevance: Relevance
    temperature: Any


@partial(jax.jit, static_argnames="config")
def _begin(seed: Array, network: Network, start: Any, warmup: Array, config: Config) -> State:
    if start is None:
        return init(jax.random.wrap_key_data(seed), network, config, warmup=warmup)
    state = init(jax.random.wrap_key_data(seed), network, config, start.z, warmup)
    if config.output == "free":
        return state
    kernel = first_layer(state.params)["kernel"] * start.scale[:, None]
    mirror = state.params["mirror"]
    mirror = mirror.at[: len(start.mirror)].set(start.mirror[: len(mirror)])
    return state._replace(params=with_first_layer(state.params, kernel=kernel) | {"mirror": mirror})


@partial(jax.jit, static_argnames="config", donate_argnames="state")
def _advance(seed: Array, state: State, network: Network, steps: Array, config: Config) -> State:
    def one_step(_: Array, state: State) -> State:
        key = jax.random.wrap_key_data(seed + state.steps.astype(jnp.uint32))
        return step(key, state, network, config)[0]

    return jax.lax.fori_loop(0, steps, one_step, state)


@partial(jax.jit, static_argnames="config", donate_argnames="state")
def _arrange(
    phase: Array, state: State, network: Network, keep: Array, config: Config
) -> tuple[State, Round]:
    temperature = kinetic_temperature(state, network)
    state, relevance = arrange_axes(phase, state, network, config, keep)
    return state, Round(relevance, temperature)


class Chains:
    """Chains that advance together, each on a thread of its own.

    On a CPU that is faster than `vmap`, as one chain's step is too short to share among cores.
    """

    def __init__(
        self, network: Network, config: Config, count: int, rng: np.random.Generator
    ) -> None:
        self.network, self.config, self.rng = jax.device_put(network), config, rng
        self.seeds = rng.integers(2**32, size=(count, 2), dtype=np.uint32)
        self.states: list[State] = []
        self.steps = 0
        self.pool = ThreadPoolExecutor(max(min(count, os.cpu_count() or 1), 2))
        self._compiling = self._compile_ahead()

    def _compile_ahead(self) -> list[Future[Any]]:
        """Compile in the background, while the caller works out the start."""
        seed, count, network, config = self.seeds[0], np.int32(0), self.network, self.config
        state = _begin.eval_shape(seed, network, None, count, config)
        return [
            self.pool.submit(function.lower(first, state, network, count, config).compile)
            for function, first in ((_advance, seed), (_arrange, np.float32(0)))
        ]

    def begin(self, start: Start | None, warmup: int) -> None:
        if start is not None:
            padding = len(self.network.present) - len(start.z)
            start = start._replace(z=np.pad(start.z, ((0, padding), (0, 0))))
        arguments = (self.network, start, np.int32(warmup), self.config)
        self.states = [_begin(seed, *arguments) for seed in self.seeds]
        wait(self._compiling)

    def advance(self, steps: int, keep: int) -> Round:
        """Take `steps` steps, then keep `keep` axes. The reports are stacked by chain."""

        def run(seed: np.ndarray, state: State, phase: np.float32) -> tuple[State, Round]:
            state = _advance(seed, state, self.network, np.int32(steps), self.config)
            state, report = _arrange(phase, state, self.network, np.int32(keep), self.config)
            return state, jax.device_get(report)

        phases = self.rng.random(len(self.seeds), np.float32)
        states, reports = zip(*self.pool.map(run, self.seeds, self.states, phases), strict=True)
        self.states, self.steps = list(states), self.steps + steps
        report = stack(reports)
        self._check(report, steps)
        return report

    def _check(self, report: Round, steps: int) -> None:
        finite = all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(report))
        limit = RUNAWAY * max(float(self.config.at("temperature", self.steps)), 1)
        if finite and report.temperature.max() < limit:
            return
        size, rate = (
            float(self.config.at(name, self.steps)) for name in ("step_size", "learning_rate")
        )
        raise FloatingPointError(
            f"The chain diverged between iterations {self.steps - steps + 1} and {self.steps}. "
            f"Usually a step is too long for the posterior's curvature: lower the Config's "
            f"step_size={size:g}, or else its learning_rate={rate:g}, to a tenth or less."
        )


def stack(trees: Any) -> Any:
    """Stack pytrees of one shape along a new first axis, on the host."""
    return jax.tree.map(lambda *leaves: np.stack(leaves), *trees)
