"""Keeping an unfinished fit, so that it can go on to the very same result."""

import hashlib
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import jax
import numpy as np

from netembed import __version__
from netembed.model.config import SCHEDULES, Config
from netembed.model.network import Network
from netembed.sampler.axes import Relevance

from .chains import state_shapes
from .draws import Stored
from .files import checked_arrays, replacing, writable
from .result import History
from .run import Run, Snapshot

ROUNDS_BETWEEN_WRITES = 10

# Without a file, the last interrupted fit waits here for the same call to be made again.
_interrupted: dict[str, Snapshot] = {}


class Checkpoint:
    """Where one fit keeps its work. It never takes up, or overwrites, that of another."""

    def __init__(
        self, path: str | os.PathLike[str] | None, network: Network, config: Config, *arguments: Any
    ) -> None:
        self.path = None if path is None else writable(path)
        self.config = config
        self.shapes = jax.tree.map(
            lambda leaf: jax.ShapeDtypeStruct(leaf.shape, leaf.dtype), network
        )
        # A schedule has no identity that outlives its process, so its values stand for it.
        steps = (0, 1, 10, 100, 1000)
        schedules = {name: [float(config.at(name, step)) for step in steps] for name in SCHEDULES}
        call = __version__, Snapshot._fields, asdict(config) | schedules, arguments
        digest = hashlib.sha1(repr(call).encode())
        for leaf in jax.tree.leaves(network):
            digest.update(np.ascontiguousarray(leaf).data)
        self.identity = digest.hexdigest()

    def read(self) -> Snapshot | None:
        if self.path is None or not self.path.exists():
            return _interrupted.pop(self.identity, None)
        complaint = (
            f"{self.path} is not a checkpoint of this fit: the graph, a setting or the release "
            "differs, or the file is something else. Remove it, or name another checkpoint."
        )
        with checked_arrays(self.path, "identity", complaint) as arrays:
            if arrays["identity"] != self.identity:
                raise ValueError("The identities differ.")
            structure = self._structure(bool(arrays["has_draws"]))
            return structure.unflatten(arrays[f"arr_{i}"] for i in range(structure.num_leaves))

    def after_round(self, run: Run) -> None:
        if self.path and len(run.history) % ROUNDS_BETWEEN_WRITES == 0:
            self.write(run)

    def write(self, run: Run) -> None:
        snapshot = run.snapshot()
        if self.path is None:
            _interrupted.clear()
            _interrupted[self.identity] = snapshot
            return
        with replacing(self.path) as partial, partial.open("wb") as file:
            has_draws = snapshot.draws is not None
            np.savez(file, *jax.tree.leaves(snapshot), identity=self.identity, has_draws=has_draws)

    def remove(self) -> None:
        if self.path:
            self.path.unlink(missing_ok=True)

    def _structure(self, has_draws: bool) -> Any:
        state = state_shapes(self.shapes, self.config)
        leaf: Any = 0
        draws = Stored(state.latent, state.params, Relevance(leaf, leaf)) if has_draws else None
        history = History(*[leaf] * len(History._fields))
        return jax.tree.structure(Snapshot(state, leaf, leaf, leaf, leaf, history, draws))


@contextmanager
def held_interrupts() -> Iterator[list[bool]]:
    """Note a first Ctrl-C in the list that this yields, so that a round can end whole."""
    pressed: list[bool] = []
    ours = threading.current_thread() is threading.main_thread()
    # Several processes could not agree on the round to stop at.
    if (
        not ours
        or jax.process_count() > 1
        or signal.getsignal(signal.SIGINT) is not signal.default_int_handler
    ):
        yield pressed
        return

    def note(*_: Any) -> None:
        pressed.append(True)
        signal.signal(signal.SIGINT, signal.default_int_handler)

    signal.signal(signal.SIGINT, note)
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
