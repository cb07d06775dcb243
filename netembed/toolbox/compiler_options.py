"""The compiler's options that this release of JAX has, and those that make a GPU repeatable."""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any

import jax

# Left alone, a GPU adds in whatever order its threads arrive, and picks its kernels by timing them.
# Without the timing it also compiles several times as fast.
REPEATABLE = {
    "xla_gpu_deterministic_ops": True,
    "xla_gpu_enable_scatter_determinism_expander": True,
    "xla_gpu_autotune_level": 0,
    "xla_gpu_enable_triton_gemm": False,
}


def supported(options: dict[str, Any]) -> dict[str, Any]:
    if _compiles(options):
        return options
    return {name: value for name, value in options.items() if _compiles({name: value})}


@cache
def repeatable_options() -> dict[str, Any]:
    return supported(REPEATABLE) if jax.default_backend() == "gpu" else {}


def repeatable_jit(function: Callable[..., Any], **arguments: Any) -> Callable[..., Any]:
    """`jax.jit` with the same result in every run. It looks for the device only when called."""

    @cache
    def jitted() -> Callable[..., Any]:
        return jax.jit(function, compiler_options=repeatable_options(), **arguments)

    return wraps(function)(lambda *values: jitted()(*values))


def _compiles(options: dict[str, Any]) -> bool:
    try:
        jax.jit(lambda: None).lower().compile(options)
    except jax.errors.JaxRuntimeError:
        return False
    return True
