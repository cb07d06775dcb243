"""Graphs drawn from a fit, and whether they look like the one that was observed."""

from collections.abc import Hashable, Iterable
from itertools import combinations_with_replacement, product
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.special import expit, logit

from netembed.fitting.predict import can_link, score_draws
from netembed.fitting.result import Result
from netembed.graph.core import Graph
from netembed.graph.ids import distinct_ids, id_array
from netembed.graph.merging import pattern
from netembed.model.network import weight_scale
from netembed.toolbox.checks import check_counts, check_seed
from netembed.toolbox.graph_matrices import either_way
from netembed.toolbox.parallel import in_parallel

from .draws import check_level, check_result, count_draws, interval, select_draws, spaced
from .links import edge_rows, expected_weight
from .tiles import SIDE, blocks, probability_tile

MAX_NODES = 40_000
# Beyond this size a check follows a sample of the nodes, and a few neighbours of each.
WHOLE_NODES, LEAST_FOLLOWED, NEIGHBOURS = 8 * SIDE, 256, 4
# Pairs less likely than this are thinned to this share before each gets a draw of its own.
RARE = 0.005


def simulate(result: Result, seed: int = 0, *, nodes: Iterable[Hashable] | None = None) -> Graph:
    """Draw a graph from the posterior predictive distribution, on all nodes or the given ones.

    It has direction, two sets and weights if the fit models them. Every pair takes a draw, so time
    is quadratic, and the limit is 40,000 nodes.
    """
    check_result(result, "simulate")
    check_seed(seed)
    graph, rng = result.graph, np.random.default_rng(seed)
    ids = graph.nodes if nodes is None else distinct_ids(nodes, "nodes")
    if not 0 < len(ids) <= MAX_NODES:
        raise ValueError(
            f"Cannot draw every pair of {len(ids):,} nodes: choose from 1 to {MAX_NODES:,} of them "
            "with nodes=, or use check_fit, which takes any size."
        )
    rows, one = graph.rows(ids), select_draws(result, [rng.integers(count_draws(result))])
    arcs = _draw_arcs(one, rows, rows[:0], rng)
    weights, scale = np.ones(len(arcs)), weight_scale(graph)
    weighted = scale is not None and "log_weight_noise" in one.params
    if scale is not None and weighted:
        noise = scale[1] * np.exp(one.params["log_weight_noise"].item())
        weights = expected_weight(one, id_array(graph.nodes)[arcs], given_edge=True)
        weights *= rng.lognormal(-(noise**2) / 2, noise, len(arcs))
    links = sp.csr_array((weights, tuple(arcs.T)), graph.adjacency.shape)[rows][:, rows]
    links = sp.csr_array(links if graph.directed else links + links.T).sorted_indices()
    modes = None if graph.second_mode is None else graph.second_mode[rows]
    return Graph(list(ids), links, graph.directed, weighted, modes)


