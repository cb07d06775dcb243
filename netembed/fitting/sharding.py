"""Running chains across a mesh of devices, in one process or several."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from netembed.model.config import Config
from netembed.model.network import GROUP, Network
from netembed.sampler.kernel import State
from netembed.toolbox.compiler_options import repeatable_jit

from . import rounds
from .chains import state_shapes
from .start import Start

AXES = ("chains", "nodes")


def chains_on(mesh: Any, wanted: int | None) -> int | None:
    """Check a mesh, and return the number of chains to run on it; None leaves that to `effort`."""
    if not isinstance(mesh, Mesh) or not set(mesh.axis_names) <= set(AXES):
        raise ValueError(
            f"mesh={mesh!r} is not understood: pass a jax.sharding.Mesh whose axes are named "
            "'chains', 'nodes' or both."
        )
    rows, parts = (mesh.shape.get(name, 1) for name in AXES)
    if GROUP % parts:
        raise ValueError(f"The mesh splits the nodes {parts} ways: use a power of 2 up to {GROUP}.")
    if wanted and wanted % rows:
        raise ValueError(f"{wanted} chains cannot be shared by {rows} devices: use a multiple.")
    return wanted or (rows if rows > 1 else None)


class ShardedChains:
    """Like `Chains`, but with the chains under `vmap` and the compiler dividing the work."""

    def __init__(self, network: Network, config: Config, seeds: np.ndarray, mesh: Mesh) -> None:
        # A plain Mesh has automatic axes, whatever the caller's has.
        self.mesh = Mesh(mesh.devices, mesh.axis_names)
        self.config, self.everywhere = config, NamedSharding(self.mesh, PartitionSpec())
        self.use_network(network)
        self.seeds = jax.device_put(seeds, self._layout(seeds[0], "chains"))
        self.layout = self._layout(state_shapes(network, config), "chains")
        self._advance = self._batched(rounds.advance, self.layout)
        self._arrange = self._batched(rounds.arrange, (self.layout, self.everywhere))

    def _batched(self, function: Callable[..., Any], layout: Any) -> Any:
        batched = jax.vmap(partial(function, config=self.config), (0, 0, None, None))
        return repeatable_jit(batched, out_shardings=layout, donate_argnums=1)

    def _layout(self, tree: Any, *leading: str) -> Any:
        """Split the arrays that have a row for each node or pair; copy the small ones."""

        def sharding(leaf: Any) -> NamedSharding:
            long = leaf.ndim and leaf.shape[0] and leaf.shape[0] % GROUP == 0
            names = (*leading, "nodes") if long else leading
            axes = (name if name in self.mesh.shape else None for name in names)
            return NamedSharding(self.mesh, PartitionSpec(*axes))

        return jax.tree.map(sharding, tree)

    def compile_ahead(self, width: int) -> None:
        """Nothing: several processes must compile in the same order."""

    def use_network(self, network: Network) -> None:
        # A loop over pieces of the nodes would make the devices take turns.
        network = replace(network, in_pieces=False)
        self.network = jax.device_put(network, self._layout(network))

    def begin(self, start: Start | None, warmup: int) -> None:
        batched = jax.vmap(partial(rounds.begin, config=self.config), (0, None, None, None))
        start = jax.device_put(start, self._layout(start))
        compiled = repeatable_jit(batched, out_shardings=self.layout)
        self.states = compiled(self.seeds, start, self.network, np.int32(warmup))

    def advance(self, steps: int) -> None:
        self.states = self._advance(self.seeds, self.states, self.network, np.int32(steps))

    def arrange(self, keep: int, after: int = 0) -> rounds.Report:
        if after:
            self.advance(after)
        self.states, report = self._arrange(self.seeds, self.states, self.network, np.int32(keep))
        return jax.device_get(report)

    def fetch(self, part: Callable[[State], Any]) -> Any:
        gathered = jax.jit(_identity, out_shardings=self.everywhere)(part(self.states))
        return jax.tree.map(np.array, gathered)

    def restore(self, states: State) -> None:
        self.states = jax.device_put(states, self.layout)


def _identity(tree: Any) -> Any:
    return tree
