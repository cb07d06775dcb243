"""Sums over sampled pairs, and their one-sided gradients, are unbiased."""

import jax
import numpy as np
import pytest
from jax.flatten_util import ravel_pytree

import netembed as ne
from netembed.core import all_pairs, sample_pairs
from netembed.graph.generators import planted
from netembed.model.network import PER_RUN
from tests.model.literal import problem, quickly_compiled, random_graph

SAMPLES = 600
CASES = {
    "default, two-mode, padded": (
        (140, 0.5, {"two_mode": True}),
        ne.Config(max_dim=2, partners=16, edge_prior=0.5),
        True,
    ),
    "directed, weighted, partly unknown": (
        (90, 0.3, {"directed": True, "weighted": True, "unknown": True}),
        ne.Config(max_dim=2, partners=16, edge_prior=0.5, non_edge_prior=0.5),
        False,
    ),
    "free, directed": (
        (70, 0.3, {"directed": True}),
        ne.Config.published(max_dim=2, hidden=(3,), partners=50),
        False,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_sampled_value_and_gradient_have_the_exact_mean(name):
    (n, density, kind), config, pad = CASES[name]
    network, params, latent = problem(random_graph(n, density, **kind), config, pad)
    if config.adaptive:
        assert network.runs.size.max() > PER_RUN, "the graph is too small for edges to be sampled"

    def log_density(params, latent, pairs):
        arguments = (params, latent, pairs, config)
        return ne.log_likelihood(*arguments) + ne.log_prior(*arguments)

    def value_and_gradient(pairs):
        return ravel_pytree(jax.value_and_grad(log_density, (0, 1))(params, latent, pairs))[0]

    @quickly_compiled
    def evaluate(network):
        keys = jax.random.split(jax.random.key(0), SAMPLES)
        sampled = jax.lax.map(lambda key: value_and_gradient(sample_pairs(key, network)), keys)
        return value_and_gradient(all_pairs(network)), sampled

    exact, sampled = (np.asarray(values, float) for values in evaluate(network))
    error = sampled.std(axis=0) / np.sqrt(SAMPLES) + 1e-4 * (1 + np.abs(exact))
    assert np.median(5 * error[exact != 0] / np.abs(exact[exact != 0])) < 0.25
    # With under 1,000 entries, a false alarm has a chance below 0.001.
    assert np.max(np.abs(sampled.mean(axis=0) - exact) / error) < 5


def test_in_rotation_every_neighbour_has_its_full_weight_after_a_few_steps():
    network, steps = ne.core.prepare(planted("random", 500, 0, 60, spread=1).graph), 64
    read = PER_RUN * np.bincount(network.runs.node, minlength=500)
    stride = np.maximum(network.degree / read.clip(1), 1)
    assert stride.max() > 5

    def weights(turn):
        listed = sample_pairs(jax.random.key(turn), network, turn).listed
        return jax.numpy.zeros((500, 500)).at[listed.node, listed.partner].add(listed.multiplicity)

    total = np.asarray(quickly_compiled(jax.vmap(weights))(np.arange(steps))).sum(axis=0)
    # The error is counted in readings. At random, a hub's would have a standard deviation of 3.
    error = np.abs(total[network.node, network.partner] - steps) / stride[network.node]
    assert error.max() < 2
    assert np.count_nonzero(total) == network.n_listed
