"""Scoring every pair between two sets of nodes, one small tile at a time."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from netembed.fitting.result import Result
from netembed.graph.core import Graph
from netembed.model.config import Config
from netembed.model.decoder import Latent, Params
from netembed.model.network import round_up
from netembed.model.outputs import Scores, features, partner_features, score

from .draws import pooled

SIDE = 512


class Tile(NamedTuple):
    rows: np.ndarray
    columns: np.ndarray
    values: Any  # (rows, columns) arrays


def count_ordered_pairs(graph: Graph) -> int:
    """The number of ordered pairs that could be linked."""
    n = graph.n_nodes
    second = None if graph.second_mode is None else int(graph.second_mode.sum())
    return n * (n - 1) if second is None else 2 * second * (n - second)


def blocks(rows: np.ndarray) -> list[np.ndarray]:
    return [rows[start : start + SIDE] for start in range(0, len(rows), SIDE)]


def mean_tile(
    read: Callable[[Scores], Any], result: Result, rows: np.ndarray, columns: np.ndarray
) -> Any:
    """The mean over the draws of the arrays that `read` takes from the pairs' scores."""
    side = min(round_up(result.graph.n_nodes), SIDE)
    first, second = (np.resize(end, side) for end in (rows, columns))
    ends = [
        Latent._make(pooled(part.take(end, 2)) for part in (result.draws, result.offsets))
        for end in (first, second)
    ]
    params = jax.tree.map(pooled, result.params)
    values = _mean_over_draws(read, result.config, params, *ends, second)
    return jax.tree.map(lambda leaf: np.asarray(leaf)[: len(rows), : len(columns)], values)


@partial(jax.jit, static_argnums=(0, 1))
def _mean_over_draws(
    read: Callable[[Scores], Any],
    config: Config,
    params: Params,
    first: Latent,
    second: Latent,
    second_rows: Array,
) -> Any:
    def one_draw(index: Any) -> Any:
        theta, a, b = jax.tree.map(lambda leaf: leaf[index], (params, first, second))
        own = jax.tree.map(lambda leaf: leaf[:, None], features(theta, a, config))
        other = partner_features(theta, b, config, second_rows if "units" in theta else None)
        return read(score(theta, own, jax.tree.map(lambda leaf: leaf[None], other)))

    def add(index: Array, total: Any) -> Any:
        return jax.tree.map(jnp.add, total, one_draw(index))

    count = len(first.z)
    zeros = jax.tree.map(jnp.zeros_like, jax.eval_shape(one_draw, 0))
    return jax.tree.map(lambda total: total / count, jax.lax.fori_loop(0, count, add, zeros))
