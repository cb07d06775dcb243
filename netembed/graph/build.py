"""Apply the options and the stated rules to raw links, once for every kind of input."""

from collections.abc import Hashable, Iterable

import numpy as np
import scipy.sparse as sp

from .core import Graph
from .ids import NodeIndex, distinct_ids
from .links import Links
from .merging import merge_weights, pattern
from .messages import count, some
from .options import Options
from .threads import chunks
from .weights import clean_weights


def build_graph(links: Links, options: Options) -> Graph:
    """Check and merge the links, which are used up in the process."""
    if options.nodes is not None:
        _use_node_list(links, options.nodes, options.two_mode)
    if not links.nodes:
        raise ValueError("The input has no nodes or edges; check that it is the one you meant.")
    _drop_loops(links)
    clean_weights(links, options)
    _settle_modes(links, options.two_mode)
    directed = _settle_direction(links, options.directed)

    n = len(links.nodes)
    if links.weight is None:
        adjacency = pattern(links.source, links.target, n, directed)
        if repeats := len(links.source) - adjacency.nnz // (1 if directed else 2):
            order = "" if directed else ", in either order"
            links.notes.append(f"Merged {count(repeats, 'repeat')} of an earlier pair{order}.")
    else:
        adjacency = merge_weights(links, directed)

    unknown = _unknown_pairs(links, options, directed)
    if unknown is not None and (hidden := adjacency.multiply(unknown)).nnz:
        adjacency = adjacency - hidden
        edges = count(hidden.nnz // (1 if directed else 2), "edge")
        links.notes.append(f"Left out {edges} marked as unknown.")
    weighted = links.weight is not None and any(
        (adjacency.data[part] != 1).any() for part in chunks(adjacency.nnz)
    )
    return Graph(
        links.nodes, adjacency, directed, weighted, links.second_mode, unknown, tuple(links.notes)
    )


def _use_node_list(
    links: Links, nodes: Iterable[Hashable], two_mode: bool | Iterable[Hashable] | None
) -> None:
    """Renumber the links to follow the user's list, which may add nodes that have no edge."""
    nodes = distinct_ids(nodes, "nodes=")
    row = NodeIndex(nodes).find(links.nodes)
    if (row < 0).any():
        absent = (links.nodes[i] for i in np.flatnonzero(row < 0))
        raise ValueError(
            f"nodes= lacks {count(int((row < 0).sum()), 'id')} of the input: {some(absent)}. "
            "List every node, with the type it has in the input."
        )
    unsaid = two_mode is None or two_mode is True
    if links.second_mode is not None and len(nodes) > len(row) and unsaid:
        raise ValueError(
            "nodes= adds nodes to a two-mode graph without saying to which set; "
            "pass the ids of the second set as two_mode=[...]."
        )
    links.renumber(nodes)


def _drop_loops(links: Links) -> None:
    loops = links.source == links.target
    if loops.any():
        looped = count(len(np.unique(links.source[loops])), "node")
        links.notes.append(f"Left out the self-loops of {looped}.")
        links.drop(loops)


def _settle_modes(links: Links, two_mode: bool | Iterable[Hashable] | None) -> None:
    n = len(links.nodes)
    if two_mode is False:
        links.second_mode = None
    elif isinstance(two_mode, Iterable):
        links.second_mode = np.isin(np.arange(n), NodeIndex(links.nodes).rows(two_mode))
    elif two_mode and links.second_mode is None:
        links.second_mode = np.bincount(links.target, minlength=n) > 0
        if links.second_mode[links.source].any():
            raise ValueError(
                "The input does not say which nodes are in which set; "
                "pass the ids of the second set as two_mode=[...]."
            )
    if links.second_mode is None:
        return
    within = links.second_mode[links.source] == links.second_mode[links.target]
    if within.any():
        raise ValueError(
            f"The edge {links.name_first(within)} joins two nodes of one set, which a two-mode "
            "graph cannot hold; remove such edges, or pass two_mode=False."
        )


def _settle_direction(links: Links, requested: bool | None) -> bool:
    directed = bool(links.directed) if requested is None else requested
    if links.directed is None and requested is None and links.second_mode is None:
        links.notes.append("Taken as undirected; pass directed=True if the order in a pair counts.")
    if links.directed and not directed:
        links.notes.append("Direction was dropped on request: opposite arcs make one edge.")
    if directed and links.two_way is not None:
        edges = np.flatnonzero(links.two_way)
        n_records = len(links.source)
        links.keep(np.r_[np.arange(n_records), edges])
        back = np.arange(len(links.source)) >= n_records
        links.source, links.target = (
            np.where(back, links.target, links.source),
            np.where(back, links.source, links.target),
        )
        links.notes.append(f"Took {count(len(edges), 'undirected edge')} as two opposite arcs.")
    return directed


def _unknown_pairs(links: Links, options: Options, directed: bool) -> sp.csr_array | None:
    pairs = links.unknown
    if options.unknown is not None and not options.nan_is_unknown:
        pairs = np.concatenate([pairs, NodeIndex(links.nodes).pair_rows(options.unknown)])
    # Loops and pairs within a mode are never modelled, so there is nothing to mark.
    sides = pairs if links.second_mode is None else links.second_mode[pairs]
    pairs = pairs[sides[:, 0] != sides[:, 1]]
    return pattern(pairs[:, 0], pairs[:, 1], len(links.nodes), directed) if len(pairs) else None
