import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import cdist

import netembed as ne
from netembed.inference import closeness
from netembed.inference.closeness import Kernel, Walk
from netembed.inference.draws import select_draws
from netembed.inference.geometry import metric
from netembed.toolbox import row_blocks
from netembed.toolbox.points import unit_rows


@pytest.fixture(autouse=True)
def several_threads(monkeypatch):
    monkeypatch.setattr(closeness, "KERNEL_ROWS", 10)
    monkeypatch.setattr(row_blocks, "ROWS", 10)


def summed_powers(graph, powers):
    step = graph.adjacency.toarray() / graph.degree[:, None]
    return sum(np.linalg.matrix_power(step, power) for power in powers)


def test_a_walk_sums_the_powers_of_the_transition_matrix():
    graph, values = ne.datasets.karate(), np.random.default_rng(0).normal(size=(34, 3))
    expected = summed_powers(graph, range(1, 4)) @ values
    assert np.allclose(Walk(graph).total(values, 3), expected, atol=1e-5)


@pytest.mark.parametrize("steps", [15, 60])
@pytest.mark.parametrize("make", [nx.karate_club_graph, lambda: nx.path_graph(80)])
def test_a_long_walk_leaves_out_no_more_than_it_may(make, steps):
    graph = ne.as_graph(nx.Graph(make().edges))
    error = Walk(graph).long_total(np.eye(graph.n_nodes), steps)
    error -= summed_powers(graph, range(steps + 1))
    # Scaled by the degrees the walk is symmetric, and no Chebyshev polynomial exceeds 1.
    root = np.sqrt(graph.degree)
    assert np.linalg.norm(root[:, None] * error / root, 2) <= closeness.LEFT_OUT * steps


def test_the_kernel_follows_its_formula(karate):
    one = select_draws(karate, [5])
    z = one.embedding @ metric(one)
    squares = cdist(z, z, "sqeuclidean")
    reach = np.sort(squares, axis=0)[int(0.3 * 34)]
    expected, kernel = unit_rows((reach / (reach + squares)) ** 2), Kernel(one, 34, 0.3, 8)
    # The landmarks come in random order.
    assert np.allclose(np.sort(kernel.mean()), np.sort(expected), atol=1e-3)
    assert np.allclose(kernel.projected(np.ones(34))[:, 0], expected.sum(axis=1), atol=1e-2)
