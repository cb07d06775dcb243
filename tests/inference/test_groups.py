import sys
from dataclasses import replace
from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linear_sum_assignment
from sklearn.datasets import make_blobs

import netembed as ne
from netembed.graph.generators import planted
from netembed.inference.blocks import BlockModel
from netembed.inference.group_count import count_in_graph, count_in_points, count_in_span
from netembed.toolbox.dimension import bethe_hessian_count

METHODS = ["kmeans", "gmm", "kmedoids"]


def test_memberships_of_noisy_groups_are_calibrated(noisy_groups):
    result, truth = noisy_groups
    groups = ne.cluster(result)
    assert groups.k == 4
    names = linear_sum_assignment(-groups.probabilities.T @ np.eye(4)[truth])[1]
    right = names[groups.labels] == truth
    assert 0.85 < right.mean() < 0.98  # noisy enough for calibration to mean something
    assert ne.evaluation.calibration_error(groups.probabilities.max(axis=1), right) < 0.05
    pairs = np.random.default_rng(0).integers(1000, size=(5000, 2))
    same = truth[pairs[:, 0]] == truth[pairs[:, 1]]
    assert ne.evaluation.calibration_error(groups.together(pairs), same) < 0.05


@pytest.mark.parametrize(("method", "refine"), list(product(METHODS, [True, False])))
def test_every_method_finds_the_karate_split(karate, method, refine):
    groups = ne.cluster(karate, 2, method, refine=refine)
    assert ne.evaluation.ari(groups, ne.datasets.labels("karate")) > (0.7 if refine else 0.3)
    itself, friends, rivals = groups.together([(8, 8), (0, 3), (0, 33)])
    assert itself == 1 and friends > 0.8 and rivals < 0.2


@pytest.mark.parametrize(("k", "refine"), list(product([None, 3], [True, False])))
def test_any_fit_gets_probabilities_and_repeats_them(any_fit, k, refine):
    groups = ne.cluster(any_fit, k, refine=refine)
    assert groups.probabilities.shape == (len(any_fit.nodes), k or groups.k)
    assert np.allclose(groups.probabilities.sum(axis=1), 1)
    assert list(groups.table()["node"]) == any_fit.nodes
    assert np.array_equal(groups.probabilities, ne.cluster(any_fit, k, refine=refine).probabilities)


@pytest.mark.parametrize("options", [{"directed": True, "asymmetry": 1.0}, {"two_mode": True}, {}])
def test_the_block_model_repairs_a_damaged_division(options):
    truth, rng = planted("blocks", 600, 2, 12, **options), np.random.default_rng(0)
    damaged = np.where(rng.random(600) < 0.5, rng.integers(3, size=600), truth.groups)
    beliefs = BlockModel(truth.graph).memberships(damaged, 3)
    assert np.mean(beliefs.argmax(axis=1) == truth.groups) > 0.97
    assert count_in_graph(truth.graph, 0)[0] == 3


@pytest.mark.parametrize("liked", [[1, 0, 3, 2], [0, 1, 3, 2]], ids=["all", "some"])
def test_groups_that_avoid_each_other_are_kept(liked):
    rng, groups = np.random.default_rng(0), np.arange(400) % 4
    chance = np.where(np.take(liked, groups)[:, None] == groups, 0.1, 0.003)
    links = np.triu(rng.random((400, 400)) < chance, 1)
    beliefs = BlockModel(ne.as_graph(links | links.T)).memberships(groups, 4)
    assert np.mean(beliefs.argmax(axis=1) == groups) > 0.97


def test_a_start_with_one_meaningless_group_is_repaired():
    rng, groups = np.random.default_rng(0), np.arange(800) % 8
    links = np.triu(rng.random((800, 800)) < np.where(groups[:, None] == groups, 0.06, 0.007), 1)
    links |= links.T
    # The last group's members are scattered, and its place is taken by nodes that share no link.
    start = np.where(groups == 7, rng.integers(7, size=800), groups)
    start[sorted(nx.maximal_independent_set(nx.Graph(links), seed=0))[:100]] = 7
    beliefs = BlockModel(ne.as_graph(links)).memberships(start, 8)
    assert np.mean(beliefs.argmax(axis=1)[groups == 7] == 7) > 0.8


