"""Hold out links for evaluation without leaking them into training."""

from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import minimum_spanning_tree

from netembed.graph.core import Graph


@dataclass(frozen=True, eq=False)
class LinkSplit:
    """A training graph on the same nodes, and the pairs kept from it.

    Attributes:
        train: The graph without the held-out edges.
        edges: (m, 2) rows of the held-out edges, as (source, target).
        non_edges: (m, 2) rows of distinct pairs that are linked in neither direction.
    """

    train: Graph
    edges: np.ndarray
    non_edges: np.ndarray


def split_links(
    graph: Graph,
    share: float = 0.1,
    *,
    seed: int = 0,
    keep_connected: bool = True,
    mark_unknown: bool = False,
) -> LinkSplit:
    """Hold out a share of the linked pairs, and as many uniformly drawn non-edges.

    The arcs a>b and b>a leave together. Non-edges of a two-mode graph join its two sets, and
    unknown pairs are never drawn.

    Args:
        graph: The graph to split.
        share: The share of the linked pairs to hold out; at least one is.
        seed: The same seed gives the same split.
        keep_connected: Keep a random spanning forest, so that no component falls apart.
        mark_unknown: Make all held-out pairs unknown in the training graph, instead of non-edges.
            A further split of that graph then shares no pair with this one.
    """
    if not 0 < share < 1:
        raise ValueError(f"share={share!r} is not a share of the edges: use a value in (0, 1).")
    rng = np.random.default_rng(seed)
    linked = sp.triu(graph.adjacency + graph.adjacency.T, 1).tocoo()
    pairs = np.column_stack([linked.row, linked.col])
    if keep_connected:
        pairs = _outside_a_spanning_forest(pairs, graph.n_nodes, rng)
    wanted = max(1, round(share * linked.nnz))
    if wanted > len(pairs):
        remedy = "lower share or pass keep_connected=False" if linked.nnz else "add edges"
        raise ValueError(
            f"Cannot hold out {wanted} of {linked.nnz} linked pairs, as only {len(pairs)} are "
            f"available: {remedy}."
        )
    chosen = _both_ways(rng.choice(pairs, wanted, replace=False), graph.n_nodes)
    removed = sp.csr_array(graph.adjacency.multiply(chosen))
    edges = np.column_stack((removed if graph.directed else sp.triu(removed)).nonzero())
    non_edges = draw_non_edges(graph, len(edges), rng)
    if graph.directed and graph.second_mode is not None:
        # Otherwise the direction alone could tell a non-edge from an edge.
        flip = graph.second_mode[non_edges[:, 0]] != graph.second_mode[edges[:, 0]]
        non_edges[flip] = non_edges[flip, ::-1]

    adjacency = (graph.adjacency - removed).sorted_indices()
    unknown = graph.unknown
    if mark_unknown:
        hidden = chosen + _both_ways(non_edges, graph.n_nodes)
        unknown = (hidden if unknown is None else hidden + unknown.astype(bool)).sorted_indices()
    return LinkSplit(replace(graph, adjacency=adjacency, unknown=unknown), edges, non_edges)


def draw_non_edges(graph: Graph, count: int, rng: np.random.Generator) -> np.ndarray:
    """Draw (count, 2) rows of distinct pairs that are known to be linked in neither direction."""
    # Number the pairs that could be linked, and draw among the numbers not taken. Unlike
    # rejection, this is as fast on a nearly complete graph as on a sparse one.
    n = graph.n_nodes
    if graph.second_mode is None:
        order, first_partner = np.arange(n), np.arange(1, n + 1)
    else:
        order = np.argsort(graph.second_mode, kind="stable")
        first_partner = np.where(graph.second_mode[order], n, n - graph.second_mode.sum())
    first_number = np.r_[0, np.cumsum(n - first_partner)]

    barred = graph.adjacency if graph.unknown is None else graph.adjacency + graph.unknown
    low, high = np.sort(np.argsort(order)[np.array(barred.nonzero())], axis=0)
    taken = np.unique((first_number[low] + high - first_partner[low])[high >= first_partner[low]])
    available = int(first_number[-1]) - len(taken)
    if count > available:
        raise ValueError(
            f"Cannot draw {count} non-edges, as only {available} are available: "
            "hold out a smaller share of the edges."
        )
    numbers = rng.choice(available, count, replace=False)
    numbers += np.searchsorted(taken - np.arange(len(taken)), numbers, side="right")
    low = np.searchsorted(first_number, numbers, side="right") - 1
    pairs = order[np.column_stack([low, first_partner[low] + numbers - first_number[low]])]
    return rng.permuted(pairs, axis=1) if graph.directed else pairs


def _outside_a_spanning_forest(pairs: np.ndarray, n: int, rng: np.random.Generator) -> np.ndarray:
    # Each pair's length is its position in a shuffle, so the forest names the pairs it uses.
    pairs = rng.permutation(pairs).astype(np.int32)
    lengths = sp.csr_array((np.arange(1.0, len(pairs) + 1), tuple(pairs.T)), shape=(n, n))
    return np.delete(pairs, minimum_spanning_tree(lengths).data.astype(int) - 1, axis=0)


def _both_ways(pairs: np.ndarray, n: int) -> sp.csr_array:
    pattern = sp.csr_array((np.ones(len(pairs), bool), tuple(pairs.T)), shape=(n, n))
    return pattern + pattern.T
