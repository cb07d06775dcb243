"""NetworkX graphs of all four classes."""

from typing import Any

import numpy as np

from ..ids import NodeIndex, id_array
from ..links import Links
from ..options import Options
from .edges import weigh_by_attribute

SIDES = {"0": False, "1": True, "false": False, "true": True}


def networkx_links(graph: Any, options: Options) -> Links:
    """Nodes keep the graph's order, and its `bipartite` attribute gives the two modes."""
    nodes = id_array(graph).tolist()
    edges = list(graph.edges(data=True))
    ends = NodeIndex(nodes).pair_rows([edge[:2] for edge in edges])
    links = Links(nodes, ends[:, 0], ends[:, 1], directed=graph.is_directed())
    weigh_by_attribute(links, [edge[2] for edge in edges], options)
    if not graph.is_directed():
        links.two_way = np.ones(len(edges), bool)
    take_bipartite_attribute(links, [side for _, side in graph.nodes(data="bipartite")], options)
    return links


def take_bipartite_attribute(links: Links, sides: list[Any], options: Options) -> None:
    """NetworkX marks two modes with a node attribute that is 0 or 1."""
    sides = [SIDES.get(str(side).lower()) for side in sides]
    if set(sides) == {False, True}:
        links.second_mode = np.array(sides)
        if options.two_mode is None:
            links.notes.append("Two-mode, as the nodes' 'bipartite' attribute says.")
