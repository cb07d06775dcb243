"""The main job: from a graph to its dimension and its draws."""

from dataclasses import replace
from numbers import Integral
from typing import Any

from tqdm.auto import tqdm

from netembed.graph.adapters import as_graph
from netembed.graph.core import Graph
from netembed.model.config import Config
from netembed.model.network import prepare
from netembed.toolbox.checks import check_dim

from .notes import describe
from .plan import make_plan
from .result import Result
from .run import Run

# The most candidates that `fit` raises its own ceiling to.
MAX_CEILING = 64
# A fit shows its progress once it has taken this many seconds.
PATIENCE = 4.0


def fit(
    graph: Any,
    seed: int = 0,
    *,
    dim: int | None = None,
    effort: str = "standard",
    config: Config | None = None,
    progress: bool = True,
) -> Result:
    """Embed a graph: choose the number of dimensions, and draw positions from the posterior.

    Args:
        graph: A `Graph`, or anything that `as_graph` accepts.
        seed: The same seed gives the same result on one machine.
        dim: Fixes the number of dimensions, which is otherwise the number that the graph supports.
        effort: "quick", "standard" or "thorough": how long the chains run.
        config: Other settings, such as `Config.published()`.
        progress: Whether a long fit shows a progress bar on standard error.

    Raises:
        ValueError: If the graph has no edges or an argument is impossible.
        FloatingPointError: If a chain diverges.
    """
    graph, config = as_graph(graph), Config() if config is None else config
    _check_arguments(graph, seed, dim, config)
    most = graph.n_nodes - 1
    network = prepare(graph, config, pad=True)
    candidates = min(max(config.max_dim, dim or 0), most)
    while True:
        settings = replace(config, max_dim=candidates)
        plan = make_plan(network, settings, effort, dim)
        run = Run(graph, network, settings, plan, seed, dim)
        hidden = not progress
        with tqdm(
            total=plan.steps, unit="step", delay=PATIENCE, leave=False, disable=hidden
        ) as bar:
            while not run.warm:
                bar.update(run.advance())
            # Free output units overfit, so more candidates would only survive as well.
            crowded = dim is None and run.dim == candidates and config.output == "tied"
            if crowded and candidates < min(MAX_CEILING, most):
                candidates = min(2 * candidates, MAX_CEILING, most)
                continue
            while not run.done:
                bar.update(run.advance())
        result = run.result()
        return replace(result, notes=describe(result, dim, config.max_dim, effort))


def _check_arguments(graph: Graph, seed: Any, dim: Any, config: Any) -> None:
    if not isinstance(config, Config):
        raise ValueError(f"config={config!r} is not a Config: pass netembed.Config(...).")
    for name, value in (("seed", seed), ("dim", 0 if dim is None else dim)):
        if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 0:
            raise ValueError(f"{name}={value!r} is not allowed: use a whole number from 0 up.")
    if not graph.n_edges:
        raise ValueError(
            "The graph has no edges, so there is nothing to fit. Loops and zero weights do not "
            "count; check the graph's notes for what was left out."
        )
    check_dim(dim, graph.n_nodes - 1)
