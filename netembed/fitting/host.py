"""Arranging the axes on a CPU, where NumPy can read a chain's arrays in place."""

from typing import Any

import jax
import numpy as np

from netembed.model.config import Config
from netembed.model.network import Network
from netembed.sampler.kernel import State

from . import rounds
from .compiler import compiled


class HostArrange:
    """Stands in for a compiled `rounds.arrange`, but compiles only its derivatives.

    The rest is many small operations, which would take longer to compile than they ever run.
    """

    def __init__(self, serial: bool) -> None:
        self._derivatives = compiled(rounds.derivatives, brief=True, serial=serial)

    def lower(self, seed: Any, state: State, network: Network, _keep: Any, config: Config) -> Any:
        # Zeros of the state's shapes, which take no memory.
        blank = jax.tree.map(lambda like: np.broadcast_to(like.dtype.type(0), like.shape), state)
        probe = rounds.probe_at(seed, blank, _in_place(network))
        return self._derivatives.lower(blank.params, probe, config)

    # A chain that has diverged is told by its report.
    @np.errstate(all="ignore")
    def __call__(
        self, seed: Any, state: State, network: Network, keep: Any, config: Config
    ) -> tuple[State, rounds.Report]:
        state, network = _in_place((state, network))
        probe = rounds.probe_at(seed, state, network)
        found = _in_place(self._derivatives(state.params, probe, config))
        state, report = rounds.arrange_from(probe, found, state, network, keep, config)
        # The steps would copy these, and NumPy's would then take memory for as long as they ran.
        z, motion = jax.device_put((state.latent.z, state.z_motion), may_alias=False)
        return state._replace(latent=state.latent._replace(z=z), z_motion=motion), report


def _in_place(tree: Any) -> Any:
    # Much quicker than `jax.device_get`, which is written for other devices.
    return jax.tree.map(np.asarray, tree)
