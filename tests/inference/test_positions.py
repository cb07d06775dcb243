from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ortho_group

import netembed as ne
from netembed.graph.core import Graph


@pytest.mark.parametrize("noise", ["normal", "laplace"])
def test_regions_from_few_draws_hold_a_fresh_one(karate, noise):
    n, rng = 5000, np.random.default_rng(0)
    z = getattr(rng, noise)(size=(41, n, 3)) @ rng.normal(size=(3, 3))
    result = replace(karate, graph=Graph(list(range(n)), None), draws=z[1:].reshape(2, 20, n, 3))
    for axes in ([0, 1, 2], [2, 0]):
        held = ne.credible_regions(result, axes=axes).contains(z[0][:, axes])
        assert held.mean() == pytest.approx(0.9, abs=4 * (0.09 / n) ** 0.5)


def test_semi_axes_end_on_the_boundary(karate):
    regions = ne.credible_regions(karate)
    ends = regions.semi_axes.transpose(2, 0, 1)
    assert regions.contains(regions.centre + 0.99 * ends).all()
    assert not regions.contains(regions.centre + 1.01 * ends).any()
    with pytest.raises(ValueError, match="below the dimension 2"):
        ne.credible_regions(karate, axes=(1, 2))


def test_any_fit_has_regions_that_hold_its_draws(any_fit):
    assert ne.credible_regions(any_fit).contains(any_fit.draws).mean() >= 0.89


def test_the_posterior_of_a_function_leaves_the_draws_alone(karate):
    def careless(z):
        z *= 2
        return z[:3]

    before, summary = karate.draws.copy(), ne.posterior(karate, careless)
    assert np.array_equal(karate.draws, before)
    assert np.allclose(summary.mean, 2 * karate.embedding[:3], atol=1e-5)
    assert np.array_equal(summary.draws, 2 * before[:, :, :3])
    inside = (summary.low <= summary.draws) & (summary.draws <= summary.high)
    assert inside.mean() == pytest.approx(0.9, abs=0.02)


def test_a_turned_and_shuffled_copy_is_aligned_by_id(karate):
    copy = np.c_[karate.embedding, np.zeros(34)] @ ortho_group.rvs(3, random_state=0) + 5
    table = pd.DataFrame(copy, karate.nodes).sample(frac=1, random_state=0).rename({7: "7"})
    aligned = ne.align(karate, table)
    assert (aligned.only_source, aligned.only_reference) == ((7,), ("7",))
    assert aligned.residual < 1e-5 and np.isnan(aligned.distance).sum() == 1
    assert np.allclose(aligned.embedding, copy, atol=1e-5)
    assert np.allclose(aligned.draws.mean(axis=(0, 1)), copy, atol=1e-4)


def test_unrelated_embeddings_do_not_align(fitted):
    first, second = np.random.default_rng(0).normal(size=(2, 2000, 3))
    assert ne.align(first, second).residual == pytest.approx(2**0.5, abs=0.05)
    assert ne.align(fitted("flat"), fitted("flat")).residual == 0
    with pytest.raises(ValueError, match="share 0 ids"):
        ne.align(fitted("directed"), fitted("plain"))
