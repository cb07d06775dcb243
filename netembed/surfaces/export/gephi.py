"""A graph with the columns, positions, colours and sizes that Gephi shows."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from netembed.graph.adapters import as_graph
from netembed.graph.core import Graph
from netembed.inference.links import edge_rows

from ..palette import group_colour
from ..tables import group_codes
from ..views import flat_view
from .names import id_texts
from .spreadsheet import number_texts

# In Gephi's units: the room for each node, and the radius of one of mean degree.
SPACING, RADIUS = 30.0, 5.0
# A parser would turn raw white space in an attribute into plain spaces.
ESCAPES = {ord(letter): f"&#{ord(letter)};" for letter in '&<>"\t\n\r'}


class Column(NamedTuple):
    name: str
    type: str
    values: list[Any]  # None where a node has no value


class Drawing(NamedTuple):
    """All its text is escaped for XML."""

    directed: bool
    ids: list[str]
    columns: list[Column]
    looks: list[Column]  # x, y, size, r, g and b
    edges: Iterator[tuple[str, str, str | None]]  # two ids and any weight


def draw(source: Any, rows: pd.DataFrame, graph: Any, format: str) -> Drawing:
    if graph is None and not hasattr(source, "graph"):
        raise ValueError(f"{format} holds edges, which an Embedding does not have: pass graph=.")
    graph = source.graph if graph is None else as_graph(graph)
    if graph.nodes != list(source.nodes):
        graph = as_graph(graph, nodes=source.nodes)
    ids = [text.translate(ESCAPES) for text in id_texts(graph.nodes, format)]
    columns, codes = [], np.zeros(len(rows), int)
    for name, column in rows.items():
        if name == "group":
            # An attribute has one type, and Gephi offers text as a partition.
            codes, labels = group_codes(column.to_numpy())
            texts = [*(text.translate(ESCAPES) for text in id_texts(labels, format)), None]
            columns.append(Column(name, "string", [texts[code] for code in codes]))
        else:
            columns.append(Column(name, "double", number_texts(column.to_numpy())))
    if graph.second_mode is not None:
        columns.append(Column("bipartite", "long", graph.second_mode.astype(int).tolist()))
    return Drawing(graph.directed, ids, columns, _looks(source, graph, codes), _edges(graph, ids))


def _looks(source: Any, graph: Graph, codes: np.ndarray) -> list[Column]:
    points = flat_view(source).points
    points = (points - points.mean(axis=0)) / np.maximum(points.std(axis=0), 1e-30)
    x, y = (points * SPACING * np.sqrt(graph.n_nodes) / 2).T
    size = RADIUS * ((graph.degree + 1) / (graph.degree.mean() + 1)) ** (1 / 3)
    palette = [[*bytes.fromhex(group_colour(code)[1:])] for code in range(-1, codes.max() + 1)]
    places, shades = {"x": x, "y": y, "size": size}, np.array(palette)[codes + 1].T.tolist()
    return [
        *(Column(name, "double", values.round(2).tolist()) for name, values in places.items()),
        *(Column(name, "long", values) for name, values in zip("rgb", shades, strict=True)),
    ]


def _edges(graph: Graph, ids: list[str]) -> Iterator[tuple[str, str, str | None]]:
    first, second = edge_rows(graph).T
    weights = number_texts(graph.adjacency[first, second]) if graph.weighted else None
    for edge, (a, b) in enumerate(zip(first.tolist(), second.tolist(), strict=True)):
        yield ids[a], ids[b], weights[edge] if weights else None
