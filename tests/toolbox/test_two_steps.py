import networkx as nx
import numpy as np
import pytest

import netembed as ne
from netembed.toolbox import two_steps
from netembed.toolbox.two_steps import TwoSteps


def random_graph(directed):
    rng = np.random.default_rng(int(directed))
    activity = np.r_[rng.random(39) ** 2, 0]  # hubs, leaves and an isolated node
    weights = rng.random((40, 40)) * (rng.random((40, 40)) < np.outer(activity, activity))
    upper = np.triu(weights, 1)
    return ne.as_graph(upper + (np.tril(weights, -1) if directed else upper.T), directed=directed)


def dense_sums(graph):
    links = graph.adjacency.toarray() > 0
    return links / np.maximum((links | links.T).sum(axis=1), 1) @ links


def test_the_sum_is_networkx_resource_allocation():
    club = nx.karate_club_graph()
    *ends, expected = np.transpose(
        list(nx.resource_allocation_index(club, [*nx.non_edges(club), *club.edges]))
    )
    assert np.allclose(
        TwoSteps(ne.as_graph(club)).between(np.transpose(ends).astype(int)), expected
    )


@pytest.mark.parametrize("directed", [False, True])
def test_pairs_and_tiles_match_a_dense_product(directed, monkeypatch):
    monkeypatch.setattr(two_steps, "BATCH", 300)
    graph = random_graph(directed)
    paths, expected = TwoSteps(graph), dense_sums(graph)
    assert np.allclose(paths.between(np.argwhere(np.ones((40, 40)))), expected.ravel())
    assert np.allclose(paths.across(np.arange(5, 40), np.arange(20)), expected[5:, :20])
    assert paths.between(np.empty((0, 2), int)).shape == (0,)


@pytest.mark.parametrize("directed", [False, True])
def test_a_sample_counts_the_pairs_without_bias(directed):
    graph, rng = random_graph(directed), np.random.default_rng(0)
    paths = TwoSteps(graph)
    totals = [paths.sample(200, rng)[1].sum() for _ in range(100)]
    expected = np.count_nonzero(dense_sums(graph))
    assert abs(np.mean(totals) - expected) < 4 * np.std(totals) / 10


def test_a_graph_without_paths_has_an_empty_sample():
    paths = TwoSteps(ne.as_graph([(0, 1), (2, 1)], directed=True))
    assert paths.sample(10, np.random.default_rng(0))[0].shape == (0, 2)
