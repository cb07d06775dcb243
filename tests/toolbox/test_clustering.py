import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from netembed.toolbox.clustering import METHODS, cluster_points
from netembed.toolbox.medoids import k_medoids


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("unit", [1, 1e-6])
def test_separated_groups_are_recovered_in_any_unit(method, unit):
    truth = np.repeat([0, 1, 2], 40)
    points = unit * (12 * np.eye(3)[truth] + np.random.default_rng(0).normal(size=(120, 3)))
    found = cluster_points(points, 3, method)
    assert adjusted_rand_score(truth, found.labels) == 1
    assert np.allclose(found.probabilities, np.eye(3)[found.labels], atol=1e-6)
    assert (cdist(points, found.centres).argmin(axis=1) == found.labels).all()


@pytest.mark.parametrize("k", [1, 2, 4])
def test_k_means_of_a_tiny_table_is_as_good_as_scikit_learn_s(k):
    for seed in range(5):
        points = np.random.default_rng(seed).normal(size=(40, 2))
        found = cluster_points(points, k)
        assert found.cost == pytest.approx(np.sum((points - found.centres[found.labels]) ** 2))
        assert found.cost < 1.1 * KMeans(k, n_init=10, random_state=0).fit(points).inertia_


def test_mixture_memberships_follow_bayes_rule():
    rng = np.random.default_rng(0)
    points = rng.choice([-2.0, 2.0], (4000, 1)) + rng.normal(size=(4000, 1))
    found = cluster_points(points, 2, "gmm")
    truth = softmax(-((points - 2 * np.sign(found.centres.T)) ** 2) / 2, axis=1)
    # The boundary's standard error is about 0.03, and 11% of the points lie per unit near it.
    assert np.abs(found.probabilities - truth).mean() < 4 * 0.03 * 0.11


@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
@pytest.mark.parametrize("k", [1, 2, 5])
def test_no_single_swap_improves_the_medoids(k, metric):
    for seed in range(5):
        points = np.random.default_rng(seed).normal(size=(70, 3))
        distances = cdist(points, points, metric)
        medoids, labels, cost = k_medoids(points, k, seed=seed, metric=metric, starts=1)
        assert cost == pytest.approx(distances[medoids].min(axis=0).sum())
        assert (labels == distances[medoids].argmin(axis=0)).all()
        for removed in range(k):
            rest = distances[np.delete(medoids, removed)].min(axis=0, initial=np.inf)
            assert np.minimum(distances, rest).sum(axis=1).min() >= cost - 1e-9


def test_sampled_medoids_label_every_point():
    truth = np.arange(3000) % 4
    points = 20 * np.eye(4)[truth] + np.random.default_rng(0).normal(size=(3000, 4))
    assert adjusted_rand_score(truth, k_medoids(points, 4, max_candidates=60)[1]) == 1


@pytest.mark.parametrize(
    ("points", "k", "method", "message"),
    [
        (np.eye(3), 2, "ward", "kmeans, gmm, kmedoids"),
        (np.ones((5, 2)), 2, "kmeans", "1 distinct points"),
        (np.ones((5, 0)), 2, "gmm", "1 distinct points"),
        (np.eye(3), 1.5, "kmedoids", "whole number"),
        ([[0, 1], [np.nan, 2]], 1, "kmeans", "Row 1"),
        ([["a", "b"]], 1, "kmeans", "table of numbers"),
        ([1, 2, 3], 1, "kmeans", "one row for each point"),
    ],
)
def test_bad_input_is_refused(points, k, method, message):
    with pytest.raises(ValueError, match=message):
        cluster_points(points, k, method)
