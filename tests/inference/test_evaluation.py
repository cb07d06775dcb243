from dataclasses import replace

import numpy as np
import pytest

import netembed as ne
from netembed import evaluation
from netembed.inference.draws import thinned


def test_link_metrics_of_a_small_ranking():
    scores = evaluation.link_metrics([0.9, 0.5, 0.2], [0.6, 0.3, 0.1], k=2)
    expected = {"auc": 6 / 9, "average_precision": (1 + 2 / 3 + 3 / 5) / 3, "hits@2": 2 / 3}
    assert scores.to_dict() == pytest.approx(expected)


def test_calibration_tells_honest_chances_from_bold_ones():
    rng = np.random.default_rng(0)
    chances = rng.random(20_000)
    outcomes = rng.random(20_000) < chances
    assert evaluation.calibration_error(chances, outcomes) < 0.02
    assert evaluation.calibration_error(chances.round(), outcomes) == pytest.approx(0.25, abs=0.02)
    assert evaluation.calibration(chances, outcomes)["count"].sum() == 20_000


def test_expected_edges_sum_the_known_pairs(any_fit, every_pair):
    graph = any_fit.graph
    known = 1 if graph.unknown is None else graph.unknown.toarray() == 0
    total = (every_pair(any_fit) * known).sum() / (1 if graph.directed else 2)
    assert evaluation.expected_edges(any_fit) == pytest.approx(total, rel=1e-4)


def test_a_sample_of_pairs_estimates_that_sum(noisy_groups, every_pair):
    few = thinned(noisy_groups[0], 6)
    assert evaluation.expected_edges(few) == pytest.approx(every_pair(few).sum() / 2, rel=0.03)


def test_true_probabilities_are_reliable(noisy_groups):
    one = thinned(noisy_groups[0], 1)
    # Two independent graphs: the second's new edges are to the first as held-out edges are.
    first, second = (ne.simulate(one, seed) for seed in (0, 1))
    held = np.argwhere(np.triu((second.adjacency > first.adjacency).toarray()))
    split = replace(evaluation.split_links(first), train=first, edges=held)
    table = evaluation.reliability(replace(one, graph=first), split).query("count > 20")
    error = np.log(table["observed"] / table["predicted"]) * np.sqrt(table["count"])
    assert len(table) > 3 and (abs(error) < 4).all()


def test_a_fit_that_saw_the_held_out_edges_is_refused(karate):
    with pytest.raises(ValueError, match="has seen the held-out edges"):
        evaluation.score_links(karate, evaluation.split_links(karate.graph))


def test_f1_and_ari_match_labels_by_id():
    truth = {f"n{i}": i % 3 for i in range(60)}
    nodes = list(truth)[::-1]
    vectors = ne.Embedding(nodes, np.eye(3)[[truth[node] for node in nodes]])
    assert evaluation.micro_f1(vectors, truth) == 1
    assert evaluation.ari(ne.cluster(vectors, 3), truth) == 1
    noise = np.random.default_rng(0).normal(size=(3000, 3))
    assert evaluation.micro_f1(noise, np.arange(3000) % 3) == pytest.approx(1 / 3, abs=0.04)


def test_compare_scores_each_method_and_reports_refusals():
    methods = {
        "netembed": {"dim": 2, "config": ne.Config(max_dim=4)},
        "two": {"method": "laplacian", "dim": 2},
        "adjacency": {"dim": 99},
    }
    table = ne.compare(ne.datasets.karate(), methods, ne.datasets.labels("karate"))
    assert list(table.index) == list(methods) and list(table["dim"][:2]) == [2, 2]
    assert (table[["auc", "f1", "ari"]][:2] > 0.5).all(axis=None)
    assert "dim=99" in table.loc["adjacency", "note"]
    with pytest.raises(ValueError, match="choose from 'netembed'"):
        ne.compare(ne.datasets.karate(), ["laplacian", "typo"])


def test_compare_takes_a_dense_graph_without_labels():
    links = np.triu(np.random.default_rng(0).random((30, 30)) < 0.7, 1)
    row = ne.compare(links | links.T, ["adjacency"]).loc["adjacency"]
    assert 0 <= row["auc"] <= 1 and np.isnan(row["f1"])
