"""Intervals for pairs, and the links that a fit finds missing or surprising."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from netembed.fitting.predict import can_link, one_way_share, summarise_pairs, weight_given_edge
from netembed.fitting.result import Result
from netembed.graph.core import Graph
from netembed.graph.ids import id_array
from netembed.toolbox.checks import check_counts

from .draws import check_level, check_result, interval, thinned
from .estimate import SMALLEST, Estimator, estimator, mean_probability
from .pair_sample import is_linked
from .tiles import SIDE, Tile, tiles_of

# A search first ranks its pairs on a few draws: as many as make this many scores in all.
TILE_SCORES, LISTED_SCORES, MIN_DRAWS = 100_000_000, 5_000_000, 8
# It then scores this many pairs on all the draws: a multiple of those wanted, and some more.
SHORTLIST_FACTOR, SHORTLIST_EXTRA = 4, 2000
# The most nodes among which every pair is tried, unless many links are wanted.
POOL = 8 * SIDE
# Of more other nodes than this many pools, one draw picks those that are worth a closer look.
POOLS_SWEPT = 6


def edge_probability(
    result: Result, pairs: Any, *, one_way: bool = False, shared_neighbours: bool = True
) -> np.ndarray:
    """The probability of an edge for each pair of ids, as an (m,) array.

    In a directed graph it is that of the arc from the pair's first node to its second; with
    `one_way`, of that arc without its reverse. A node with itself, and two nodes of one mode,
    get 0.

    It is the posterior mean, corrected for the pair's shared neighbours in a graph that has more
    triangles than its positions explain. `shared_neighbours=False` leaves that out.
    """
    check_result(result, "edge_probability")
    rows = result.graph.pair_rows(pairs)
    unreturned = one_way_share(result, rows) if one_way else 1
    return unreturned * mean_probability(result, rows, shared_neighbours)


def expected_weight(result: Result, pairs: Any, *, given_edge: bool = False) -> np.ndarray:
    """Each pair's expected weight, in the graph's unit, counting no edge as 0.

    With `given_edge`, it is the weight to expect if the edge exists.
    """
    check_result(result, "expected_weight")
    rows = result.graph.pair_rows(pairs)
    weights = weight_given_edge(result, rows)
    return weights if given_edge else weights * mean_probability(result, rows)


def edge_interval(
    result: Result, pairs: Any, level: float = 0.9, *, shared_neighbours: bool = True
) -> tuple[np.ndarray, np.ndarray]:
    """The central credible interval of each pair's edge probability, as two (m,) arrays.

    With m draws in all, no interval can cover more than (m - 1) / (m + 1). For
    `shared_neighbours`, see `edge_probability`.
    """
    check_result(result, "edge_interval")
    check_level(level)
    rows = result.graph.pair_rows(pairs)
    estimate = estimator(result) if shared_neighbours else Estimator()
    _, low, high = _summaries(result, estimate, rows, level)
    return low, high


def missing_links(
    result: Result, node: Hashable = None, *, top: int = 10, level: float = 0.9
) -> pd.DataFrame:
    """The likeliest pairs that are not edges, of one node or of the whole graph.

    The table has the columns source, target, probability, low and high. Unknown pairs are
    candidates too, and in a directed graph so are the arcs both from and to `node`.

    In a graph of over 4,096 nodes, the search of the whole graph tries all pairs among the nodes
    with the likeliest existing links, and then the best of those with every other node.
    """
    _check(result, "missing_links", top, level)
    if node is None:
        return _table(result, _search(result, _shortlist_size(top)), top, level, likeliest=True)
    graph = result.graph
    rows = np.column_stack(np.broadcast_arrays(graph.rows([node]), np.arange(graph.n_nodes)))
    rows = np.concatenate([rows, rows[:, ::-1]]) if graph.directed else rows
    rows = rows[can_link(graph, *rows.T) & ~is_linked(graph, rows)]
    return _table(result, rows, top, level, likeliest=True)


def surprising_links(
    result: Result, node: Hashable = None, *, top: int = 10, level: float = 0.9
) -> pd.DataFrame:
    """The least likely edges, of one node or of the whole graph, in `missing_links`'s columns."""
    _check(result, "surprising_links", top, level)
    graph, rows = result.graph, edge_rows(result.graph)
    if node is not None:
        (row,) = graph.rows([node])
        rows = rows[(rows == row).any(axis=1)]
        if not graph.directed:
            rows = np.where(rows[:, :1] == row, rows, rows[:, ::-1])
    return _table(result, rows, top, level, likeliest=False)


