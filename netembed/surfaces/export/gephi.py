"""GraphML and GEXF with the positions, colours and sizes that Gephi draws."""

from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from netembed.graph.adapters import as_graph
from netembed.graph.core import Graph
from netembed.inference.links import edge_rows

from ..palette import group_colour
from ..tables import group_codes
from ..views import flat_view
from .names import id_texts

# In Gephi's units: the room for each node, and the radius of one of mean degree.
SPACING, RADIUS = 30.0, 5.0


def write_graph(source: Any, rows: pd.DataFrame, graph: Any, path: Path, format: str) -> None:
    if graph is None and not hasattr(source, "graph"):
        raise ValueError(f"{format} holds edges, which an Embedding does not have: pass graph=.")
    graph = source.graph if graph is None else as_graph(graph)
    if graph.nodes != list(source.nodes):
        graph = as_graph(graph, nodes=source.nodes)
    names = id_texts(graph.nodes, format)
    columns = {name: column.tolist() for name, column in rows.items()}
    codes = np.zeros(len(rows), int)
    if "group" in rows:
        codes, labels = group_codes(rows["group"].to_numpy())
        # An attribute has one type, and Gephi offers text as a partition.
        texts = [*id_texts(labels, format), None]
        columns["group"] = [texts[code] for code in codes]
    if graph.second_mode is not None:
        columns["bipartite"] = graph.second_mode.astype(int).tolist()

    out = nx.DiGraph() if graph.directed else nx.Graph()
    for row, (name, look) in enumerate(zip(names, _looks(source, graph, codes), strict=True)):
        values = {key: column[row] for key, column in columns.items() if column[row] is not None}
        out.add_node(name, label=name, **values, **_drawing(format, *look))
    first, second = edge_rows(graph).T
    weights = graph.adjacency[first, second].astype(str).astype(float).tolist()
    for a, b, weight in zip(first.tolist(), second.tolist(), weights, strict=True):
        out.add_edge(names[a], names[b], **({"weight": weight} if graph.weighted else {}))
    with path.open("wb") as file:
        if format == "gexf":
            nx.write_gexf(out, file)
        else:
            nx.write_graphml_xml(out, file, named_key_ids=True)


def _looks(source: Any, graph: Graph, codes: np.ndarray) -> list[tuple[float, float, float, str]]:
    points = flat_view(source).points
    points = (points - points.mean(axis=0)) / np.maximum(points.std(axis=0), 1e-30)
    x, y = (points * SPACING * np.sqrt(graph.n_nodes) / 2).round(2).T.tolist()
    sizes = RADIUS * ((graph.degree + 1) / (graph.degree.mean() + 1)) ** (1 / 3)
    return list(zip(x, y, sizes.round(2).tolist(), map(group_colour, codes), strict=True))


def _drawing(format: str, x: float, y: float, size: float, colour: str) -> dict[str, Any]:
    shades = dict(zip("rgb", bytes.fromhex(colour[1:]), strict=True))
    if format == "graphml":
        return {"x": x, "y": y, "size": size, **shades}
    position = {"x": x, "y": y, "z": 0.0}
    return {"viz": {"position": position, "size": size, "color": shades | {"a": 1.0}}}
