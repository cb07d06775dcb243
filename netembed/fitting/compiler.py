"""Compiler settings for a CPU, where compiling can take longer than the fit."""

from collections.abc import Callable
from functools import cache
from typing import Any

import jax

# For code that runs briefly. It compiles ten times as fast.
BRIEF = {
    "xla_backend_optimization_level": 0,
    "xla_cpu_parallel_codegen_split_count": 1,
    "xla_cpu_use_fusion_emitters": False,
}
# For the steps. Higher levels are no faster, and each chain has a thread of its own already.
SUSTAINED = {
    "xla_backend_optimization_level": 1,
    "xla_cpu_prefer_vector_width": 512,
    "xla_llvm_disable_expensive_passes": True,
    "xla_cpu_multi_thread_eigen": False,
    "xla_cpu_experimental_ynn_fusion_type": "",
    # What this would hoist out of the steps is cheaper to work out again than to compile and store.
    "xla_disable_hlo_passes": "while-loop-invariant-code-motion",
}


@cache
def compiled(function: Callable[..., Any], *, brief: bool = False, donate: Any = ()) -> Any:
    """`jax.jit` for a function whose `config` is static."""
    known = _known_options()
    options = {name: v for name, v in (BRIEF if brief else SUSTAINED).items() if name in known}
    return jax.jit(
        function, static_argnames="config", donate_argnames=donate, compiler_options=options
    )


@cache
def _known_options() -> set[str]:
    """Those that this release of JAX has, if it runs on a CPU."""
    options = BRIEF | SUSTAINED
    if jax.default_backend() != "cpu":
        return set()
    if _compiles(options):
        return set(options)
    return {name for name, value in options.items() if _compiles({name: value})}


def _compiles(options: dict[str, Any]) -> bool:
    try:
        jax.jit(lambda: None).lower().compile(options)
    except jax.errors.JaxRuntimeError:
        return False
    return True
