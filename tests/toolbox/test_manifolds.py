import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from scipy.linalg import subspace_angles
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr
from sklearn import manifold
from sklearn.decomposition import PCA
from sklearn.neighbors import kneighbors_graph

import netembed as ne


def strip(n):
    """Points on a long sheet that is bent into most of a circle, and their places along it."""
    along, across = np.random.default_rng(0).random((2, n))
    return np.c_[np.cos(5 * along), np.sin(5 * along), 0.6 * across], along


def assert_same_columns(rows, reference):
    signs = np.sign((rows * reference).sum(axis=0))
    assert np.allclose(rows * signs, reference, atol=1e-3 * np.abs(reference).max())


@pytest.fixture(scope="module", params=[120, 500], ids=["dense solver", "sparse solver"])
def graph(request):
    return ne.gaussian_graph(strip(request.param)[0], neighbours=10)


def test_pca_matches_scikit_learn(graph):
    reference = PCA(3, svd_solver="full").fit_transform(graph.adjacency.toarray())
    assert_same_columns(ne.embed(graph, "pca", 3).embedding, reference)


def test_eigenmaps_match_scikit_learn(graph):
    reference = manifold.spectral_embedding(
        graph.adjacency.toarray(), n_components=3, random_state=0
    )
    assert_same_columns(ne.embed(graph, "eigenmaps", 3).embedding, reference)


def test_lle_gives_the_bottom_of_the_reconstruction_cost(graph):
    links = graph.adjacency.toarray()
    residual = np.eye(len(links)) - links / links.sum(axis=1, keepdims=True)
    reference = np.linalg.eigh(residual.T @ residual)[1][:, 1:4]
    assert_same_columns(ne.embed(graph, "lle", 3).embedding, reference)


@pytest.mark.parametrize("n", [120, 500])
def test_isomap_takes_weights_as_closeness_and_matches_scikit_learn(n):
    points = strip(n)[0]
    lengths = kneighbors_graph(points, 10, mode="distance")
    closeness = sp.csr_array(lengths.maximum(lengths.T))
    closeness.data = 1 / closeness.data
    reference = manifold.Isomap(n_neighbors=10, eigen_solver="dense").fit_transform(points)
    assert_same_columns(ne.embed(closeness, "isomap").embedding, reference)


@pytest.mark.parametrize("method", ["eigenmaps", "lle"])
def test_a_long_ring_becomes_a_circle(method):
    angle = 2 * np.pi * np.arange(3000) / 3000
    rows = ne.embed(nx.cycle_graph(3000), method).embedding
    assert subspace_angles(rows, np.c_[np.cos(angle), np.sin(angle)]).max() < 1e-4


def test_eigenmaps_of_a_grid_find_both_axes():
    wave = np.cos(np.pi * np.arange(25) / 24)
    axes = np.c_[np.repeat(wave, 25), np.tile(wave, 25)]
    for seed in range(3):
        rows = ne.embed(nx.grid_2d_graph(25, 25), "eigenmaps", seed=seed).embedding
        assert subspace_angles(rows, axes).max() < 0.05


@pytest.mark.parametrize("method", ["eigenmaps", "lle"])
def test_many_components_do_not_use_up_the_columns(method):
    graph = nx.disjoint_union_all([nx.path_graph(30), *[nx.path_graph(2)] * 5])
    rows = ne.embed(graph, method).embedding
    assert abs(spearmanr(rows[:30, 0], np.arange(30)).statistic) > 0.99


def test_a_factorisation_that_could_fill_memory_is_refused():
    with pytest.raises(ValueError, match=r"needs up to [\d.]+ GB.*max_gb"):
        ne.embed(nx.random_regular_graph(6, 2000, seed=0), "lle", max_gb=0.005)


@pytest.mark.parametrize("method", ["isomap", "lle", "eigenmaps"])
def test_points_are_unrolled_and_keep_their_index(method):
    points, along = strip(400)
    table = pd.DataFrame(points, index=[f"p{row}" for row in range(400)])
    state = repr(np.random.get_state())
    result = ne.embed_points(table, method)
    assert result.nodes == list(table.index) and repr(np.random.get_state()) == state
    assert abs(spearmanr(result.embedding[:, 0], along).statistic) > 0.98


def test_pca_of_points_is_the_svd_of_the_centred_table():
    points = strip(50)[0]
    left, values, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    assert_same_columns(ne.embed_points(points).embedding, (left * values)[:, :2])


@pytest.mark.parametrize("mutual", [False, True])
def test_the_neighbour_graph_matches_sorted_distances(mutual):
    points = strip(60)[0]
    rank = cdist(points, points).argsort(axis=1).argsort(axis=1)
    near = (rank > 0) & (rank <= 4)
    graph = ne.knn_graph(points, 4, mutual=mutual)
    expected = near & near.T if mutual else near | near.T
    assert np.array_equal(graph.adjacency.toarray(), expected)
    assert graph.n_edges == expected.sum() // 2


def test_the_gaussian_graph_has_the_kernel_s_weights():
    points = np.r_[strip(40)[0], [[1e4, 0, 0]]]
    kernel = np.exp(-cdist(points, points, "sqeuclidean") / (2 * 0.7**2)) - np.eye(41)
    graph = ne.gaussian_graph(points, 0.7, neighbours=None)
    assert np.allclose(graph.adjacency.toarray(), kernel)
    assert graph.isolated.tolist() == [False] * 40 + [True]


def test_the_default_width_follows_the_unit_and_survives_repeated_points():
    points = np.r_[strip(40)[0], np.zeros((60, 3))]
    small, large = (ne.gaussian_graph(unit * points, neighbours=99) for unit in (1e-6, 1e6))
    assert np.allclose(small.adjacency.toarray(), large.adjacency.toarray())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ne.knn_graph([[0, 1]]), "at least 2"),
        (lambda: ne.knn_graph(np.eye(3), 0), "neighbours=0"),
        (lambda: ne.knn_graph(pd.DataFrame(np.eye(2), index=["a", "a"])), "repeated"),
        (lambda: ne.gaussian_graph(np.eye(3), -1), "width=-1"),
        (lambda: ne.gaussian_graph(np.zeros((50_000, 1)), neighbours=None), "200 GB"),
        (lambda: ne.embed_points(np.zeros((50_000, 3)), "isomap"), "60 GB"),
        (lambda: ne.embed_points(np.ones((9, 3)), "pca", 4), "the maximum is 3"),
        (lambda: ne.embed_points(np.eye(5), "node2vec"), "'pca', 'isomap'"),
    ],
)
def test_bad_points_and_settings_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
