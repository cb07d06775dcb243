"""Turn the graphs that live in memory into a checked `Graph`."""

import os
import sys
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import scipy.sparse as sp

from ..build import build_graph
from ..core import Graph
from ..links import Links
from ..options import Options, check_choice
from ..weights import as_weights, weight_field
from .edges import (
    checked_ids,
    column_links,
    edge_index_links,
    neighbour_links,
    to_numpy,
    tuple_links,
)
from .matrices import ambiguous_shape, check_not_two_edges, clean_matrix_graph, matrix_links
from .networkx_graphs import networkx_links

LAYOUTS = ("edges", "matrix", "edge_index")


def as_graph(
    data: Any,
    *,
    source: Hashable = None,
    target: Hashable = None,
    weight: Hashable = None,
    directed: bool | None = None,
    two_mode: bool | Iterable[Hashable] | None = None,
    negative: str | None = None,
    unknown: Any = None,
    nodes: Iterable[Hashable] | None = None,
    format: str | None = None,
) -> Graph:
    """Convert and check a graph, leaving `data` as it is.

    Self-loops and zero weights are left out, and the weights of a repeated pair are added.
    The result's `notes` count each of these and say what was assumed.

    Args:
        data: A `Graph`; a NetworkX graph; a SciPy, NumPy or JAX matrix; a pandas edge table or
            labelled matrix; a list of (a, b) or (a, b, weight); a dict of neighbours; PyTorch
            Geometric's `edge_index` or an object that has one; or a path for `read_graph`.
        source: A table's column of first nodes, by name or by position from 0.
        target: Its column of second nodes.
        weight: The column or attribute that holds the weights. False ignores weights. By default
            one with a usual name, such as "weight", is taken.
        directed: By default what the input says; a matrix is directed unless it is symmetric, and
            a plain list of edges is undirected. False adds the weights of opposite arcs.
        two_mode: True if sources and targets, or rows and columns, are two sets of nodes; or the
            ids of the second set. False ignores the sets that the input declares.
        negative: "clip" drops negative weights, "abs" drops their signs, and "shift" raises all
            weights until the least is zero. By default they are refused.
        unknown: Pairs of ids that count as neither edge nor non-edge, or "nan" to take NaN and
            masked values as such pairs.
        nodes: Every id, in the order wanted for the rows. It may add nodes that have no edge.
        format: "edges", "matrix" or "edge_index", for an array or table that could be several.

    Raises:
        ValueError: The input is broken or ambiguous. The message names the cause and the remedy.
    """
    options = Options(source, target, weight, directed, two_mode, negative, unknown, nodes, format)
    if isinstance(data, str | os.PathLike):
        from ..readers import read_graph

        return read_graph(data, **vars(options))
    if all(value is None for value in vars(options).values()):
        if isinstance(data, Graph):
            return data
        if sp.issparse(data) and (graph := clean_matrix_graph(data)):
            return graph
    check_choice("format", format, LAYOUTS)
    return build_graph(_links(data, options), options)


def _links(data: Any, options: Options) -> Links:
    if _is_instance(data, "pandas", "DataFrame"):
        from .tables import frame_links

        return frame_links(data, options)
    options.refuse_columns()
    if isinstance(data, Graph):
        return _graph_links(data, options)
    if _is_instance(data, "networkx", "Graph"):
        return networkx_links(data, options)
    if sp.issparse(data):
        return matrix_links(data, options)
    if hasattr(data, "edge_index") or isinstance(data, Mapping) and "edge_index" in data:
        return edge_index_links(data, options)
    if isinstance(data, Mapping):
        if {"source", "target"} <= set(data):
            raise ValueError("This dict looks like a table's columns; wrap it in pandas.DataFrame.")
        return neighbour_links(data, options)
    if hasattr(data, "__array__") or hasattr(data, "detach"):
        return _array_links(to_numpy(data), options)
    if isinstance(data, Iterable) and not isinstance(data, bytes):
        return _list_links(list(data), options)
    raise TypeError(
        f"Cannot make a graph from {type(data).__name__}; give a NetworkX graph, a matrix, "
        "an edge table, a list of pairs or the path of a file."
    )


def _is_instance(data: Any, module: str, name: str) -> bool:
    """isinstance without the import: nothing comes from a library that is not loaded."""
    return module in sys.modules and isinstance(data, getattr(sys.modules[module], name))


def _graph_links(graph: Graph, options: Options) -> Links:
    if options.weight_name is not None:
        weight_field(["weight"] if graph.weighted else [], options)
    cells = graph.adjacency.tocoo()
    links = Links(list(graph.nodes), cells.row, cells.col, cells.data if graph.weighted else None)
    links.directed, links.second_mode = graph.directed, graph.second_mode
    links.notes = list(graph.notes)
    if graph.unknown is not None:
        links.unknown = np.column_stack(graph.unknown.nonzero())
    if not graph.directed and not options.directed:
        links.keep(cells.row < cells.col)
    return links


def _list_links(rows: list[Any], options: Options) -> Links:
    """Tuples are edges. Lists of numbers may also be the rows of a matrix or an edge_index."""
    nested = bool(rows) and all(isinstance(row, list | np.ndarray) for row in rows)
    widths = {len(row) for row in rows} if nested else set()
    if options.format in ("matrix", "edge_index") or len(widths) == 1 and max(widths) > 3:
        return _array_links(np.array(rows), options)
    could_be_array = widths == {3} and len(rows) <= 3 and np.array(rows).dtype.kind in "biuf"
    if could_be_array and len(rows) > 1 and options.format is None:
        raise ambiguous_shape((len(rows), 3))
    return tuple_links(rows, options)


def _array_links(array: np.ndarray, options: Options) -> Links:
    layout = options.format or _array_layout(array, options)
    if layout == "matrix":
        return matrix_links(array, options)
    if layout == "edge_index":
        return edge_index_links(array, options)
    if array.ndim != 2 or array.shape[1] not in (2, 3):
        raise ValueError(f"An array of edges has 2 or 3 columns, not the shape {array.shape}.")
    array = np.asarray(array)
    links = column_links(checked_ids(array[:, 0]), checked_ids(array[:, 1]), options)
    if weight_field(["weight"] if array.shape[1] == 3 else [], options):
        links.weight = as_weights(array[:, 2])
    return links


def _array_layout(array: np.ndarray, options: Options) -> str:
    if array.ndim != 2:
        return "matrix"
    if array.dtype.kind in "OSU":
        return "edges"
    check_not_two_edges(array)
    if array.shape[0] == array.shape[1] or 2 not in array.shape or array.dtype.kind not in "iu":
        return "matrix"
    if array.size > 2 and np.isin(array, (0, 1)).all():
        return "matrix"
    if options.two_mode is True:
        raise ambiguous_shape(array.shape)
    return "edges" if array.shape[1] == 2 else "edge_index"
