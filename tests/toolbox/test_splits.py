from collections import Counter

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components
from scipy.stats import chisquare

from netembed.graph.core import Graph
from netembed.toolbox.splits import draw_non_edges, split_links


def random_graph(seed, directed, two_mode, n=30):
    rng = np.random.default_rng(seed)
    second = rng.random(n) < 0.4 if two_mode else None
    possible = second[:, None] != second if two_mode else ~np.eye(n, dtype=bool)
    weights = rng.integers(1, 9, (n, n)) * (rng.random((n, n)) < 0.25) * possible
    unknown = (rng.random((n, n)) < 0.1) & (weights == 0) & possible
    if not directed:
        weights, unknown = (np.triu(m) + np.triu(m).T for m in (weights, unknown))
    adjacency = sp.csr_array(weights.astype(float))
    return Graph(list(range(n)), adjacency, directed, True, second, sp.csr_array(unknown))


def plain(network):
    return Graph(list(network), nx.to_scipy_sparse_array(network, dtype=float))


def unordered(pairs):
    return {frozenset(pair) for pair in pairs.tolist()}


@pytest.mark.parametrize("two_mode", [False, True])
@pytest.mark.parametrize("directed", [False, True])
def test_a_split_partitions_the_edges_and_leaks_nothing(directed, two_mode):
    for seed in range(10):
        graph = random_graph(seed, directed, two_mode)
        before, unknown = graph.adjacency.toarray(), graph.unknown.toarray()
        held = split_links(graph, 0.2, seed=seed)
        train = held.train.adjacency.toarray()
        assert (graph.adjacency.toarray() == before).all()
        assert held.train.n_edges + len(held.edges) == graph.n_edges
        assert (train[train > 0] == before[train > 0]).all()
        assert before[*held.edges.T].all() and not (train + train.T)[*held.edges.T].any()
        assert not (before + before.T + unknown + unknown.T + np.eye(30))[*held.non_edges.T].any()
        assert len(unordered(held.non_edges)) == len(held.edges)
        assert connected_components(train)[0] == connected_components(before)[0]
        if two_mode:
            modes = graph.second_mode[held.non_edges]
            assert (modes[:, 0] != modes[:, 1]).all()
            assert not directed or (modes == graph.second_mode[held.edges]).all()


def test_non_edges_are_uniform_and_can_be_exhausted():
    network, rng = nx.gnm_random_graph(8, 14, seed=0), np.random.default_rng(0)
    graph, truth = plain(network), set(map(frozenset, nx.non_edges(network)))
    assert unordered(draw_non_edges(graph, 14, rng)) == truth
    counts = Counter(pair for _ in range(500) for pair in unordered(draw_non_edges(graph, 2, rng)))
    assert chisquare([counts[pair] for pair in truth]).pvalue > 1e-4


def test_nested_splits_share_no_pair():
    test = split_links(plain(nx.gnm_random_graph(15, 60, seed=1)), 0.3, mark_unknown=True)
    check = split_links(test.train, 0.4)
    assert not unordered(np.r_[test.edges, test.non_edges]) & unordered(check.non_edges)


def test_the_seed_decides_the_split():
    graph = random_graph(0, False, False)
    first, again, other = (split_links(graph, seed=seed) for seed in (1, 1, 2))
    assert (first.edges == again.edges).all() and (first.non_edges == again.non_edges).all()
    assert (first.edges != other.edges).any()


def test_impossible_splits_name_the_number_available():
    with pytest.raises(ValueError, match="only 0 are available.*keep_connected=False"):
        split_links(plain(nx.path_graph(20)))
    with pytest.raises(ValueError, match="4 non-edges, as only 3 are available"):
        split_links(plain(nx.gnm_random_graph(10, 42, seed=0)))
    with pytest.raises(ValueError, match="only 0 are available: add edges"):
        split_links(plain(nx.empty_graph(4)))
    with pytest.raises(ValueError, match="share=10"):
        split_links(plain(nx.path_graph(20)), 10)


def test_a_large_ring_needs_no_square_array():
    n = 200_000
    ring = sp.diags_array([1.0] * 4, offsets=[1, -1, n - 1, 1 - n], shape=(n, n), format="csr")
    graph = Graph(list(range(n)), ring)
    held = split_links(graph, keep_connected=False)
    assert len(held.non_edges) == 20_000 and not ring[*held.non_edges.T].any()
