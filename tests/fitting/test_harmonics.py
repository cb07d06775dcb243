import numpy as np
import pytest

import netembed as ne
from netembed.fitting.harmonics import DAMPING, harmonic_damping
from netembed.fitting.start import spectral_start
from netembed.graph.generators import planted


def test_hermite_polynomials_are_damped_and_a_weak_dimension_is_not():
    """They are the eigenvectors of a Gaussian link on normal positions."""
    x, y, weak = np.random.default_rng(0).standard_normal((3, 4000))
    vectors = np.column_stack([x, y, x * y, x**2 - 1, weak])
    found = harmonic_damping(vectors, np.array([0.6, 0.6, 0.36, 0.36, 0.3]))
    # Chance leaves an R² of about 0.001 on 4,000 rows.
    np.testing.assert_allclose(found, [1, 1, 0.6**DAMPING, 0.6**DAMPING, 1], atol=0.01)


def test_communities_are_not_harmonics_of_each_other():
    x, y = np.random.default_rng(0).choice([-1.0, 1.0], (2, 1000))
    found = harmonic_damping(np.column_stack([x, y, x * y]), np.array([0.7, 0.68, 0.66]))
    np.testing.assert_array_equal(found, 1)


@pytest.mark.parametrize("n", [62, 130])
def test_a_complete_graph_has_a_start(n):
    graph = ne.as_graph(1 - np.eye(n))
    assert np.all(spectral_start(graph, 16, np.random.default_rng(0), 3).scale > 0)


def test_a_dense_graph_starts_with_most_weight_on_its_own_dimensions():
    graph = planted("distance", 2000, 4, 120).graph
    squares = spectral_start(graph, 16, np.random.default_rng(0), 3).scale ** 2
    assert squares[:4].sum() > 0.6 * squares.sum()
