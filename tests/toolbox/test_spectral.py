import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.metrics import adjusted_rand_score

import netembed as ne
from netembed.graph.generators import planted
from netembed.toolbox import decomposition
from netembed.toolbox.spectral_groups import modularity


def weighted_blocks(**options):
    graph = planted("blocks", 500, 2, 30, **options).graph
    scale = sp.diags_array(np.random.default_rng(0).uniform(1, 2, 500))
    second = None if graph.second_mode is None else np.flatnonzero(graph.second_mode)
    return ne.as_graph(scale @ graph.adjacency @ scale, two_mode=second)


def dense_matrix(links, form):
    """The matrices as graspologic defines them."""
    sent, received = links.sum(axis=1), links.sum(axis=0)
    if form == "adjacency":
        return links + np.diag((sent + received) / (2 * (len(links) - 1)))
    tau = sent.mean() if form == "regularised" else 0
    return links / np.sqrt(np.outer(sent + tau, received + tau))


def embed(graph, form, dim, **options):
    if form == "adjacency":
        return ne.embed(graph, "adjacency", dim, **options)
    return ne.embed(graph, "laplacian", dim, form=form, **options)


def gram_error(rows, reference):
    gram = reference @ reference.T
    return np.linalg.norm(rows @ rows.T - gram) / np.linalg.norm(gram)


@pytest.mark.parametrize("form", ["adjacency", "normalised", "regularised"])
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(("solver", "tolerance"), [("lanczos", 1e-6), ("randomised", 1e-2)])
def test_rows_match_a_full_svd(form, directed, solver, tolerance):
    graph = weighted_blocks(directed=directed)
    left, values, right = np.linalg.svd(dense_matrix(graph.adjacency.toarray(), form))
    left, right = left[:, :3] * values[:3] ** 0.5, right[:3].T * values[:3] ** 0.5
    result = embed(graph, form, 3, solver=solver)
    assert gram_error(result.embedding, np.c_[left, right] if directed else left) < tolerance
    rebuilt = result.embedding @ result.context.T
    assert np.linalg.norm(rebuilt - left @ right.T) < tolerance * np.linalg.norm(rebuilt)


@pytest.mark.parametrize("form", ["adjacency", "normalised"])
def test_a_bipartite_graph_keeps_its_negative_eigenvalues(form):
    links = weighted_blocks(two_mode=True).adjacency
    values, vectors = np.linalg.eigh(dense_matrix(links.toarray(), form))
    ends = [0, 1, 2, -3, -2, -1]
    result = embed(links, form, 6)
    assert np.allclose(np.sort(result.spectrum), values[ends])
    assert gram_error(result.embedding, vectors[:, ends] * abs(values[ends]) ** 0.5) < 1e-6
    expected = vectors[:, ends] * values[ends] @ vectors[:, ends].T
    assert np.allclose(result.embedding @ result.context.T, expected, atol=1e-6)


@pytest.mark.parametrize("shape", [(250, 400), (400, 250), (3, 5)])
def test_two_sets_of_nodes_get_the_two_sides_of_one_svd(shape):
    table = np.random.default_rng(0).poisson(0.5, shape)
    left, values, right = np.linalg.svd(table, full_matrices=False)
    rows = ne.embed(ne.as_graph(table, two_mode=True), "adjacency", 2).embedding
    assert gram_error(rows, np.r_[left[:, :2], right[:2].T] * values[:2] ** 0.5) < 1e-4


def test_unscaled_columns_are_orthonormal():
    rows = ne.embed(ne.datasets.karate(), "adjacency", 4, scaled=False).embedding
    assert np.allclose(rows.T @ rows, np.eye(4))


def test_the_plain_laplacian_gives_its_bottom_eigenvectors():
    graph = weighted_blocks()
    links = graph.adjacency.toarray()
    values, vectors = np.linalg.eigh(np.diag(links.sum(axis=1)) - links)
    assert gram_error(embed(graph, "plain", 2, scaled=False).embedding, vectors[:, 1:3]) < 1e-4
    chosen = embed(graph, "plain", None).embedding
    assert gram_error(chosen, vectors[:, 1:3] * values[1:3] ** 0.5) < 1e-4


@pytest.mark.parametrize(
    "graph",
    [
        nx.grid_2d_graph(21, 21, periodic=True),
        nx.disjoint_union_all([nx.gnm_random_graph(60, 300, seed) for seed in range(7)]),
    ],
    ids=["torus", "components"],
)
def test_every_copy_of_a_repeated_eigenvalue_is_found(graph):
    values = np.linalg.svdvals(dense_matrix(nx.to_numpy_array(graph), "normalised"))
    for seed in range(3):
        result = ne.embed(graph, "laplacian", 9, seed, scaled=False)
        assert np.allclose(np.abs(result.spectrum), values[:9])
        assert np.allclose(result.embedding.T @ result.embedding, np.eye(9), atol=1e-6)


def test_a_crowded_spectrum_with_repeats_matches_its_closed_form():
    n = 3001
    result = ne.embed(nx.cycle_graph(n), "laplacian", 7, scaled=False)
    exact = np.cos(2 * np.pi * np.arange(n) / n)
    assert not result.notes
    assert np.allclose(result.spectrum, exact[np.argsort(-abs(exact))[:7]], rtol=0, atol=1e-9)
    walk = nx.to_scipy_sparse_array(nx.cycle_graph(n)) / 2
    assert np.allclose(walk @ result.embedding, result.embedding * result.spectrum, atol=1e-7)


def test_lanczos_gives_up_on_a_crowded_spectrum_and_says_so(monkeypatch):
    monkeypatch.setattr(decomposition, "_RESTARTS", 2)
    result = ne.embed(nx.cycle_graph(2000), "adjacency", 2)
    assert "approximate" in result.notes[-1]
    assert np.allclose(abs(result.spectrum), 2, rtol=0.02)
    assert np.allclose(np.linalg.norm(result.embedding, axis=0) ** 2, np.abs(result.spectrum))


@pytest.mark.parametrize("options", [{}, {"directed": True}, {"two_mode": True}, {"spread": 0.5}])
@pytest.mark.parametrize("method", ["kmeans", "gmm", "kmedoids"])
def test_spectral_clustering_finds_planted_groups_and_their_number(options, method):
    truth = planted("blocks", 300, 3, 30, **options)
    found = ne.spectral_clustering(truth.graph, method=method)
    assert adjusted_rand_score(truth.groups, found.labels) > 0.97


def test_spectral_clustering_parts_two_moons():
    from sklearn.datasets import make_moons

    points, truth = make_moons(400, noise=0.07, random_state=2)
    for graph in (ne.knn_graph(points), ne.gaussian_graph(points, 0.1)):
        assert adjusted_rand_score(truth, ne.spectral_clustering(graph, 2).labels) > 0.97


def test_spectral_clustering_leaves_isolated_nodes_out():
    graph = nx.barbell_graph(4, 0)
    graph.add_node("lone")
    found = ne.spectral_clustering(graph, 2)
    assert found.labels[found.nodes.index("lone")] == -1
    groups = [{node for node in range(8) if found.labels[node] == label} for label in (0, 1)]
    assert set(range(4)) in groups
    expected = nx.community.modularity(graph, [*groups, {"lone"}])
    assert modularity(ne.as_graph(graph), found.labels) == pytest.approx(expected)
    with pytest.raises(ValueError, match="the maximum is 8"):
        ne.spectral_clustering(graph, 9)
