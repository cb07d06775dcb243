"""LINE: skip-gram on the edges themselves."""

import jax.numpy as jnp
import numpy as np
from jax.tree_util import Partial
from jaxtyping import Array

from netembed.baselines import skipgram
from netembed.graph.core import Graph
from netembed.graph.options import check_choice
from netembed.toolbox.checks import check_counts, check_positive, check_undirected
from netembed.toolbox.embedding import Embedding
from netembed.toolbox.points import unit_rows

_ARCS = 32  # in one example; they share its noise nodes
_SAMPLES_PER_NODE = 1500
_INERTIA = 1e-4  # next to none, so that nodes with few edges are trained as fully as hubs


def line(
    graph: Graph,
    dim: int,
    seed: int,
    *,
    order: int | str = 2,
    negatives: int = 5,
    samples: int | None = None,
    learning_rate: float = 0.025,
) -> Embedding:
    """Tell edges, drawn by weight, from noise drawn by degree^0.75.

    Order 1 makes linked nodes alike, and order 2 nodes with the same neighbours. "both" gives
    half the columns to each, in rows of unit length. Only order 2 can use direction.
    """
    check_choice("order", order, (1, 2, "both"))
    samples = _SAMPLES_PER_NODE * max(graph.n_nodes, 64) if samples is None else samples
    check_counts(negatives=negatives, samples=samples)
    check_positive(learning_rate=learning_rate)
    if order != 2:
        check_undirected(graph, "LINE's first order")
    if order == "both" and dim == 1:
        raise ValueError("order='both' needs a column for each order: use dim=2 or more.")

    n, rng, arcs = graph.n_nodes, np.random.default_rng(seed), graph.adjacency.tocoo()
    draw_arcs = skipgram.weighted_draws(arcs.data, rng)
    draw_noise = skipgram.weighted_draws((arcs.sum(axis=0) + arcs.sum(axis=1)) ** 0.75, rng)

    def examples(numbers: np.ndarray) -> tuple[np.ndarray, ...]:
        drawn = draw_arcs(len(numbers), _ARCS)
        ends = (end[drawn].astype(np.int32) for end in (arcs.row, arcs.col))
        return *ends, draw_noise(len(numbers), skipgram.SHARED_NOISE)

    def fit(width: int, tied: bool) -> tuple[np.ndarray, np.ndarray]:
        make_block = Partial(_arc_block, 0 if tied else n, negatives)
        count = -(-samples // _ARCS)
        centres, contexts = skipgram.train(
            make_block, examples, count, n, width, learning_rate, _INERTIA, rng
        )
        return centres, centres if tied else contexts

    if order == "both":
        halves = fit(dim // 2, tied=True)[0], fit(dim - dim // 2, tied=False)[0]
        return Embedding(graph.nodes, np.hstack([unit_rows(half) for half in halves]))
    centres, contexts = fit(dim, tied=order == 1)
    return Embedding(graph.nodes, centres, context=contexts)


def _arc_block(
    offset: int, negatives: int, sources: Array, targets: Array, noise: Array
) -> skipgram.Block:
    pairs = jnp.eye(len(sources), dtype=jnp.float32)
    return skipgram.negative_sampling_block(
        sources, offset + targets, pairs, offset + noise, negatives
    )
