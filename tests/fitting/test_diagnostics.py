from dataclasses import replace

import jax
import numpy as np
import pytest
from numpyro.diagnostics import autocovariance, effective_sample_size, split_gelman_rubin
from scipy.signal import lfilter
from scipy.special import expit
from scipy.stats import ortho_group

import netembed as ne
from netembed.fitting.diagnostics import r_hat_and_ess, watched_pairs
from netembed.fitting.predict import probability_draws
from netembed.graph.generators import planted
from netembed.model.decoder import first_layer, with_first_layer


@pytest.fixture(scope="module")
def fit():
    """A fit with its draws dealt among the chains at random, so that they agree."""
    result = ne.fit(ne.datasets.karate(), dim=2)
    shape = result.draws.shape[:2]
    order = np.random.default_rng(0).permutation(np.prod(shape)).reshape(shape)
    return keep(result, np.unravel_index(order, shape))


def keep(result, index):
    """The result with the chains and draws that `index` picks."""
    draws, offsets, params = jax.tree.map(
        lambda leaf: leaf[index], (result.draws, result.offsets, result.params)
    )
    return replace(result, draws=draws, offsets=offsets, params=params)


def test_effective_sample_size_of_an_autoregression():
    chains, draws, series, memory = 2, 2000, 200, 0.6
    noise = np.random.default_rng(0).normal(size=(chains, draws, series))
    r_hat, ess = r_hat_and_ess(lfilter([1], [1, -memory], noise, axis=1))
    # The estimator itself is biased by a few percent at this length.
    assert np.median(ess) == pytest.approx(chains * draws * (1 - memory) / (1 + memory), rel=0.06)
    assert r_hat.max() < 1.01


def test_r_hat_of_chains_a_standard_deviation_apart():
    traces = np.random.default_rng(0).normal(size=(2, 2000, 100))
    traces[1] += 1
    # The four half chains have the means 0, 0, 1 and 1, whose variance is a third.
    r_hat = r_hat_and_ess(traces)[0]
    assert abs(r_hat.mean() - (4 / 3) ** 0.5) < 4 * r_hat.std() / 10


@pytest.mark.parametrize(("chains", "draws"), [(1, 51), (2, 4), (4, 30)])
def test_the_figures_of_short_chains_are_numpyros_r_hat_and_geyers_sum(chains, draws):
    traces = np.random.default_rng(0).normal(size=(chains, draws, 50)).cumsum(axis=1)
    r_hat, ess = r_hat_and_ess(traces)
    np.testing.assert_allclose(r_hat, split_gelman_rubin(traces))
    covariance = autocovariance(traces, axis=1).mean(axis=0)
    within, total = covariance[0], covariance[0]
    if chains > 1:
        within, total = within * draws / (draws - 1), total + traces.mean(axis=1).var(0, ddof=1)
    correlations = 1 - (within - covariance) / total
    time, least = 1 + 2 * correlations[1], np.inf
    for lag in range(2, draws - 1, 2):
        least = np.clip(correlations[lag] + correlations[lag + 1], 0, least)
        time += 2 * least
    ordinary = time > 1
    assert ordinary.sum() > 25
    np.testing.assert_allclose(ess[ordinary], chains * draws / time[ordinary])


def test_the_effective_sample_size_of_long_chains_is_numpyros():
    traces = lfilter([1], [1, -0.6], np.random.default_rng(0).normal(size=(2, 2000, 50)), axis=1)
    # NumPyro's releases end the sum differently. That moves a time of 4 by about one correlation
    # past the cut, whose standard error is the root of (1 + 0.6²) / (1 - 0.6²) / 4,000.
    error = (1.36 / 0.64 / 4000) ** 0.5 / 4
    ratio = r_hat_and_ess(traces)[1] / effective_sample_size(traces)
    assert np.median(abs(ratio - 1)) < error


def test_a_constant_has_no_monte_carlo_error():
    r_hat, ess = r_hat_and_ess(np.ones((2, 10, 3)))
    assert r_hat.tolist() == [1] * 3 and ess.tolist() == [20] * 3


@pytest.mark.parametrize("options", [{}, {"directed": True}, {"two_mode": True}])
def test_watched_pairs_could_be_linked(options):
    graph = planted("distance", 200, 2, 8, **options).graph
    rows, linked = watched_pairs(graph, 100)
    np.testing.assert_array_equal(linked, graph.adjacency.toarray()[*rows.T] != 0)
    assert min(linked.sum(), (~linked).sum()) > 80
    side = np.arange(200) if graph.second_mode is None else graph.second_mode
    assert np.all(side[rows[:, 0]] != side[rows[:, 1]])


def test_the_traces_are_the_log_odds_of_the_pairs(fit):
    watched = fit.diagnostics
    chance = probability_draws(fit, watched.rows)
    np.testing.assert_allclose(expit(watched.log_odds), chance, atol=1e-6)
    assert watched.converged and f"R-hat {watched.r_hat:.2f}" in repr(fit)


def test_rotating_one_chain_changes_nothing(fit):
    turns = np.stack([np.eye(2), ortho_group.rvs(2, random_state=0)])[:, None].astype(np.float32)
    turns = np.resize(turns, (len(fit.draws), 1, 2, 2))
    kernel = turns.swapaxes(-1, -2) @ first_layer(fit.params)["kernel"]
    params = with_first_layer(fit.params, kernel=kernel)
    turned = replace(fit, draws=fit.draws @ turns, params=params)
    np.testing.assert_allclose(turned.diagnostics.pair_r_hat, fit.diagnostics.pair_r_hat, atol=1e-3)


@pytest.mark.parametrize(("nodes", "extent"), [(slice(None), "most"), (slice(0, 1), "some")])
def test_the_summary_says_when_chains_disagree(fit, nodes, extent):
    offsets = fit.offsets.copy()
    offsets[0, :, nodes] -= 6
    apart = replace(fit, offsets=offsets)
    assert not apart.diagnostics.converged
    assert f"The chains disagree on {extent} pairs" in repr(apart)
    assert "disagree" in apart._repr_html_()


def test_one_chain_is_compared_with_itself(fit):
    assert "halves of the only chain" in repr(keep(fit, np.s_[:1]))


def test_too_few_draws_are_not_called_converged(fit):
    short = keep(fit, np.s_[:, :3])
    assert not short.diagnostics.converged and np.isnan(short.diagnostics.r_hat)
    assert "cannot be judged" in repr(short)


def test_notes_stay_text_in_jupyter(fit):
    html = replace(fit, notes=("'<script>' has no link.",))._repr_html_()
    assert "&lt;script&gt;" in html and "<script>" not in html
