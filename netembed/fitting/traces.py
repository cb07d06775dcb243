"""Keeping traced functions in files. JAX's own cache saves their compiling, not their tracing."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jax
import numpy as np

from netembed.model.decoder import Latent
from netembed.model.relevance import Derivatives, EdgeSlopes
from netembed.sampler.kernel import State
from netembed.sampler.learning import Learner
from netembed.sampler.sghmc import Motion

from .files import checked_arrays, replacing

# All the code that a trace can depend on.
LAYERS, LIBRARIES = ("model", "sampler", "fitting"), ("jax", "jaxlib", "flax", "optax", "numpy")

for _kind in (State, Latent, Motion, Learner, Derivatives, EdgeSlopes):
    jax.export.register_namedtuple_serialization(
        _kind, serialized_name=f"netembed.{_kind.__name__}"
    )


def jit_from_file(function: Callable[..., Any], folder: Path, **options: Any) -> Any:
    """`jax.jit` for a function whose last argument is a `Config` without schedules."""

    @wraps(function)
    def from_trace(*arguments: Any) -> Any:
        (leaves, structure), config = jax.tree.flatten(arguments[:-1]), arguments[-1]
        shapes = [jax.ShapeDtypeStruct(leaf.shape, leaf.dtype) for leaf in leaves]
        path = folder / _file_name(function.__name__, config, structure, shapes)
        if not (trace := _read(path)):
            flat = jax.jit(lambda *leaves: function(*structure.unflatten(leaves), config))
            _write(path, trace := jax.export.export(flat)(*shapes).serialize())
        # A new trace is read back too, or the next run would compile it again.
        return jax.export.deserialize(trace).call(*leaves)

    # A trace ties its results to their device. Unless all arguments are tied, it compiles twice.
    return jax.jit(from_trace, in_shardings=jax.device_put(np.int32(0)).sharding, **options)


def _file_name(*call: Any) -> str:
    key = (_code_identity(), sorted(jax.config.values.items()), call)
    return f"trace-{hashlib.sha256(repr(key).encode()).hexdigest()}.npz"


@cache
def _code_identity() -> tuple[str, ...]:
    package = Path(__file__).parents[1]
    files = sorted(file for layer in LAYERS for file in (package / layer).glob("*.py"))
    source = hashlib.sha256(b"".join(map(Path.read_bytes, files)))
    return source.hexdigest(), *map(version, LIBRARIES)


# A damaged file or a full disk only costs the tracing.
def _read(path: Path) -> bytearray:
    with suppress(OSError, ValueError), checked_arrays(path, "trace", "Damaged.") as arrays:
        return bytearray(arrays["trace"].data)
    return bytearray()


def _write(path: Path, trace: bytearray) -> None:
    with suppress(OSError), replacing(path) as partial:
        np.savez(partial, trace=np.frombuffer(trace, np.uint8))
