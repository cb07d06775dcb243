"""A graph as the arrays that a compiled step reads."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import jax
import numpy as np
import scipy.sparse as sp

from netembed.graph.adapters import as_graph
from netembed.graph.core import Graph

from .config import Config
from .lottery import Lottery, count_tickets, fill_lottery
from .shares import non_edge_shares

# The states that a pair can be in, as bits. An undirected edge is MUTUAL.
ABSENT, FORWARD, BACKWARD, MUTUAL = 1, 2, 4, 8
# Nodes share their sampled partners in groups of this size, which makes the work a matrix product.
GROUP = 64
# Groups double in size while that leaves the first number of them, up to the second of nodes.
LEAST_GROUPS, LARGE_GROUP = 32, 256
# A step reads a node's neighbours in runs of so many, which share the cost of updating the node.
PER_RUN = 4
# The square of a node's number of runs is its degree times its partners, over this. Reading fewer
# would shake the node, unless the partners' noise has made it heavy.
SHAKE = 384
# A step reads at least one in so many of a hub's neighbours.
LONGEST_STRIDE = 16
# Neighbours that are read in rotation make errors that soon cancel. They count as noise only after
# division by this power of the stride, which keeps the draws' spread as it is without rotation.
ROTATION_POWER = 0.75
# Up to these sizes a step reads every pair, or every edge.
FEW_NODES, FEW_PAIRS = 384, 4096
# From this size a denser graph makes do with the fewest partners.
MANY_NODES = 8192
# Padding lists at least this many pairs and runs, so that all tiny graphs compile alike.
LEAST_PAIRS, LEAST_RUNS = 512, 192
# Standardised log weights are clipped here, so that one extreme weight cannot rule the fit.
WEIGHT_LIMIT = 6.0


class Runs(NamedTuple):
    """Runs of a node's listed pairs. A step reads `PER_RUN` pairs from each."""

    node: Any
    start: Any
    size: Any


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Network:
    """The pytree form of a graph. Make one with `prepare`.

    Edges and unknown pairs are listed, from both ends. All other pairs are non-edges.
    """

    present: Any  # (nodes,) 0 for padding
    side: Any  # (nodes,) a pair counts only if its nodes' sides differ
    degree: Any  # (nodes,) the number of listed pairs
    lasting: Any  # (nodes,) the part of the error from sampling its listed pairs that is noise
    node: Any  # (listed,) the first node of each listed pair
    partner: Any  # (listed,) the second
    states: Any  # (listed,) the states that the data allow; None if all are undirected edges
    log_weights: Any  # (listed, directions) standardised, NaN without an arc; None if unweighted
    attributes: Any  # (nodes, scores), or None
    runs: Runs
    lottery: Lottery
    n_present: Any  # this and the next two leave out the padding
    n_runs: Any
    n_listed: Any
    n_edges: Any  # linked pairs, whatever their direction
    density: Any
    share: Any  # (nodes,) a non-edge weighs the `pair_share` of its two nodes
    n_partners: int = field(metadata={"static": True})
    directed: bool = field(metadata={"static": True})
    in_pieces: bool = field(metadata={"static": True})  # whether a large sum may be a loop

    @property
    def n_nodes(self) -> Any:
        """`n_present`, to compute with."""
        return self.n_present.astype(np.float32)

    @property
    def mean_degree(self) -> Any:
        """The listed pairs of an average node."""
        return self.n_listed.astype(np.float32) / self.n_nodes


