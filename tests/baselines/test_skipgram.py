import jax
import networkx as nx
import numpy as np
import pytest
from scipy.special import expit, log_softmax, softmax

import netembed as ne
from netembed.baselines import node2vec
from netembed.baselines.softmax import softmax_loss
from netembed.baselines.walks import END

WEIGHTS = np.triu(np.random.default_rng(0).uniform(1, 4, (6, 6)), 1)
WEIGHTS += WEIGHTS.T


def window_shares(links, window):
    """The chance of each context given a centre, on long stationary walks."""
    step = links / links.sum(axis=1, keepdims=True)
    total = sum((window - k) * np.linalg.matrix_power(step, k + 1) for k in range(window))
    return total / total.sum(axis=1, keepdims=True)


def test_softmax_loss_and_gradient_have_their_closed_forms():
    centres, contexts = np.random.default_rng(0).normal(size=(2, 6, 3))
    loss, gradient = jax.jit(jax.value_and_grad(softmax_loss))(centres, contexts, WEIGHTS)
    logs = log_softmax(centres @ contexts.T, axis=1)
    assert loss == pytest.approx(-(WEIGHTS * logs).sum(), rel=1e-5)
    residual = WEIGHTS.sum(axis=1, keepdims=True) * np.exp(logs) - WEIGHTS
    assert np.allclose(gradient, residual @ contexts, atol=1e-4)


def test_full_rank_softmax_gives_the_row_normalised_pair_counts():
    result = ne.embed(WEIGHTS, "deepwalk", 6, objective="softmax", walks=500, window=2)
    fitted = softmax(result.embedding @ result.context.T, axis=1)
    # Each centre has about 20,000 visits, so a share's standard error is under 0.003.
    assert np.abs(fitted - window_shares(WEIGHTS, 2)).max() < 4 * 0.003


def test_pair_counts_skip_the_padding():
    counts = node2vec.pair_counts(np.array([[1, 2, 3, END]]), node2vec.window_weights(4, 2), 4)
    assert counts.tolist() == [[0, 0, 0, 0], [0, 0, 1, 0.5], [0, 1, 0, 1], [0, 0.5, 1, 0]]


def leaf_probabilities(logits, leaves):
    """From a logit for each fork, by the tree's own paths."""
    forks, right = node2vec.tree_paths(leaves, np.arange((len(leaves) - 1).bit_length()))
    return np.where(forks > 0, expit(logits[..., forks] * (2 * right - 1)), 1).prod(axis=-1)


@pytest.mark.parametrize("n", [2, 3, 8, 9, 100])
def test_the_leaves_of_the_tree_sum_to_one(n):
    logits = np.random.default_rng(n).normal(size=n)
    assert leaf_probabilities(logits, n + np.arange(n)).sum() == pytest.approx(1)


def test_hierarchical_softmax_learns_the_window_shares(monkeypatch):
    trained, train = [], node2vec.skipgram.train

    def watch(make_block, examples, *rest):
        walks, leaves = examples(np.arange(6))
        trained.extend([leaves[np.argsort(walks[:, 0]), 0], *train(make_block, examples, *rest)])
        return trained[1:]

    monkeypatch.setattr(node2vec.skipgram, "train", watch)
    ne.embed(WEIGHTS, "deepwalk", 6, walks=1000, window=1)
    leaves, centres, forks = trained
    fitted = leaf_probabilities(centres @ forks.T, leaves)
    assert np.abs(fitted - window_shares(WEIGHTS, 1)).max() < 0.03  # the shares run to 0.33


def test_negative_sampling_factorises_the_shifted_mutual_information():
    result = ne.embed(WEIGHTS, "node2vec", 6, walks=1000, window=2, negatives=3)
    noise = WEIGHTS.sum(axis=1) ** 0.75
    expected = np.log(window_shares(WEIGHTS, 2) / (3 * noise / noise.sum()))
    # The rarest pair occurs 4,000 times; walks' ends and the last steps' noise add to its 0.016.
    assert np.abs(result.embedding @ result.context.T - expected).max() < 5 * 0.016
    assert np.ptp(expected) > 50 * 0.016


@pytest.mark.parametrize("directed", [False, True])
def test_second_order_line_has_its_closed_form_at_full_rank(directed):
    links = WEIGHTS * (1 + 2 * np.tri(6) * directed)
    result = ne.embed(links, "line", 6, order=2, samples=600_000, learning_rate=0.3)
    noise = (links.sum(axis=0) + links.sum(axis=1)) ** 0.75
    odds = links / (5 * links.sum(axis=1, keepdims=True) * noise / noise.sum())
    fitted = result.embedding @ result.context.T
    # The rarest arc is drawn 5,000 times, and its log odds have a standard error of 0.015.
    assert np.abs(fitted[links > 0] - np.log(odds[links > 0])).max() < 4 * 0.015


def test_first_order_line_ranks_edges_above_other_pairs():
    graph = nx.barbell_graph(4, 0)
    result, links = ne.embed(graph, "line", 6, order=1, samples=50_000), nx.to_numpy_array(graph)
    assert np.array_equal(result.context, result.embedding)
    scores = result.embedding @ result.embedding.T
    assert scores[links > 0].min() > scores[links + np.eye(8) == 0].max()


def test_both_orders_are_unit_length_halves():
    rows = ne.embed(nx.barbell_graph(4, 0), "line", 12, order="both").embedding
    assert np.allclose(np.linalg.norm(rows.reshape(8, 2, 6), axis=2), 1, atol=1e-5)


def test_the_padding_after_a_sink_trains_no_node():
    result = ne.embed(ne.as_graph([(0, 1), (2, 3)], directed=True), "node2vec", 6, walks=200)
    scores = result.embedding @ result.context.T
    assert (scores.argmax(axis=1) == [1, 0, 3, 2]).all()
    assert scores[2:, :2].max() < scores[2, 3] - 1
    walk, weights = np.array([2, 3, END]), node2vec.window_weights(3, 2)
    for block in (
        node2vec._noise_block(weights, 4, 5, walk, np.arange(4)),
        node2vec._tree_block(weights, 4, np.arange(2), walk, 4 + walk),
    ):
        assert not block.attract[2].any() and not block.repel[2].any()
