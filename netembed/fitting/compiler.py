"""Compiler settings for a CPU, where compiling can take longer than the fit."""

__lazy_modules__ = ["netembed.fitting.traces"]

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import jax

from netembed.graph.garbage import old_objects_spared
from netembed.toolbox.compiler_options import repeatable_options, supported

from .traces import jit_from_file

SKIPPED = "xla_disable_hlo_passes"
# For code that runs briefly. It compiles in under half the time.
BRIEF = {"xla_backend_optimization_level": 0, "xla_cpu_parallel_codegen_split_count": 1}
# For the steps. Higher levels are no faster, and each chain has a thread of its own already.
SUSTAINED = {
    "xla_backend_optimization_level": 1,
    "xla_cpu_prefer_vector_width": 512,
    "xla_llvm_disable_expensive_passes": True,
    "xla_cpu_multi_thread_eigen": False,
    "xla_cpu_experimental_ynn_fusion_type": "",
    # Each call pays again for every page of its scratch memory.
    "xla_cpu_scheduler_type": "CPU_SCHEDULER_TYPE_MEMORY_OPTIMIZED",
    # What the first would hoist out of the steps is cheaper to work out again than to store.
    # The second cuts each sum into several kernels, and every kernel takes 20 ms to compile.
    # The third would remove the barriers of `stored` before the kernels are formed.
    SKIPPED: "while-loop-invariant-code-motion,tree_reduction_rewriter,cse_barrier_expander",
}

_trace_folder: Path | None = None


def keep_traces_in(folder: Path) -> None:
    """For the command, whose fits have the default settings and device. It serves a CPU alone."""
    global _trace_folder
    _trace_folder = folder if jax.default_backend() == "cpu" else None


@cache
def compiled(
    function: Callable[..., Any], *, brief: bool = False, serial: bool = False, donate: Any = ()
) -> Any:
    """`jax.jit` for a function whose `config` is static. `serial` is for when no core is spare."""
    wanted = dict(BRIEF if brief else SUSTAINED)
    if serial:
        wanted[SKIPPED] = f"{wanted.get(SKIPPED, '')},cpu-parallel-task-assigner".lstrip(",")
    options = {name: value for name, value in wanted.items() if name in _known_options()}
    options |= repeatable_options()
    jit = partial(jit_from_file, folder=_trace_folder) if _trace_folder else jax.jit
    return jit(function, static_argnames="config", donate_argnames=donate, compiler_options=options)


@cache
@old_objects_spared()
def _known_options() -> set[str]:
    """Those that this release of JAX has, if it runs on a CPU."""
    return set(supported(BRIEF | SUSTAINED) if jax.default_backend() == "cpu" else ())
