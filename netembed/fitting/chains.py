"""Running several chains on one device."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

import jax
import numpy as np

from netembed.graph.garbage import old_objects_spared
from netembed.graph.threads import count_cores
from netembed.model.config import Config
from netembed.model.network import Network
from netembed.sampler.kernel import State

from . import rounds
from .compiler import compiled
from .host import HostArrange
from .start import Start


class Chains:
    """Chains that advance together, each on a thread of its own.

    On a CPU that is faster than `vmap`, as one chain's step is too short to share among cores.
    """

    def __init__(self, network: Network, config: Config, seeds: np.ndarray) -> None:
        self.network, self.config, self.seeds = jax.device_put(network), config, seeds
        self.states: list[State] = []
        cores = count_cores()
        self.pool, serial = ThreadPoolExecutor(min(len(seeds), cores)), cores <= len(seeds)
        self._advance = compiled(rounds.advance, serial=serial, donate="state")
        on_cpu = jax.default_backend() == "cpu"
        self._arrange = HostArrange(serial) if on_cpu else compiled(rounds.arrange, donate="state")
        self._compiler = ThreadPoolExecutor(4)
        self._compiling: dict[int, Future[None]] = {}

    def compile_ahead(self, width: int) -> None:
        """Compile for states of this width in the background, while the caller does other work."""

        @old_objects_spared()
        def trace() -> None:
            state = state_shapes(self.network, replace(self.config, max_dim=width))
            arguments = (self.seeds[0], state, self.network, np.int32(0), self.config)
            # Tracing holds the interpreter's lock and compiling does not, so the slower is first.
            advance = self._compiler.submit(self._advance.lower(*arguments).compile)
            self._arrange.lower(*arguments).compile()
            advance.result()

        self._compiling[width] = self._compiler.submit(trace)

    def use_network(self, network: Network) -> None:
        """Take another of the same shapes."""
        self.network = jax.device_put(network)

    def begin(self, start: Start | None, warmup: int) -> None:
        arguments = (start, self.network, np.int32(warmup), self.config)
        self.states = [compiled(rounds.begin, brief=True)(seed, *arguments) for seed in self.seeds]

    def advance(self, steps: int) -> None:
        self.states = self._on_each(partial(self._call, self._advance, steps))

    def arrange(self, keep: int, after: int = 0) -> rounds.Report:
        """`after` so many steps, put the axes in order and keep `keep`. It reports by chain."""

        def one_round(seed: np.ndarray, state: State) -> Any:
            state = self._call(self._advance, after, seed, state) if after else state
            return self._call(self._arrange, keep, seed, state)

        states, reports = zip(*self._on_each(one_round), strict=True)
        self.states = list(states)
        return stack(jax.device_get(reports))

    def _call(self, jitted: Any, count: int, seed: np.ndarray, state: State) -> Any:
        arguments = (seed, state, self.network, np.int32(count), self.config)
        return jax.block_until_ready(jitted(*arguments))

    def _on_each(self, work: Callable[[np.ndarray, State], Any]) -> list[Any]:
        if compiling := self._compiling.pop(len(self.states[0].active), None):
            compiling.result()
        return list(self.pool.map(work, self.seeds, self.states))

    def fetch(self, part: Callable[[State], Any]) -> Any:
        """A part of every chain's state, stacked on the host."""
        return stack(jax.device_get([part(state) for state in self.states]))

    def restore(self, states: State) -> None:
        self.states = jax.device_put(unstack(states), may_alias=False)


def state_shapes(network: Network, config: Config) -> State:
    begin = compiled(rounds.begin, brief=True)
    # With a start of the usual shape, `begin` is traced only once.
    shapes = ((len(network.present), config.max_dim), (config.max_dim,), (config.max_dim,))
    start = Start._make(jax.ShapeDtypeStruct(shape, np.float32) for shape in shapes)
    return begin.eval_shape(np.zeros(2, np.uint32), start, network, np.int32(0), config)


def stack(trees: Any) -> Any:
    """Stack pytrees of one shape along a new first axis, on the host."""
    return jax.tree.map(lambda *leaves: np.stack(leaves), *trees)


def unstack(tree: Any) -> list[Any]:
    leaves, structure = jax.tree.flatten(tree)
    return [jax.tree.unflatten(structure, parts) for parts in zip(*leaves, strict=True)]
