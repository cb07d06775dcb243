"""One entry point for every rival and classical method."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from netembed.graph.adapters import as_graph
from netembed.graph.core import Graph
from netembed.graph.messages import count, some
from netembed.graph.options import check_choice
from netembed.toolbox.checks import check_counts, check_edges, check_seed
from netembed.toolbox.embedding import Embedding


class Method(NamedTuple):
    """The module that holds a function of the method's name. It is imported on first use."""

    module: str
    default_dim: int | None  # None if the method chooses
    out_links_only: bool = False  # whether a sink is left without a description


METHODS = {
    "deepwalk": Method("baselines.node2vec", 128),
    "node2vec": Method("baselines.node2vec", 128),
    "line": Method("baselines.line", 128, out_links_only=True),
    "dngr": Method("baselines.dngr", 128, out_links_only=True),
    "sdne": Method("baselines.sdne", 128, out_links_only=True),
    "gdl": Method("baselines.gdl", 128, out_links_only=True),
    "adjacency": Method("toolbox.spectral", None),
    "laplacian": Method("toolbox.spectral", None),
    "pca": Method("toolbox.reduction", 2, out_links_only=True),
    "isomap": Method("toolbox.reduction", 2),
    "lle": Method("toolbox.smooth", 2),
    "eigenmaps": Method("toolbox.smooth", 2),
}


def embed(
    graph: Any, method: str = "node2vec", dim: int | None = None, seed: int = 0, **options: Any
) -> Embedding:
    """Give each node a vector by a rival or classical method.

    Args:
        graph: Anything that `as_graph` takes. For a table of points, see `embed_points`.
        method: "deepwalk", "node2vec", "line", "dngr", "sdne", "gdl", "adjacency", "laplacian",
            "pca", "isomap", "lle" or "eigenmaps".
        dim: By default 128 for the first six, chosen from the spectrum for the next two, and 2 for
            the rest; less on a graph too small for that.
        seed: The same seed gives the same result on one machine.
        options: The method's own settings, such as node2vec's `p` and `q`.

    Raises:
        ValueError: The method cannot use this graph or setting, or would need too much memory.
    """
    check_choice("method", str(method), METHODS)
    check_seed(seed)
    run = getattr(import_module(f"netembed.{METHODS[method].module}"), method)
    _check_options(method, run, options)
    _refuse_points(graph)
    graph = as_graph(graph)
    check_edges(graph)
    notes = [*graph.notes, *_graph_notes(graph, METHODS[method])]
    if dim is not None:
        check_counts(dim=dim)
        dim = int(dim)
    elif default := METHODS[method].default_dim:
        dim = min(default, int((~graph.isolated).sum()) - 1)
        notes.append(f"Took dim={dim} by default; {method} does not choose a dimension.")
    result = run(graph, dim, int(seed), **options)

    def cleared(rows: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(np.where(graph.isolated[:, None], 0, rows))

    return replace(
        result,
        nodes=list(graph.nodes),
        embedding=cleared(result.embedding),
        context=None if result.context is None else cleared(result.context),
        notes=(*notes, *result.notes),
        isolated=tuple(graph.nodes[row] for row in np.flatnonzero(graph.isolated)),
    )


def _check_options(method: str, run: Callable[..., Embedding], options: dict[str, Any]) -> None:
    known = list(inspect.signature(run).parameters)[3:]
    if unknown := [name for name in options if name not in known]:
        raise ValueError(
            f"{method} has no option {some(unknown)}: it takes {', '.join(known) or 'none'}. "
            "Options for reading the graph go to as_graph."
        )


def _refuse_points(data: Any) -> None:
    if isinstance(data, np.ndarray) and data.dtype.kind == "f" and len(set(data.shape)) > 1:
        raise ValueError(
            f"An array of shape {data.shape} is not a square matrix: for points use "
            "embed_points or knn_graph, and for edges or two sets of nodes use "
            "as_graph with format='edges' or two_mode=True."
        )


def _graph_notes(graph: Graph, method: Method) -> list[str]:
    notes, isolated = [], int(graph.isolated.sum())
    if isolated:
        notes.append(f"Gave a row of zeros to {count(isolated, 'isolated node')}.")
    if (parts := graph.n_components - isolated) > 1:
        notes.append(f"The edges form {parts:,} components; distances between them mean little.")
    sinks = int((np.diff(graph.adjacency.indptr) == 0).sum()) - isolated
    if sinks and method.out_links_only:
        notes.append(f"Rows describe outgoing links, so they say little of {count(sinks, 'sink')}.")
    if graph.unknown is not None:
        notes.append("This method cannot leave pairs out, so unknown pairs count as non-edges.")
    return notes