def check_fit(
    result: Result, simulations: int = 20, *, level: float = 0.9, seed: int = 0
) -> pd.DataFrame:
    """Set the observed graph's degrees and clustering beside those of simulated graphs.

    The table has a row for each statistic, and the columns observed, simulated (the mean), low and
    high. Unknown pairs are left out of both. Beyond 4,096 nodes, both are measured on one random
    sample of the nodes.
    """
    check_result(result, "check_fit")
    check_counts(simulations=simulations)
    check_level(level)
    check_seed(seed)
    graph, rng = result.graph, np.random.default_rng(seed)
    n = graph.n_nodes
    size = n if n <= WHOLE_NODES else max(WHOLE_NODES**2 // (2 * n), LEAST_FOLLOWED)
    focus, rest = map(np.sort, np.split(rng.permutation(n), [size]))

    def known(arcs: np.ndarray) -> sp.csr_array:
        links = pattern(arcs[:, 0], arcs[:, 1], n, graph.directed)
        return links if graph.unknown is None else links - links.multiply(graph.unknown != 0)

    def followed(links: sp.csr_array) -> sp.csr_array:
        neighbours = either_way(links)[focus]
        return _a_few_in_each_row(neighbours, rng) if len(rest) else neighbours

    def simulated(draw: int) -> dict[str, float]:
        one = select_draws(result, [draw])
        arcs = _draw_arcs(one, focus, rest, rng)
        neighbours = followed(known(arcs))
        beyond = np.setdiff1d(neighbours.indices, focus)
        arcs = np.r_[arcs, _draw_arcs(one, beyond, beyond[:0], rng)]
        return _statistics(graph, known(arcs), focus, neighbours)

    links = known(edge_rows(graph))
    observed = _statistics(graph, links, focus, followed(links))
    draws = np.resize(spaced(simulations, count_draws(result)), simulations)
    values = pd.DataFrame(map(simulated, draws))
    low, high = interval(values.to_numpy(), level)
    table = {"observed": observed, "simulated": values.mean(), "low": low, "high": high}
    return pd.DataFrame(table, values.columns).rename_axis("statistic")


def _statistics(
    graph: Graph, links: sp.csr_array, focus: np.ndarray, neighbours: sp.csr_array
) -> dict[str, float]:
    skeleton = either_way(links)
    degree = np.diff(skeleton.indptr)[focus]
    values = {
        "mean degree": degree.mean(),
        "sd of degree": degree.std(),
        "largest degree": degree.max(),
        "share isolated": np.mean(degree == 0),
    }
    if graph.second_mode is None:
        closed, seen = (neighbours @ skeleton).multiply(neighbours).sum(1), neighbours.sum(1)
        values["clustering"] = np.mean(closed / np.maximum(seen * (seen - 1), 1))
    if graph.directed:
        sent = links[focus]
        values["reciprocity"] = sent.multiply(links.T.tocsr()[focus]).sum() / max(sent.sum(), 1)
    return values


def _a_few_in_each_row(matrix: sp.csr_array, rng: np.random.Generator) -> sp.csr_array:
    row, column = matrix.nonzero()
    column = column[np.lexsort((rng.random(len(row)), row))]
    kept = np.arange(len(row)) - matrix.indptr[row] < NEIGHBOURS
    return sp.csr_array((np.ones(kept.sum()), (row[kept], column[kept])), matrix.shape)


def _draw_arcs(
    one: Result, rows: np.ndarray, others: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """(m, 2) links among `rows`, and between them and `others`, given a fit with one draw."""
    within = combinations_with_replacement(blocks(rows), 2)
    sides = [*within, *product(blocks(rows), blocks(others))]
    jobs = [(*ends, child) for ends, child in zip(sides, rng.spawn(len(sides)), strict=True)]
    found = in_parallel(lambda job: _draw_tile(one, *job), jobs)
    return np.concatenate([np.empty((0, 2), int), *found])


def _draw_tile(
    one: Result, rows: np.ndarray, columns: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """(m, 2) links between two blocks of nodes, or within one if they are the same."""

    def pairs(log_odds: Any) -> np.ndarray:
        i, j = np.divmod(_successes(log_odds.ravel(), rng), len(columns))
        used = can_link(one.graph, rows[i], columns[j]) & ((i < j) | (rows[0] != columns[0]))
        return np.column_stack([rows[i], columns[j]])[used]

    if one.config.output == "free":
        out, *back = map(pairs, logit(probability_tile(one, rows, columns)))
        return np.concatenate([out, *(arcs[:, ::-1] for arcs in back)])
    found = pairs(next(score_draws(one, rows[:, None], columns[None])).logit)
    return _oriented(one, found, rng) if one.graph.directed else found


def _successes(log_odds: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The places of the trials that succeed. Of the rare ones, only a random few are looked at."""
    size, cut = len(log_odds), float(logit(RARE))
    likely = np.flatnonzero(log_odds > cut)
    rare = rng.choice(size, rng.binomial(size, RARE), replace=False, shuffle=False)
    rare = rare[log_odds[rare] <= cut]
    places = np.r_[likely, rare]
    chance = np.r_[rng.random(len(likely)), RARE * rng.random(len(rare))]
    return places[chance < expit(log_odds[places])]


def _oriented(one: Result, pairs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The arcs of (m, 2) linked pairs: forward, backward or both."""
    forward, _, mutual = np.exp(next(score_draws(one, *pairs.T)).orientation)[:, 0]
    chance = rng.random(len(pairs))
    return np.r_[pairs[chance < forward + mutual], pairs[chance >= forward, ::-1]]
