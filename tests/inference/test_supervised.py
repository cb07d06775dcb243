from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import scale

import netembed as ne
from netembed.inference.closeness import Walk
from netembed.inference.supervised import nearby_classes


def test_features_have_the_width_asked_for(any_fit):
    for width in (3, 200):
        values = ne.features(any_fit, width)
        assert values.shape == (len(any_fit.nodes), width)
        assert np.allclose(np.linalg.norm(values, axis=1), 1, atol=1e-4)


def test_nodes_that_are_all_alike_have_no_features(fitted):
    ring = ne.as_graph([(i, (i + 1) % 34) for i in range(34)])
    assert not ne.features(replace(fitted("flat"), graph=ring)).any()


def test_features_and_classes_recover_noisy_groups(noisy_groups):
    result, truth = noisy_groups
    values = ne.features(result)
    assert all(
        ne.evaluation.micro_f1(x, truth) > 0.82 for x in (values, scale(values.astype(float)))
    )
    assert values.std(axis=0).max() < 3 * values.std(axis=0).min()
    classes = ne.classify(result, dict(enumerate(truth[:200])))
    right, sure = (classes.labels == truth)[200:], classes.probabilities[200:].max(axis=1)
    assert right.mean() > 0.8
    assert abs(sure.mean() - right.mean()) < 0.1


def test_nearby_classes_are_those_of_walks_that_do_not_return():
    graph = ne.datasets.karate()
    member = np.eye(3, dtype=bool)[np.random.default_rng(0).integers(3, size=34), :2]
    known, step = member.any(axis=1), graph.adjacency.toarray() / graph.degree[:, None]
    excess = known[:, None] * (member - member[known].mean(axis=0))
    expected = np.hstack([step @ excess, (step @ step * (1 - np.eye(34))) @ excess])
    assert np.allclose(nearby_classes(Walk(graph).matrix, member), expected, atol=1e-6)


def test_two_leaders_are_enough_to_split_the_club(karate):
    sides = ne.datasets.labels("karate")
    table = ne.classify(karate, {0: sides[0], 33: sides[33]}).table()
    assert np.mean(table["label"] == table["node"].map(sides)) > 0.85


def test_labels_are_matched_by_id_in_any_form(any_fit):
    nodes, labels = any_fit.nodes, ["a", 1, "a", 1] + [None] * (len(any_fit.nodes) - 4)
    listed = ne.classify(any_fit, labels)
    by_id = ne.classify(any_fit, pd.Series(labels, nodes).iloc[::-1])
    assert listed.classes == by_id.classes and set(listed.labels) <= {"a", 1}
    assert np.array_equal(listed.probabilities, by_id.probabilities)
    assert np.allclose(listed.probabilities.sum(axis=1), 1)


def test_overlapping_classes_are_predicted_one_by_one(noisy_groups):
    result, truth = noisy_groups
    labels = {node: {"all", f"odd {truth[node] % 2}"} for node in range(400)}
    classes = ne.classify(result, labels)
    assert classes.classes == ["all", "odd 0", "odd 1"]
    assert classes.probabilities[:, 0].min() > 0.99
    assert np.mean((classes.probabilities[400:, 2] > 0.5) == truth[400:] % 2) > 0.85


def test_intervals_for_outcomes_cover_unseen_nodes(noisy_groups):
    result, truth = noisy_groups
    values = 50 + 3 * (truth + np.random.default_rng(0).normal(0, 0.7, 1000))
    outcomes = ne.regress(result, dict(enumerate(values[:400]))).table()[400:]
    assert np.corrcoef(outcomes["mean"], values[400:])[0, 1] > 0.65
    covered = (outcomes["low"] < values[400:]) & (values[400:] < outcomes["high"])
    # The error is estimated on 400 nodes and tested on 600, so the share's sd is about 0.02.
    assert covered.mean() == pytest.approx(0.9, abs=0.06)


def test_a_constant_outcome_is_predicted_exactly(any_fit):
    outcomes = ne.regress(any_fit, dict.fromkeys(any_fit.nodes[:5], 7))
    assert np.allclose([outcomes.low, outcomes.mean, outcomes.high], 7)


@pytest.mark.parametrize(
    ("ask", "values", "message"),
    [
        (ne.classify, {0: "a", 1: "a"}, "two or more"),
        (ne.classify, {0: "a", "1": "b"}, "no node '1'"),
        (ne.classify, ["a", "b"], "each of the 34 nodes"),
        (ne.classify, pd.Series(["a", "b"], [0, 0]), "repeated"),
        (ne.regress, {0: 1, 1: "many", 2: 3}, "'many' is not a finite number"),
        (ne.regress, {0: 1, 1: np.nan}, "3 or more"),
    ],
)
def test_unusable_labels_are_refused(karate, ask, values, message):
    with pytest.raises(ValueError, match=message):
        ask(karate, values)