def prepare(graph: Any, config: Config = Config(), *, pad: bool = False) -> Network:  # noqa: B008
    """Lay a graph out for `log_likelihood`, `init` and `step`.

    With `pad`, sizes are rounded up so that similar graphs share compiled code. The added nodes
    come last and take part in nothing.
    """
    graph = as_graph(graph)
    n, tied = graph.n_nodes, config.output == "tied"
    size = round_up if pad else int
    listed, states, log_weights = _list_pairs(graph, tied)
    degree = np.diff(listed.indptr)
    n_linked = listed.nnz if states is None else np.count_nonzero(states & ABSENT == 0)
    side = np.arange(n) if graph.second_mode is None else graph.second_mode.astype(int)
    density = max(n_linked, 1) / max(n * n - np.square(np.bincount(side)).sum(), 1)

    n_partners = min(config.partners or _choose_partners(size(n), listed.nnz / n), size(n))
    # With room for every node, each is drawn exactly once, padding and all.
    tickets, share = np.ones((1, size(n)), int), non_edge_shares(graph, config)
    if n_partners < size(n):
        tickets = count_tickets(degree, share)

    def by_node(values: np.ndarray, dtype: type) -> np.ndarray:
        return _padded(values.astype(dtype), size(n))

    def by_pair(values: np.ndarray | None, least: int = LEAST_PAIRS) -> np.ndarray | None:
        if values is None:
            return None
        return _padded(values, size(max(len(values), least if pad else 1)))

    # Sampling edges adds noise that only an adaptive mass absorbs, and saves little on few edges.
    exact = not config.adaptive or n_partners == size(n) or listed.nnz <= FEW_PAIRS
    run_counts = -(-degree // PER_RUN) if exact else _count_runs(degree, n_partners)
    runs, stride = _cut_into_runs(listed.indptr, run_counts), degree / PER_RUN / run_counts.clip(1)
    return Network(
        present=by_node(np.ones(n), np.float32),
        side=by_node(side, np.int32),
        degree=by_node(degree, np.float32),
        lasting=by_node(stride.clip(1) ** -ROTATION_POWER, np.float32),
        node=by_pair(np.repeat(np.arange(n, dtype=np.int32), degree)),
        # Every step reads across this list, which is quicker the shorter it is.
        partner=by_pair(listed.indices.astype(np.uint16 if size(n) <= 2**16 else np.int32)),
        states=by_pair(states),
        log_weights=by_pair(log_weights),
        attributes=graph.attributes and by_node(graph.attributes.scores, np.float32),
        runs=Runs(*(by_pair(part.astype(np.int32), LEAST_RUNS) for part in runs)),
        lottery=fill_lottery(tickets, n, size(n), np.arange(tickets.shape[1])),
        n_present=np.int32(n),
        n_runs=np.int32(len(runs.node)),
        n_listed=np.int32(listed.nnz),
        n_edges=np.float32(max(n_linked / 2, 1)),
        density=np.float32(density),
        share=_padded(share.astype(np.float32), size(n), 1),
        n_partners=n_partners,
        directed=graph.directed and tied,
        in_pieces=tied and jax.default_backend() == "cpu",
    )


def weight_scale(graph: Graph) -> tuple[float, float] | None:
    """The mean and standard deviation of the log weights; None if the weights are all alike."""
    if not graph.weighted or not graph.n_edges:
        return None
    logs = np.log(graph.adjacency.data, dtype=float)
    return (logs.mean(), logs.std()) if logs.std() > 1e-6 else None


def standard_weights(graph: Graph) -> np.ndarray | None:
    """Each stored entry's log weight, free of the weights' unit."""
    scale = weight_scale(graph)
    if scale is None:
        return None
    logs = np.log(graph.adjacency.data, dtype=float)
    return np.clip((logs - scale[0]) / scale[1], -WEIGHT_LIMIT, WEIGHT_LIMIT).astype(np.float32)


def round_up(size: int) -> int:
    """The next of a few standard sizes, spaced more finely where padding costs more."""
    per_doubling = 2 if size < 2**13 else 4 if size < 2**16 else 16
    unit = max(2 ** math.floor(math.log2(max(size, 1))) // per_doubling, GROUP)
    return max(math.ceil(size / unit), 1) * unit


def _padded(values: np.ndarray, size: int, fill: int = 0) -> np.ndarray:
    widths = [(0, size - len(values))] + [(0, 0)] * (values.ndim - 1)
    return np.pad(values, widths, constant_values=fill)


def _choose_partners(n: int, mean_degree: float) -> int:
    if n <= FEW_NODES:
        return n
    # The noise of few partners can pass for a dimension, more readily in a small graph.
    dense, denser = (30, 100) if n < MANY_NODES else (100, 300)
    return 128 if mean_degree > denser else 64 if n <= 512 or mean_degree > dense else 32


def _count_runs(degree: np.ndarray, n_partners: int) -> np.ndarray:
    whole, wanted = degree / PER_RUN, np.sqrt(degree * (n_partners / SHAKE))
    return np.ceil(np.clip(wanted, whole / LONGEST_STRIDE, whole)).astype(int)


def _cut_into_runs(row_starts: np.ndarray, runs: np.ndarray) -> Runs:
    degree = np.diff(row_starts).astype(np.int64)
    node = np.repeat(np.arange(len(degree)), runs)
    rank = np.arange(len(node)) - (np.cumsum(runs) - runs)[node]
    start = row_starts[node] + rank * degree[node] // runs[node]
    return Runs(node, start, np.diff(start, append=row_starts[-1]))


def _list_pairs(graph: Graph, tied: bool) -> tuple[sp.csr_array, Any, Any]:
    """The pattern of the listed pairs, with their allowed states and their log weights."""
    links, both_ways = graph.adjacency, graph.directed and tied
    weights = standard_weights(graph) if tied else None
    if not both_ways and graph.unknown is None:
        return links, None, None if weights is None else weights[:, None]

    unknown = sp.csr_array(links.shape) if graph.unknown is None else graph.unknown
    listed = links.astype(bool) + unknown.astype(bool)
    listed = (listed + listed.T if both_ways else listed).tocsr().sorted_indices()
    row, column = listed.nonzero()
    # The place of each listed arc among the graph's entries, counted from 1.
    places = sp.csr_array((np.arange(links.nnz) + 1, links.indices, links.indptr), links.shape)
    arcs = [(row, column), (column, row)] if both_ways else [(row, column)]
    place = np.stack([places[arc] for arc in arcs], axis=1)
    hidden = np.stack([unknown[arc] != 0 for arc in arcs], axis=1)
    can_be, can_lack = (place > 0) | hidden, place == 0
    states = ABSENT * can_lack.all(axis=1) + MUTUAL * can_be.all(axis=1)
    if both_ways:
        states += (can_be & can_lack[:, ::-1]) @ [FORWARD, BACKWARD]
    log_weights = None if weights is None else np.append(np.float32("nan"), weights)[place]
    return listed, states.astype(np.uint8), log_weights
