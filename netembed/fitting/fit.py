"""The main job: from a graph to its dimension and its draws."""

import os
from dataclasses import replace
from numbers import Integral
from threading import RLock
from typing import Any

import jax
from tqdm import tqdm

from netembed.graph.adapters import as_graph
from netembed.graph.attributes import score_attributes
from netembed.graph.core import Graph
from netembed.model.config import Config
from netembed.model.network import Network, prepare
from netembed.toolbox.checks import check_dim, check_edges
from netembed.toolbox.parallel import serial_blas

from .checkpoint import Checkpoint, held_interrupts
from .notes import describe
from .plan import candidates_for, make_plan
from .result import Result
from .run import Run
from .sharding import chains_on

# A fit shows its progress once it has taken this many seconds.
PATIENCE = 4.0


@serial_blas()
def fit(
    graph: Any,
    seed: int = 0,
    *,
    dim: int | None = None,
    effort: str = "standard",
    attributes: Any = None,
    config: Config | None = None,
    progress: bool = True,
    checkpoint: str | os.PathLike[str] | None = None,
    mesh: Any = None,
) -> Result:
    """Embed a graph: choose the number of dimensions, and draw positions from the posterior.

    Args:
        graph: A `Graph`, or anything that `as_graph` accepts.
        seed: The same seed gives the same result on one machine.
        dim: Fixes the number of dimensions, which is otherwise the number that the graph supports.
        effort: "quick", "standard" or "thorough": how long the chains run.
        attributes: Numbers or categories that inform the positions, gaps allowed: a DataFrame
            indexed by id, or a dense or sparse matrix with a row for each node.
        config: Other settings, such as `Config.published()`.
        progress: Whether a long fit shows a progress bar on standard error.
        checkpoint: A file that holds the work so far, and is removed at the end. If the fit is
            stopped or killed, the same call goes on from there to the same result.
        mesh: A `jax.sharding.Mesh` with the axes "chains", "nodes" or both, to spread the work.

    Raises:
        ValueError: If the graph has no edges or an argument is impossible.
        FloatingPointError: If a chain diverges.
    """
    graph, config = as_graph(graph), Config() if config is None else config
    _check_arguments(graph, seed, dim, config)
    if attributes is not None:
        graph = _with_attributes(graph, attributes, config)
    if mesh is not None:
        config = replace(config, chains=chains_on(mesh, config.chains))
    config, ceiling = candidates_for(effort, graph.n_nodes, config)
    network, most = _lay_out(graph, config, mesh), graph.n_nodes - 1
    keeper = Checkpoint(checkpoint, network, config, int(seed), dim, effort)
    snapshot = keeper.read()
    first = min(max(config.max_dim, dim or 0), most)
    candidates = snapshot.evidence.shape[1] if snapshot else first
    while True:
        settings = replace(config, max_dim=candidates)
        run = Run(
            graph, network, settings, make_plan(network, settings, effort, dim), seed, dim, mesh
        )
        del network  # so that it is freed once the run has renumbered it
        # Free output units overfit, so more candidates would only survive as well.
        can_rise = dim is None and config.output == "tied" and candidates < min(ceiling, most)
        if snapshot:
            run.restore(snapshot)
        else:
            run.begin()
        _drive(run, keeper, can_rise, progress)
        if run.done:
            result = run.result()
            keeper.remove()
            return replace(result, notes=describe(result, dim, config.max_dim, effort))
        candidates, snapshot = min(2 * candidates, ceiling, most), None
        network = _lay_out(graph, config, mesh)


def _lay_out(graph: Graph, config: Config, mesh: Any) -> Network:
    network = prepare(graph, config, pad=True)
    # The host's copy is freed, which on a CPU halves the memory that the network takes.
    return jax.device_put(network) if mesh is None else network


class _Bar(tqdm):
    # tqdm's own lock is for several processes, and starts one more to keep track of it.
    _lock = RLock()


def _drive(run: Run, keeper: Checkpoint, can_rise: bool, progress: bool) -> None:
    """Advance to the end, or only through the warm-up if that calls for more candidates."""
    options = {"unit": "step", "delay": PATIENCE, "leave": False, "disable": not progress}
    bar = _Bar(total=run.plan.most_steps, initial=run.steps, **options)
    with bar, held_interrupts() as pressed:
        while not (run.done or can_rise and run.warm and run.dim == run.config.max_dim):
            run.advance()
            bar.update(run.steps - bar.n)
            keeper.after_round(run)
            if pressed:
                keeper.write(run)
                raise KeyboardInterrupt(f"Stopped at step {run.steps}; the same call will go on.")


def _with_attributes(graph: Graph, table: Any, config: Config) -> Graph:
    if not config.base_prior:
        raise ValueError("Attributes act through z's normal prior, which base_prior=0 turns off.")
    attributes, notes = score_attributes(table, graph.nodes)
    return replace(graph, attributes=attributes, notes=(*graph.notes, *notes))


def _check_arguments(graph: Graph, seed: Any, dim: Any, config: Any) -> None:
    if not isinstance(config, Config):
        raise ValueError(f"config={config!r} is not a Config: pass netembed.Config(...).")
    for name, value in (("seed", seed), ("dim", 0 if dim is None else dim)):
        if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 0:
            raise ValueError(f"{name}={value!r} is not allowed: use a whole number from 0 up.")
    check_edges(graph)
    check_dim(dim, graph.n_nodes - 1)
