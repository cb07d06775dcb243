"""Time a fit in a process of its own, with no compilation cache."""

import os
import resource
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import forkserver, get_context
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

import netembed as ne

from .protocol import timed


class Measured(NamedTuple):
    """A fit's cost and diagnostics, and what it says of some pairs."""

    seconds: list[float]  # cold, and then warm
    gigabytes: float  # the process's peak, with the graph and the libraries
    dim: int
    r_hat: float
    r_hat_high: float
    ess: float
    probability: np.ndarray
    low: np.ndarray
    high: np.ndarray


def start_server() -> None:
    """Call this before loading a graph: a process inherits its parent's peak memory."""
    os.environ["JAX_ENABLE_COMPILATION_CACHE"] = "false"
    forkserver.ensure_running()


def in_new_process[Result](work: Callable[..., Result], *arguments: Any) -> Result:
    with ProcessPoolExecutor(1, get_context("forkserver")) as process:
        return process.submit(work, *arguments).result()


def fit_in_new_process(
    adjacency: sp.sparray, pairs: np.ndarray, effort: str = "standard", runs: int = 1
) -> Measured:
    return in_new_process(_measure, adjacency, pairs, effort, runs)


def _measure(adjacency: sp.sparray, pairs: np.ndarray, effort: str, runs: int) -> Measured:
    # As for the peers, importing is not timed. A fit would import these two as it began.
    import flax.linen  # noqa: F401
    import optax  # noqa: F401

    fit, seconds = ne.fit, []
    for _ in range(runs):
        result, wall, _ = timed(lambda: fit(adjacency, effort=effort, progress=False))
        seconds.append(wall)
    memory, found = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024e-9, result.diagnostics
    answers = ne.edge_probability(result, pairs), *ne.edge_interval(result, pairs)
    return Measured(seconds, memory, result.dim, found.r_hat, found.r_hat_high, found.ess, *answers)
