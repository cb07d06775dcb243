from dataclasses import replace

import jax
import numpy as np
import pytest
from numpyro.diagnostics import effective_sample_size
from scipy.special import log_expit, softmax

import netembed as ne
from netembed.inference.draws import select_draws
from netembed.model.decoder import Latent
from netembed.model.outputs import features, score

FRIENDS = [4, 5, 6, 16]


def test_draws_match_importance_sampling_when_the_fit_is_certain(karate):
    certain, rng = select_draws(karate, [0] * 400), np.random.default_rng(0)
    new = ne.embed_new(certain, [("x", friend) for friend in FRIENDS])
    draws = np.concatenate([new.draws, new.offsets], axis=-1)[:, :, 0]

    params, config = jax.tree.map(lambda leaf: leaf[0, 0], certain.params), karate.config
    prior = rng.normal(size=(100_000, 1, 3)) * np.r_[1, 1, np.exp(params["log_spread"])]

    @jax.jit
    def logits(points):
        own = features(params, Latent(points[..., :2], points[..., 2:]), config)
        old = features(params, Latent(certain.draws[0, :1], certain.offsets[0, :1]), config)
        return score(params, own, old).logit

    signs = np.where(np.isin(karate.nodes, FRIENDS), 1, -1)
    weights = softmax(log_expit(signs * np.asarray(logits(prior), float)).sum(axis=1))
    mean = weights @ prior[:, 0]
    sd = np.sqrt(weights @ (prior[:, 0] - mean) ** 2)
    error = 1 / np.sqrt(np.minimum(effective_sample_size(draws), 400))
    assert (abs(draws.mean(axis=(0, 1)) - mean) < 4 * error * sd).all()
    assert (abs(draws.std(axis=(0, 1)) / sd - 1) < 0.05 + 3 * error).all()


def test_new_nodes_join_their_side_and_old_rows_stay(karate):
    edges = [("x", friend) for friend in FRIENDS] + [(33, "y"), (32, "y"), ("y", "z"), (0, 9)]
    new = ne.embed_new(karate, edges, nodes=["z", "y", "x", "lone"])
    assert new.nodes == ["z", "y", "x", "lone"] and new.unanchored == ("lone",)
    assert any("1 edge between fitted nodes" in note for note in new.notes)
    assert np.array_equal(new.result.draws[:, :, :34], karate.draws)
    chance = ne.edge_probability(new.result, [("x", 10), ("x", 29), ("y", 29), ("y", 10)])
    assert chance[0] > 2 * chance[1] and chance[2] > 2 * chance[3]
    spread = new.draws.std(axis=(0, 1)).mean(axis=1)
    assert spread[2] < spread[3] == pytest.approx(1, abs=0.3)


def test_direction_and_weight_reach_the_offsets(fitted):
    result = fitted("directed")
    edges = [(("sender", node, 900.0), (node, "sink", 0.5)) for node in result.nodes[:8]]
    new = ne.embed_new(result, [edge for pair in edges for edge in pair], nodes=["sender", "sink"])
    sender, sink = new.offsets.mean(axis=(0, 1))
    assert (sender[1:] > sink[1:] + 1).all()
    assert any("weight 1" in note for note in ne.embed_new(result, [("x", "n0")]).notes)


def test_a_new_node_takes_the_set_opposite_its_neighbours(fitted):
    new = ne.embed_new(fitted("two-mode"), [("x", 0), ("x", 1), ("y", "x")])
    assert list(new.graph.second_mode[-2:]) == [True, False]
    assert np.isfinite(new.draws).all() and new.graph.unknown.shape == (62, 62)
    with pytest.raises(ValueError, match="'x' has neighbours in both sets"):
        ne.embed_new(fitted("two-mode"), [("x", 0), ("x", 59)])


def test_without_dimensions_only_the_degree_is_learned(fitted):
    new = ne.embed_new(fitted("flat"), [("hub", node) for node in range(20)] + [("leaf", 0)])
    assert new.embedding.shape == (2, 0)
    hub, leaf = new.offsets.mean(axis=(0, 1, 3))
    assert hub > leaf + 1


@pytest.mark.parametrize(
    ("edges", "nodes", "message"),
    [
        ([(0, 9)], None, "No id is new"),
        ([("x", "0")], None, "type they have"),
        ([("x", 0), ("x", "typo")], ["x"], "'typo' are neither"),
        ([("x", 0)], ["x", 3], "already has 3"),
    ],
)
def test_unusable_edges_are_refused(karate, edges, nodes, message):
    with pytest.raises(ValueError, match=message):
        ne.embed_new(karate, edges, nodes=nodes)


def test_free_outputs_are_refused(karate):
    with pytest.raises(ValueError, match="Free output units"):
        ne.embed_new(replace(karate, config=ne.Config.published()), [("x", 0)])
