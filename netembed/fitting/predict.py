"""What each draw of a fit says about pairs of nodes."""

from collections.abc import Callable, Iterator
from functools import partial

import jax
import numpy as np
from jaxtyping import Array

from netembed.graph.core import Graph
from netembed.model.config import Config
from netembed.model.decoder import Latent, Params
from netembed.model.network import weight_scale
from netembed.model.outputs import Scores, features, partner_features, probability, score

from .result import Result

# Pairs are scored in batches of one of these sizes, so that few shapes are compiled.
BATCHES = (64, 2048)


def can_link(graph: Graph, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """False for a node with itself and for two nodes of one mode. The rows broadcast."""
    if graph.second_mode is None:
        return first != second
    return graph.second_mode[first] != graph.second_mode[second]


def probability_draws(result: Result, rows: np.ndarray) -> np.ndarray:
    """(chain, draw, m) edge probabilities for (m, 2) row numbers."""
    empty = np.empty((*result.draws.shape[:2], 0))
    return np.concatenate([empty, *probability_batches(result, rows)], axis=-1)


def probability_batches(result: Result, rows: np.ndarray) -> Iterator[np.ndarray]:
    """`probability_draws` for consecutive runs of the pairs, to bound the memory."""
    graph = result.graph
    for batch in _batches(rows):
        values = _evaluate(probability, result, batch)
        if result.config.output == "free" and not graph.directed:
            values = (values + _evaluate(probability, result, batch[:, ::-1])) / 2
        yield values * can_link(graph, *batch.T)


def one_way_probability(result: Result, rows: np.ndarray) -> np.ndarray:
    """The mean probability of the arc at (m, 2) row numbers without its reverse."""
    if "twist" not in result.params:
        raise ValueError("one_way=True needs a directed graph, fitted with the default Config.")
    means = (_evaluate(_one_way, result, batch).mean(axis=(0, 1)) for batch in _batches(rows))
    return np.concatenate([np.empty(0), *means]) * can_link(result.graph, *rows.T)


def weight_given_edge(result: Result, rows: np.ndarray) -> np.ndarray:
    """The weight to expect of an edge at (m, 2) row numbers, in the graph's unit."""
    graph = result.graph
    scale = weight_scale(graph)
    if scale is not None and result.config.output == "free":
        raise ValueError("Free output units do not model weights: fit with the default Config.")

    def typical(rows: np.ndarray) -> np.ndarray:
        if scale is None:
            return np.ones(len(rows))
        logs = (scale[1] * _evaluate(_log_weight, result, batch) for batch in _batches(rows))
        return np.concatenate([np.empty(0), *(np.exp(batch).mean(axis=(0, 1)) for batch in logs)])

    # Real weights are not quite log-normal, so the edges themselves set the factor to the mean.
    edges = graph.adjacency.tocoo()
    sample = np.random.default_rng(0).permutation(edges.nnz)[: 10 * BATCHES[-1]]
    observed = np.column_stack(edges.coords)[sample]
    return typical(rows) * (edges.data[sample].sum(dtype=float) / typical(observed).sum())


def _batches(rows: np.ndarray) -> Iterator[np.ndarray]:
    return (rows[start : start + BATCHES[-1]] for start in range(0, len(rows), BATCHES[-1]))


def _one_way(scores: Scores) -> Array:
    return jax.nn.sigmoid(scores.logit) * jax.numpy.exp(scores.orientation[0])


def _log_weight(scores: Scores) -> Array:
    return scores.log_weights[0]


def _evaluate(read: Callable[[Scores], Array], result: Result, rows: np.ndarray) -> np.ndarray:
    size = next(size for size in BATCHES if size >= len(rows))
    first, second = np.pad(rows, ((0, size - len(rows)), (0, 0))).T
    ends = [
        Latent(result.draws.take(end, 2), result.offsets.take(end, 2)) for end in (first, second)
    ]
    values = _score_draws(read, result.config, result.params, *ends, second)
    return np.asarray(values, float)[..., : len(rows)]


@partial(jax.jit, static_argnums=(0, 1))
def _score_draws(
    read: Callable[[Scores], Array],
    config: Config,
    params: Params,
    first: Latent,
    second: Latent,
    second_rows: Array,
) -> Array:
    def one_draw(draw: tuple[Params, Latent, Latent]) -> Array:
        params, first, second = draw
        # Tied outputs read the second nodes' draws, which are gathered already.
        other = partner_features(params, second, config, second_rows if "units" in params else None)
        return read(score(params, features(params, first, config), other))

    return jax.lax.map(partial(jax.lax.map, one_draw), (params, first, second))
