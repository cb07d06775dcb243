"""Equation 8 and its proximal step."""

import jax
import numpy as np
import pytest

import netembed as ne
from netembed.core import proximal_step
from netembed.model.penalty import EASING
from tests.model.literal import literal_penalty, problem, quickly_compiled, random_graph

N = 9
STRENGTHS = {"max_dim": 5, "group_penalty": 1.5, "lasso_penalty": 0.3}
CONFIGS = {
    "free": ne.Config.published(**STRENGTHS, hidden=(4, 2, 3)),
    "tied": ne.Config(**STRENGTHS, adaptive=False),
    "plain lasso": ne.Config.published(**STRENGTHS | {"group_penalty": 0.0}, hidden=(4,)),
}
penalty_and_slope = quickly_compiled(jax.value_and_grad(ne.penalty), static_argnums=2)


def some_params(config):
    """θ with first-layer columns from very short to long."""
    params = problem(random_graph(N, 0.4), config, pad=False)[1]
    params["hidden"]["Dense_0"]["kernel"] *= np.float32([[0], [0.1], [0.5], [1], [3]])
    return params


@pytest.mark.parametrize("name", CONFIGS)
def test_the_penalty_is_equation_8_with_a_finite_slope_at_zero(name):
    params = some_params(CONFIGS[name])
    value, slope = penalty_and_slope(params, N, CONFIGS[name])
    assert value == pytest.approx(literal_penalty(params, N, CONFIGS[name]), rel=1e-5)
    assert all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(slope))


def test_the_default_penalty_eases_for_long_columns():
    config = ne.Config(max_dim=5, lasso_penalty=0.0)
    params = some_params(config)
    lengths = np.linalg.norm(params["hidden"]["Dense_0"]["kernel"], axis=1)
    strengths = config.group_penalty * np.sqrt(N) * EASING / (EASING + lengths)
    assert penalty_and_slope(params, N, config)[0] == pytest.approx(strengths @ lengths, rel=1e-5)


@pytest.mark.parametrize("name", CONFIGS)
def test_the_proximal_step_is_the_minimiser(name):
    config, rng = CONFIGS[name], np.random.default_rng(0)
    params = some_params(config)
    rates = jax.tree.map(lambda _: np.float32(rng.uniform(0.1, 0.2)), params)
    found = quickly_compiled(proximal_step, static_argnums=3)(params, rates, N, config)
    found = jax.tree.map(lambda leaf: np.array(leaf, float), found)

    def objective():
        costs = jax.tree.map(lambda a, b, r: np.sum((a - b) ** 2) / (2 * r), found, params, rates)
        return literal_penalty(found, N, config) + sum(jax.tree.leaves(costs))

    # The objective is convex, so no better point nearby means none at all.
    least = objective()
    for leaf in jax.tree.leaves(found):
        singles = np.eye(leaf.size).reshape(leaf.size, *leaf.shape)
        for nudge in 1e-3 * np.r_[singles, -singles, rng.normal(size=(20, *leaf.shape))]:
            leaf += nudge
            assert objective() > least
            leaf -= nudge
    kept = np.abs(found["hidden"]["Dense_0"]["kernel"]).max(axis=1) > 1e-12
    assert not kept[1] or not config.group_penalty
    assert kept[-1]
