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


@pytest.mark.parametrize("start", [False, True])
def test_a_walk_sums_the_powers_of_the_transition_matrix(start):
    graph, values = ne.datasets.karate(), np.random.default_rng(0).normal(size=(34, 3))
    step = graph.adjacency.toarray() / graph.degree[:, None]
    powers = sum(np.linalg.matrix_power(step, power) for power in range(1 - start, 4))
    assert np.allclose(Walk(graph).total(values, 3, start=start), powers @ values, atol=1e-5)


def test_the_kernel_follows_its_formula(karate):
    one = select_draws(karate, [5])
    z = one.embedding @ metric(one)
    squares = cdist(z, z, "sqeuclidean")
    reach = np.sort(squares, axis=0)[int(0.3 * 34)]
    expected, kernel = unit_rows((reach / (reach + squares)) ** 2), Kernel(one, 34, 0.3, 8)
    # The landmarks come in random order.
    assert np.allclose(np.sort(kernel.mean()), np.sort(expected), atol=1e-3)
    assert np.allclose(kernel.projected(np.ones(34))[:, 0], expected.sum(axis=1), atol=1e-2)
