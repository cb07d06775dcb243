"""Running several chains on one device."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import jax
import numpy as np

from netembed.model.config import Config
from netembed.model.network import Network
from netembed.sampler.kernel import State

from . import rounds
from .start import Start

_begin = jax.jit(rounds.begin, static_argnames="config")
_advance = jax.jit(rounds.advance, static_argnames="config", donate_argnames="state")
_arrange = jax.jit(rounds.arrange, static_argnames="config", donate_argnames="state")


class Chains:
    """Chains that advance together, each on a thread of its own.

    On a CPU that is faster than `vmap`, as one chain's step is too short to share among cores.
    """

    def __init__(self, network: Network, config: Config, seeds: np.ndarray) -> None:
        self.network, self.config, self.seeds = jax.device_put(network), config, seeds
        self.states: list[State] = []
        self.pool = ThreadPoolExecutor(max(min(len(seeds), os.cpu_count() or 1), 2))
        # Compile in the background, while the caller works out the start.
        state = state_shapes(network, config)
        self._compiling = [
            self.pool.submit(
                jitted.lower(seeds[0], state, self.network, np.int32(0), config).compile
            )
            for jitted in (_advance, _arrange)
        ]

    def begin(self, start: Start | None, warmup: int) -> None:
        arguments = (start, self.network, np.int32(warmup), self.config)
        self.states = [_begin(seed, *arguments) for seed in self.seeds]

    def advance(self, steps: int, keep: int) -> rounds.Report:
        """Take `steps` steps, then keep `keep` axes. The reports are stacked by chain."""

        def run(seed: np.ndarray, state: State) -> tuple[State, rounds.Report]:
            state = _advance(seed, state, self.network, np.int32(steps), self.config)
            state, report = _arrange(seed, state, self.network, np.int32(keep), self.config)
            return state, jax.device_get(report)

        wait(self._compiling)
        states, reports = zip(*self.pool.map(run, self.seeds, self.states), strict=True)
        self.states = list(states)
        return stack(reports)

    def fetch(self, part: Callable[[State], Any]) -> Any:
        """A part of every chain's state, stacked on the host."""
        return stack([part(state) for state in self.states])

    def restore(self, states: State) -> None:
        self.states = [jax.tree.map(jax.numpy.array, state) for state in unstack(states)]


def state_shapes(network: Network, config: Config) -> State:
    return _begin.eval_shape(np.zeros(2, np.uint32), None, network, np.int32(0), config)


def stack(trees: Any) -> Any:
    """Stack pytrees of one shape along a new first axis, on the host."""
    return jax.tree.map(lambda *leaves: np.stack(leaves), *trees)


def unstack(tree: Any) -> list[Any]:
    leaves, structure = jax.tree.flatten(tree)
    return [jax.tree.unflatten(structure, parts) for parts in zip(*leaves, strict=True)]
