import networkx as nx
import numpy as np
import pytest
from scipy.stats import norm

import netembed as ne
from netembed.graph.generators import planted
from netembed.toolbox.dimension import bethe_hessian_count, elbows, noise_level


def profile_likelihood(values, split):
    parts = [part for part in np.split(values, [split]) if len(part)]
    residuals = np.concatenate([part - part.mean() for part in parts])
    return norm.logpdf(residuals, scale=np.sqrt(sum(residuals**2) / (len(values) - len(parts))))


def test_the_first_elbow_maximises_the_profile_likelihood():
    for seed in range(30):
        values = np.sort(np.random.default_rng(seed).lognormal(size=3 + seed))[::-1]
        scores = [profile_likelihood(values, k + 1).sum() for k in range(len(values))]
        assert elbows(values, 1) == [np.argmax(scores) + 1]


def test_elbows_match_graspologic():
    # What select_dimension(values, n_elbows=3) returns in graspologic 3.4.4.
    for seed, expected in enumerate([[1, 4], [5], [2, 6], [1, 2, 6], [1, 4, 7], [2, 4, 6]]):
        assert elbows(np.random.default_rng(seed).lognormal(size=5 + seed), 3) == expected


def test_elbows_are_counts_of_magnitudes():
    assert elbows([1, -20, 21, 6, 6.2, 6.1, 0.9, 1.1]) == [2, 5]
    assert elbows([3]) == [1]
    with pytest.raises(ValueError, match="not finite"):
        elbows([1, np.nan])


@pytest.mark.parametrize("degree", [10, 200])
def test_the_noise_level_is_a_random_graph_s_second_singular_value(degree):
    links = planted("random", 600, 0, degree).graph.adjacency
    assert noise_level(links) == pytest.approx(np.linalg.svdvals(links.toarray())[1], rel=0.05)


@pytest.mark.parametrize("kind", ["blocks", "opposites", "random"])
def test_the_count_is_that_of_the_dense_bethe_hessians(kind):
    graph = nx.from_scipy_sparse_array(planted(kind, 400, 9, 20, spread=0.3).graph.adjacency)
    degree = np.array([k for _, k in graph.degree])
    r = np.sqrt(degree @ degree / degree.sum() - 1)
    hessians = (nx.bethe_hessian_matrix(graph, r=root).toarray() for root in (r, -r))
    expected = sum((np.linalg.eigvalsh(hessian) < 0).sum() for hessian in hessians)
    assert bethe_hessian_count(ne.as_graph(graph, weight=False)) == expected


@pytest.mark.parametrize("select", ["elbow", "bethe"])
@pytest.mark.parametrize("groups", [1, 3, 20])
def test_the_dimension_is_the_number_of_planted_groups(groups, select):
    graph = planted("blocks" if groups > 1 else "random", 1000, groups - 1, 30).graph
    result = ne.embed(graph, "adjacency", select=select)
    assert result.dim == groups
    assert f"Chose dim={groups}" in result.notes[0]
    assert ("no structure" in result.notes[-1]) == (groups == 1)
    if groups == 20:
        assert "upper bound" in ne.embed(graph, "adjacency", select=select, max_dim=8).notes[-1]


def test_sparse_and_weighted_graphs_are_not_called_structureless():
    assert "weights" in ne.embed(nx.les_miserables_graph(), "adjacency").notes[-1]
    assert "too few" in ne.embed(nx.random_labeled_tree(300, seed=0), "laplacian").notes[-1]


@pytest.mark.parametrize(
    ("options", "remedy"), [({"directed": True}, "directed=False"), ({}, "weight=False")]
)
def test_the_bethe_hessian_refuses_what_it_cannot_use(options, remedy):
    with pytest.raises(ValueError, match=remedy):
        bethe_hessian_count(ne.as_graph([(0, 1, 2.0), (1, 2, 1.0)], **options))
