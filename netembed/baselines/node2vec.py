"""DeepWalk and node2vec: skip-gram on random walks."""

from functools import partial

import jax.numpy as jnp
import numpy as np
from jax.tree_util import Partial
from jaxtyping import Array, Float, Int

from netembed.baselines import skipgram
from netembed.baselines.walks import END, random_walks
from netembed.graph.core import Graph
from netembed.graph.options import check_choice
from netembed.toolbox.checks import MAX_GB, check_counts, check_dense, check_positive
from netembed.toolbox.embedding import Embedding

# A rare node's few updates are noisy, and full-sized AdaGrad steps would fill its row with them.
_INERTIA = 100.0
_HARMLESS_REPEATS = 3


def node2vec(
    graph: Graph,
    dim: int,
    seed: int,
    *,
    p: float = 1.0,
    q: float = 1.0,
    walks: int = 10,
    length: int = 80,
    window: int = 10,
    objective: str = "negative",
    negatives: int = 5,
    epochs: int = 1,
    learning_rate: float = 0.5,
    max_gb: float = MAX_GB,
) -> Embedding:
    """Embed nodes so that they predict those within `window` steps on biased walks.

    `objective` is "negative" (sampling), "hierarchical" (softmax) or "softmax" (exact, dense).
    """
    check_positive(p=p, q=q, learning_rate=learning_rate)
    check_counts(walks=walks, length=length, window=window, negatives=negatives, epochs=epochs)
    check_choice("objective", str(objective), ("negative", "hierarchical", "softmax"))
    if length < 2:
        raise ValueError("A walk of length=1 holds no pair: use a length of 2 or more.")
    if objective == "softmax":
        from netembed.baselines.softmax import SOFTMAX_BYTES, fit_softmax

        check_dense("The exact softmax", graph.n_nodes, SOFTMAX_BYTES, max_gb)
    n, rng = graph.n_nodes, np.random.default_rng(seed)
    senders = np.flatnonzero(np.diff(graph.adjacency.indptr))
    starts = np.concatenate([rng.permutation(senders) for _ in range(walks)])
    corpus = random_walks(graph.adjacency, starts, length, rng, p, q)
    weights = window_weights(length, window)
    if objective == "softmax":
        counts = pair_counts(corpus, weights, n)
        centres, contexts = fit_softmax(counts, dim, seed, epochs, learning_rate / _INERTIA**0.5)
        return Embedding(graph.nodes, centres, context=contexts)

    # A walk that circles among a few nodes gives each of them many steps at once, all against the
    # same noise. It needs shorter steps and more noise nodes.
    crowding = max(1.0, _repeats(corpus[:1000]) / _HARMLESS_REPEATS)
    shared_noise = skipgram.SHARED_NOISE << min(2, round(np.log2(crowding)))
    visits = np.sum([np.bincount(step + 1, minlength=n + 1)[1:] for step in corpus.T], axis=0)
    if objective == "negative":
        make_block = Partial(_noise_block, weights, n, negatives)
        draw_noise = skipgram.weighted_draws(visits**0.75, rng)
    else:
        make_block = Partial(_tree_block, weights, n, np.arange((n - 1).bit_length()))
        # Leaves in order of visits, as in a Huffman tree; the nodes' numbering must not matter.
        leaves = (n + np.argsort(np.lexsort((rng.random(n), -visits)))).astype(np.int32)

    def examples(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        chosen = corpus[numbers % len(corpus)]
        if objective == "negative":
            return chosen, draw_noise(len(chosen), shared_noise)
        return chosen, leaves[chosen]

    centres, contexts = skipgram.train(
        make_block, examples, epochs * len(corpus), n, dim, learning_rate, _INERTIA, rng, crowding
    )
    return Embedding(graph.nodes, centres, context=contexts if objective == "negative" else None)


# The defaults of its authors' command line.
deepwalk = partial(node2vec, length=40, window=5, objective="hierarchical")


def window_weights(length: int, window: int) -> np.ndarray:
    """The weight of each two positions of a walk: how often word2vec's random window spans them."""
    gap = np.abs(np.arange(length)[:, None] - np.arange(length))
    return np.where(gap > 0, np.maximum(window + 1 - gap, 0) / window, 0).astype(np.float32)


def pair_counts(walks: np.ndarray, weights: np.ndarray, n: int) -> np.ndarray:
    """(n, n) total weight with which node j is in the window of node i."""
    counts = np.zeros(n * n, np.float32)
    for gap in np.flatnonzero(weights[0]):
        before, after = walks[:, :-gap].astype(np.int64), walks[:, gap:]
        counts += weights[0, gap] * np.bincount((before * n + after)[after != END], minlength=n * n)
    return counts.reshape(n, n) + counts.reshape(n, n).T


def tree_paths(
    leaves: Int[Array, " leaves"], levels: Int[Array, " depth"]
) -> tuple[Int[Array, "leaves depth"], Int[Array, "leaves depth"]]:
    """The forks above each leaf (0 past the root), and whether its path turns right at them.

    The tree is a binary heap: the root is 1, fork f has children 2f and 2f + 1, and the n leaves
    are n to 2n − 1.
    """
    children = leaves[:, None] >> levels
    return children >> 1, children & 1


def _repeats(walks: np.ndarray) -> float:
    """How often the node at a random position occurs in its walk."""
    keys = (np.arange(len(walks))[:, None] * (int(walks.max()) + 1) + walks)[walks != END]
    times = np.unique(keys, return_counts=True)[1]
    return float(times @ times / len(keys))


def _pair_weights(weights: Float[Array, "length length"], walk: Array) -> Array:
    return weights * (walk != END) * (walk != END)[:, None]


def _noise_block(
    weights: Array, n: int, negatives: int, walk: Array, noise: Array
) -> skipgram.Block:
    pairs = _pair_weights(weights, walk)
    return skipgram.negative_sampling_block(walk, n + walk, pairs, n + noise, negatives)


def _tree_block(
    weights: Array, n: int, levels: Array, walk: Array, leaves: Array
) -> skipgram.Block:
    forks, right = (part.ravel() for part in tree_paths(leaves, levels))
    pairs = jnp.repeat(_pair_weights(weights, walk), len(levels), axis=1) * (forks > 0)
    return skipgram.Block(walk, n + forks, pairs * right, pairs * (1 - right))
