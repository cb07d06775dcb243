"""`fit` uses direction, weights, two modes and unknown pairs.

Every graph has at most 64 nodes and 256 listed pairs, so each kind compiles once.
"""

import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

import netembed as ne

N = 22
GROUP = np.arange(N) % 2
PAIRS = np.column_stack(np.triu_indices(N, 1))
WITHIN = GROUP[PAIRS[:, 0]] == GROUP[PAIRS[:, 1]]
POINTS = np.random.default_rng(0).normal(size=(N, 2))
KERNEL = squareform(np.exp(-(pdist(POINTS) ** 2) / 4))


def fit(graph, **options):
    return ne.fit(graph, dim=2, config=ne.Config(max_dim=2), **options)


def agreement(result, points):
    return np.corrcoef(pdist(result.embedding), pdist(points))[0, 1]


@pytest.fixture(scope="module")
def kernel_fit():
    return fit(KERNEL)


def test_a_complete_graph_is_recovered_from_its_weights(kernel_fit):
    assert agreement(kernel_fit, POINTS) > 0.9
    assert kernel_fit.information.min() > kernel_fit.config.min_information


def test_other_weights_on_the_same_edges_move_the_embedding():
    moved = fit(KERNEL[::-1, ::-1])
    assert agreement(moved, POINTS[::-1]) > 0.9 and agreement(moved, POINTS) < 0.5


@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_the_weights_unit_changes_only_the_expected_weight(kernel_fit, unit):
    scaled = fit(unit * KERNEL)
    np.testing.assert_allclose(scaled.embedding, kernel_fit.embedding, atol=0.1)
    found, wanted = (ne.expected_weight(result, PAIRS) for result in (scaled, kernel_fit))
    np.testing.assert_allclose(found / unit, wanted, rtol=0.1)


def test_expected_weights_are_near_the_true_ones(kernel_fit):
    found, wanted = ne.expected_weight(kernel_fit, PAIRS), KERNEL[*PAIRS.T]
    assert np.corrcoef(found, wanted)[0, 1] > 0.9
    assert found.mean() == pytest.approx(wanted.mean(), rel=0.05)


def test_a_missing_edge_counts_as_weight_0_unless_the_edge_is_given():
    result = fit(7.0 * (GROUP[:, None] == GROUP))
    found = ne.expected_weight(result, PAIRS)
    np.testing.assert_allclose(found, 7 * ne.edge_probability(result, PAIRS), rtol=1e-5)
    np.testing.assert_allclose(ne.expected_weight(result, PAIRS, given_edge=True), 7, rtol=1e-5)
    assert found[WITHIN].min() > 5 and found[~WITHIN].max() < 2


def test_a_cycle_of_groups_predicts_the_direction_of_held_out_arcs():
    """Every node sends as much as it receives, so offsets alone cannot explain this."""
    group = np.arange(27) % 3
    arcs = np.argwhere((group[:, None] + 1) % 3 == group)
    held_out, kept = np.split(np.random.default_rng(0).permutation(arcs), [40])
    result = fit(ne.as_graph(kept, directed=True))
    forward, backward = (ne.edge_probability(result, p) for p in (held_out, held_out[:, ::-1]))
    assert forward.mean() > 0.5 and (forward > 3 * backward).all()


def test_unknown_arcs_count_as_neither():
    arcs = np.array([(a, b) for a, b in PAIRS[WITHIN]] + [(b, a) for a, b in PAIRS[WITHIN]])
    hidden, kept = np.split(np.random.default_rng(0).permutation(arcs), 2)
    unknown = fit(ne.as_graph(kept, directed=True, unknown=hidden))
    absent = fit(ne.as_graph(kept, directed=True))
    assert ne.edge_probability(unknown, hidden).mean() > 0.85
    assert ne.edge_probability(absent, hidden).mean() < 0.55
    assert ne.edge_probability(unknown, PAIRS[~WITHIN]).mean() < 0.1


def test_one_way_leaves_out_the_chance_of_a_returned_arc(kernel_fit):
    returned, unreturned = PAIRS[WITHIN], PAIRS[~WITHIN & (GROUP[PAIRS[:, 0]] == 0)]
    result = fit(ne.as_graph(np.r_[returned, returned[:, ::-1], unreturned], directed=True))
    assert ne.edge_probability(result, returned).mean() > 0.8
    assert ne.edge_probability(result, returned, one_way=True).mean() < 0.2
    assert ne.edge_probability(result, unreturned, one_way=True).mean() > 0.6
    with pytest.raises(ValueError, match="needs a directed graph"):
        ne.edge_probability(kernel_fit, PAIRS, one_way=True)


def test_only_cross_pairs_count_in_a_two_mode_graph():
    graph = nx.union(*(nx.complete_bipartite_graph(8, 12) for _ in "ab"), rename="ab")
    graph.remove_edge("a0", "a8")
    # Left as a non-edge, this one exception is all that the spare dimension has to explain.
    result = fit(ne.as_graph(graph, unknown=[("a0", "a8")]))
    assert result.graph.second_mode.sum() == 24
    held_out, across, one_mode = ne.edge_probability(
        result, [("a0", "a8"), ("a0", "b8"), ("a0", "a1")]
    )
    assert held_out > 0.9 and across < 0.1 and one_mode == 0
    # Were pairs of one mode non-edges, they would push these two nodes apart. The second axis is
    # spare, and holds only the prior's noise.
    first, alike, unlike = result.embedding[result.graph.rows(["a1", "a2", "b2"]), 0]
    assert abs(first - alike) < 0.3 * abs(first - unlike)
