import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes
from scipy.stats import ortho_group

from netembed.toolbox import alignment
from netembed.toolbox.alignment import common_rotations, procrustes


def test_procrustes_agrees_with_scipy_over_leading_axes():
    target, *points = np.random.default_rng(0).normal(size=(4, 30, 3))
    wanted = [orthogonal_procrustes(one, target)[0] for one in points]
    np.testing.assert_allclose(procrustes(np.array(points), target), wanted, atol=1e-10)


@pytest.mark.parametrize("enough", [1000, 50], ids=["all points", "a sample"])
def test_turned_and_mirrored_draws_are_brought_together(monkeypatch, enough):
    monkeypatch.setattr(alignment, "ENOUGH_POINTS", enough)
    rng, noise = np.random.default_rng(0), 0.3
    turns = ortho_group.rvs(3, size=40, random_state=rng).reshape(2, 20, 3, 3)
    draws = (rng.normal(size=(200, 3)) + noise * rng.normal(size=(2, 20, 200, 3))) @ turns
    aligned = draws @ common_rotations(draws)
    assert aligned.var(axis=(0, 1), ddof=1).mean() == pytest.approx(noise**2, rel=0.08)


@pytest.mark.parametrize("dim", [0, 1, 3])
def test_draws_that_span_nothing_still_get_orthogonal_matrices(dim):
    rotations = common_rotations(np.zeros((2, 3, 5, dim)))
    assert rotations.shape == (2, 3, dim, dim)
    assert np.allclose(rotations @ rotations.swapaxes(-1, -2), np.eye(dim))
