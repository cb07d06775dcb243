"""What each draw of a fit says about pairs of nodes."""

from collections.abc import Callable, Iterator
from typing import Any

import jax
import numpy as np

from netembed.graph.core import Graph
from netembed.model.arrays import sigmoid
from netembed.model.decoder import Latent, Params
from netembed.model.network import weight_scale
from netembed.model.outputs import Features, Scores, features, partner_features, probability, score
from netembed.toolbox.parallel import in_parallel

from .result import Result

# Pairs are scored this many at a time, and on as many draws at once as stay in the cache.
BATCH, CELLS = 2048, 2**14


def can_link(graph: Graph, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """False for a node with itself and for two nodes of one mode. The rows broadcast."""
    if graph.second_mode is None:
        return first != second
    return graph.second_mode[first] != graph.second_mode[second]


def score_draws(
    result: Result, first: np.ndarray, second: np.ndarray, cells: int = CELLS
) -> Iterator[Scores]:
    """The (draw, ...) scores of rows that broadcast, for one run of draws after another."""
    chains, length = result.draws.shape[:2]
    step = max(cells // max(np.broadcast(first, second).size, 1), 1)
    (own_nodes, own_rows), (other_nodes, other_rows) = map(_distinct, (first, second))
    for chain in range(chains):
        for start in range(0, length, step):
            run = chain, slice(start, start + step)
            theta = theta_of_draws(result, run, first.ndim)
            own = features(theta, latent_of_draws(result, run, own_nodes), result.config)
            other = _partners(result, run, theta, other_nodes)
            yield score(theta, _repeated(own, own_rows), _repeated(other, other_rows))


def _distinct(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """The nodes to decode, and each row's place among them if many rows repeat."""
    if rows.ndim != 1:
        return rows, None
    nodes, places = np.unique(rows, return_inverse=True)
    return (nodes, places) if 2 * len(nodes) < len(rows) else (rows, None)


def _repeated(decoded: Features, places: np.ndarray | None) -> Features:
    return decoded if places is None else jax.tree.map(lambda leaf: leaf.take(places, 1), decoded)


def theta_of_draws(result: Result, run: Any, axes: int = 1) -> Params:
    """θ at the indexed draws, shaped to broadcast against (draw, ...) nodes with so many axes."""

    def spread(leaf: np.ndarray) -> np.ndarray:
        # A matrix product takes up the last axis of the nodes.
        return np.expand_dims(leaf[run], tuple(range(1, 1 + axes - (leaf.ndim > 3))))

    return jax.tree.map(spread, result.params)


def latent_of_draws(result: Result, run: Any, rows: np.ndarray) -> Latent:
    return Latent._make(part[run].take(rows, 1) for part in (result.draws, result.offsets))


def _partners(result: Result, run: Any, theta: Params, rows: np.ndarray) -> Features:
    if "units" in theta:
        theta = {
            "units": {k: leaf[run].take(rows, 1) for k, leaf in result.params["units"].items()}
        }
    return partner_features(theta, latent_of_draws(result, run, rows), result.config, None)


def probability_draws(result: Result, rows: np.ndarray) -> np.ndarray:
    """(chain, draw, m) edge probabilities for (m, 2) row numbers."""
    values = summarise_pairs(lambda chances, _: chances, result, rows)
    return values.reshape(*result.draws.shape[:2], len(rows))


def summarise_pairs(
    summary: Callable[[np.ndarray, np.ndarray], Any], result: Result, rows: np.ndarray
) -> np.ndarray:
    """(..., m) summaries, each batch's from its (draw, m) probabilities and (m, 2) row numbers."""

    def of_batch(batch: np.ndarray) -> np.ndarray:
        values = _evaluate(probability, result, batch)
        if result.config.output == "free" and not result.graph.directed:
            values = (values + _evaluate(probability, result, batch[:, ::-1])) / 2
        return summary(values * can_link(result.graph, *batch.T), batch)

    return _by_batch(of_batch, rows)


def one_way_share(result: Result, rows: np.ndarray) -> np.ndarray:
    """The probability that the arc at (m, 2) row numbers has no reverse, if it exists."""
    if "twist" not in result.params:
        raise ValueError("one_way=True needs a directed graph, fitted with the default Config.")

    def share(batch: np.ndarray) -> np.ndarray:
        alone, arc = (_evaluate(read, result, batch).sum(0) for read in (_one_way, probability))
        return np.minimum(alone / np.maximum(arc, np.finfo(float).tiny), 1)

    return _by_batch(share, rows)


def weight_given_edge(result: Result, rows: np.ndarray) -> np.ndarray:
    """The weight to expect of an edge at (m, 2) row numbers, in the graph's unit."""
    graph = result.graph
    scale = weight_scale(graph)
    if scale is not None and result.config.output == "free":
        raise ValueError("Free output units do not model weights: fit with the default Config.")

    def typical(batch: np.ndarray) -> np.ndarray:
        if scale is None:
            return np.ones(len(batch))
        return np.exp(scale[1] * _evaluate(_log_weight, result, batch)).mean(axis=0)

    # Real weights are not quite log-normal, so the edges themselves set the factor to the mean.
    edges = graph.adjacency.tocoo()
    sample = np.random.default_rng(0).permutation(edges.nnz)[: 10 * BATCH]
    observed = np.column_stack(edges.coords)[sample]
    factor = edges.data[sample].sum(dtype=float) / _by_batch(typical, observed).sum()
    return factor * _by_batch(typical, rows)


def _by_batch(function: Callable[[np.ndarray], np.ndarray], rows: np.ndarray) -> np.ndarray:
    batches = np.split(rows, range(BATCH, len(rows), BATCH))
    return np.concatenate(in_parallel(function, batches), axis=-1)


def _one_way(scores: Scores) -> Any:
    return sigmoid(scores.logit) * np.exp(scores.orientation[0])


def _log_weight(scores: Scores) -> Any:
    return scores.log_weights[0]


def _evaluate(read: Callable[[Scores], Any], result: Result, rows: np.ndarray) -> np.ndarray:
    return np.concatenate([read(scores) for scores in score_draws(result, *rows.T)], dtype=float)