def test_the_block_model_reads_groups_that_only_the_weights_hold():
    rng, groups = np.random.default_rng(0), np.arange(600) % 2
    links = np.triu(rng.random((600, 600)) < 0.03, 1)
    weights = links * rng.lognormal(0.8 * (groups[:, None] == groups))
    damaged = np.where(rng.random(600) < 0.25, 1 - groups, groups)
    beliefs, rescaled = (
        BlockModel(ne.as_graph(unit * (weights + weights.T))).memberships(damaged, 2)
        for unit in (1, 1000)
    )
    right = beliefs.argmax(axis=1) == groups
    assert 0.85 < right.mean() < 0.99
    assert ne.evaluation.calibration_error(beliefs.max(axis=1), right) < 0.05
    assert np.allclose(beliefs, rescaled)


def test_weights_do_not_hide_the_groups_in_the_pattern(karate):
    links = karate.graph.adjacency.astype(float)
    links.data = 1.0 + np.add(*links.nonzero()) % 3
    weighted = replace(karate, graph=replace(karate.graph, adjacency=links, weighted=True))
    assert ne.cluster(weighted).k > 1


def test_a_span_bounds_the_count_from_below():
    truth, rng = planted("blocks", 600, 4, 12), np.random.default_rng(0)
    noise, count = rng.normal(size=(600, 20)), bethe_hessian_count(truth.graph)
    assert count_in_span(truth.graph, noise) <= count
    assert 5 <= count_in_span(truth.graph, np.c_[np.eye(5)[truth.groups], noise]) <= count


def test_a_tiny_fit_is_divided_without_scikit_learn(karate, monkeypatch):
    # An earlier test may have resolved the lazy import already.
    monkeypatch.setattr("netembed.toolbox.clustering.KMeans", None)
    monkeypatch.setitem(sys.modules, "sklearn.cluster", None)
    assert ne.cluster(karate).k == 2


def test_a_random_graph_has_one_group():
    assert count_in_graph(planted("random", 500, 0, 8, spread=0.5).graph, 0)[0] == 1


@pytest.mark.parametrize(("method", "k"), list(product(METHODS[:2], [1, 4])))
def test_the_number_of_blobs_is_found(method, k):
    points, truth = make_blobs(300, 5, centers=k, random_state=0)
    groups = ne.cluster(points, method=method)
    assert groups.k == k and ne.evaluation.ari(groups, truth) == 1


def test_tables_and_embeddings_keep_their_ids():
    table = pd.DataFrame({"x": [0, 0.1, 9, 9.1]}, index=list("abcd"))
    assert list(ne.cluster(table, 2).together([("a", "b"), ("a", "d")])) == [1, 0]
    embedding = ne.embed(ne.datasets.dolphins(), "laplacian", dim=2)
    assert ne.evaluation.ari(ne.cluster(embedding, 2), ne.datasets.labels("dolphins")) > 0.7


@pytest.mark.parametrize(
    ("options", "message"),
    [({"k": 35}, "34 nodes"), ({"k": 1.5}, "k=1.5"), ({"method": "ward"}, "kmedoids")],
)
def test_impossible_divisions_are_refused(karate, options, message):
    with pytest.raises(ValueError, match=message):
        ne.cluster(karate, **options)


def test_no_groups_are_finer_than_the_points_uncertainty():
    rng = np.random.default_rng(0)
    # Two groups, each of three tight clumps that a draw's noise runs together.
    points = np.repeat([0, 1, 2, 9, 10, 11], 20)[:, None] + rng.normal(0, 0.01, (120, 1))
    assert count_in_points(points, points, "kmeans", 0)[0] == 6
    assert count_in_points(points, points + rng.normal(size=(120, 1)), "kmeans", 0)[0] == 2
