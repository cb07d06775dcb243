"""NetworkX graphs of all four classes."""

from typing import Any

import numpy as np

from ..ids import NodeIndex, id_array
from ..links import Links
from ..options import Options
from .edges import weigh_by_attribute


def networkx_links(graph: Any, options: Options, default_weight: Any = None) -> Links:
    """Nodes keep the graph's order, and its `bipartite` attribute gives the two modes."""
    nodes = id_array(graph).tolist()
    edges = list(graph.edges(data=True))
    ends = NodeIndex(nodes).pair_rows([edge[:2] for edge in edges])
    links = Links(nodes, ends[:, 0], ends[:, 1], directed=graph.is_directed())
    weigh_by_attribute(links, [edge[2] for edge in edges], options, default_weight)
    if not graph.is_directed():
        links.two_way = np.ones(len(edges), bool)

    sides = [side for _, side in graph.nodes(data="bipartite")]
    if all(side in (0, 1) for side in sides) and len(set(sides)) == 2:
        links.second_mode = np.array(sides, bool)
        if options.two_mode is None:
            links.notes.append("Two-mode, as the nodes' 'bipartite' attribute says.")
    return links
