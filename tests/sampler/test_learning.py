"""The parts of θ's step that stand in for a library's, against that library."""

import jax
import numpy as np
import optax
import pytest

from netembed.sampler import learning


@pytest.mark.parametrize("stuck", [(0, 0, 0), (0, 1, 0), (0, 1, 1)])
def test_the_newton_solve_matches_numpy_even_with_parameters_at_their_bounds(stuck):
    rng = np.random.default_rng(0)
    for _ in range(20):
        # Two nearly equal columns make the ridge that the Newton step is for.
        slopes = rng.normal(size=(50, 1)) + rng.normal(size=(50, 3)) * [0.01, 0.01, 1]
        information, slope = slopes.T @ slopes / 50, rng.normal(size=3)
        matrix = information + np.diag(0.01 * np.diag(information) + 1e6 * np.array(stuck))
        expected = np.linalg.solve(matrix, slope)
        found = learning._solve(np.float32(matrix), np.float32(slope))
        np.testing.assert_allclose(found, expected, atol=1e-3 * np.abs(expected).max())


def test_the_normalised_step_is_novograd_without_momentum():
    rng = np.random.default_rng(0)
    gradients = [
        {"a": np.float32(scale * rng.normal(size=(3, 2))), "b": np.float32(rng.normal())}
        for scale in (1, 10, 0.1)
    ]
    novograd = optax.scale_by_novograd(b1=0.0, b2=1 - learning.FRESH, eps=learning.EPSILON)
    state, squares = novograd.init(gradients[0]), np.zeros(2, np.float32)
    for gradient in gradients:
        expected, state = novograd.update(gradient, state, gradient)
        squares, rates = learning._normalised_rates(squares, gradient, 1.0)
        found = optax.tree.mul(rates, gradient)
        jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, 1e-5), found, expected)