def edge_rows(graph: Graph, pattern: Any = None) -> np.ndarray:
    """(m, 2) rows of each edge or arc, once; or likewise of the pairs in a sparse `pattern`."""
    rows = np.column_stack((graph.adjacency if pattern is None else pattern).nonzero())
    return rows if graph.directed else rows[rows[:, 0] < rows[:, 1]]


def _check(result: Result, name: str, top: int, level: float) -> None:
    check_result(result, name)
    check_counts(top=top)
    check_level(level)


def _shortlist_size(top: int) -> int:
    return SHORTLIST_FACTOR * top + SHORTLIST_EXTRA


def _screen(result: Result, n_pairs: int, scores: int) -> Result:
    return thinned(result, max(scores // max(n_pairs, 1), MIN_DRAWS))


def _typical(result: Result, estimate: Estimator, rows: np.ndarray) -> np.ndarray:
    """Each pair's geometric mean probability, which few draws settle better than the plain one."""

    def typical(chances: np.ndarray, batch: np.ndarray) -> np.ndarray:
        return estimate.closed(np.exp(np.log(chances + SMALLEST).mean(axis=0)), batch)

    return summarise_pairs(typical, result, rows)


def _summaries(result: Result, estimate: Estimator, rows: np.ndarray, level: float) -> np.ndarray:
    """(3, m): each pair's mean probability and the ends of its interval."""

    def summary(chances: np.ndarray, batch: np.ndarray) -> np.ndarray:
        values = np.stack([estimate.from_draws(chances), *interval(chances, level)])
        return estimate.closed(values, batch)

    return summarise_pairs(summary, result, rows)


def _table(
    result: Result, rows: np.ndarray, top: int, level: float, *, likeliest: bool
) -> pd.DataFrame:
    sign, estimate = -1 if likeliest else 1, estimator(result)
    if len(rows) > _shortlist_size(top):
        rough = _typical(_screen(result, len(rows), LISTED_SCORES), estimate, rows)
        rows = rows[np.argsort(sign * rough, kind="stable")[: _shortlist_size(top)]]
    summaries = _summaries(result, estimate, rows, level)
    best = np.argsort(sign * summaries[0], kind="stable")[:top]
    columns = [*id_array(result.nodes)[rows[best].T], *summaries[:, best]]
    return pd.DataFrame(
        dict(zip(("source", "target", "probability", "low", "high"), columns, strict=True))
    )


def _search(result: Result, count: int) -> np.ndarray:
    """(count, 2) rows of about the likeliest non-edges, in time linear in the graph's size."""
    graph, estimate = result.graph, estimator(result)
    everyone, size = np.arange(graph.n_nodes), max(POOL, count // 2)
    rough = _screen(result, min(size, graph.n_nodes) ** 2, TILE_SCORES)

    def best(fit: Result, count: int, *ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return _best_non_edges(graph, tiles_of(fit, estimate.closed_across, *ends), count)

    if graph.n_nodes <= size:
        return best(rough, count, everyone)[0]

    # A node that lacks a likely link nearly always has others that are as likely.
    edges = edge_rows(graph)
    pool = _best_nodes(graph, edges, _typical(rough, estimate, edges), size)
    rows, values = best(rough, count, pool)
    leaders, rest = _best_nodes(graph, rows, values, SIDE), np.delete(everyone, pool)
    leaders = np.intersect1d(leaders, pool)
    if len(rest) > POOLS_SWEPT * size:
        rest = np.intersect1d(rest, best(thinned(rough, 1), POOLS_SWEPT * size, leaders, rest)[0])
    return np.concatenate([rows, best(rough, count, leaders, rest)[0]])


def _best_nodes(graph: Graph, rows: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """The sorted rows of the nodes whose best pair is best."""
    best = np.zeros(graph.n_nodes)
    np.maximum.at(best, rows.ravel(), values.repeat(2))
    return np.sort(np.argsort(-best, kind="stable")[:count])


def _best_non_edges(
    graph: Graph, tiles: Iterable[Tile], count: int
) -> tuple[np.ndarray, np.ndarray]:
    rows, values, bar = np.empty((0, 2), int), np.empty(0), 0.0
    for tile in tiles:
        i, j = np.divmod(np.flatnonzero(tile.values > bar), len(tile.columns))
        pairs = np.column_stack([tile.rows[i], tile.columns[j]])
        absent = ~is_linked(graph, pairs)
        rows, values = np.r_[rows, pairs[absent]], np.r_[values, tile.values[i, j][absent]]
        if len(values) > count:
            kept = np.argpartition(-values, count)[:count]
            rows, values, bar = rows[kept], values[kept], float(values[kept].min())
    return rows, values
