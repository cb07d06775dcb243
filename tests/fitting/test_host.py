"""Arranging the axes with NumPy does what the compiled function does."""

from dataclasses import replace

import jax
import numpy as np
import pytest

import netembed as ne
from netembed.fitting import rounds
from netembed.fitting.chains import state_shapes
from netembed.fitting.compiler import compiled
from netembed.fitting.host import HostArrange
from netembed.graph.attributes import score_attributes
from netembed.model.decoder import first_layer
from tests.model.literal import random_graph, random_variables

SEED, KEEP = np.uint32([3, 4]), np.int32(3)
CONFIGS = {"default": ne.Config(max_dim=4), "published": ne.Config.published(max_dim=4)}


def random_chain(config):
    graph = random_graph(40, 0.3, directed=True, weighted=True, unknown=True)
    network = ne.core.prepare(graph, config, pad=True)
    params, latent = random_variables(network, config)
    if config.base_prior:
        scores, _ = score_attributes(latent.z[:40, :2], graph.nodes)
        network = ne.core.prepare(replace(graph, attributes=scores), config, pad=True)
    rng = np.random.default_rng(0)
    state = jax.tree.map(
        lambda like: rng.uniform(0.5, 2, like.shape).astype(like.dtype),
        state_shapes(network, config),
    )
    latent = jax.tree.map(lambda leaf: leaf * network.present[:, None], latent)
    timing = {"steps": np.int32(100), "warmup": np.float32(200), "active": np.ones(4, np.float32)}
    return network, state._replace(latent=latent, params=state.params | params, **timing)


@pytest.mark.parametrize("config", CONFIGS.values(), ids=CONFIGS)
def test_the_host_agrees_with_the_compiled_function(config):
    network, state = random_chain(config)
    arguments = (SEED, state, network, KEEP, config)
    found = jax.device_get(HostArrange(serial=True)(*arguments))
    wanted = jax.device_get(compiled(rounds.arrange, brief=True)(*arguments))

    def compare(a, b):
        assert a.dtype == b.dtype
        # An axis may point either way.
        np.testing.assert_allclose(abs(a), abs(b), rtol=2e-3, atol=2e-4 * np.max(abs(a), initial=0))

    jax.tree.map(compare, found, wanted)
    units = [chain.latent.z @ first_layer(chain.params)["kernel"] for chain, _ in (found, wanted)]
    np.testing.assert_allclose(*units, atol=1e-3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("value", [np.nan, np.inf, 1e30])
def test_a_diverged_chain_is_reported_without_an_error_of_numpys(value):
    network, state = random_chain(CONFIGS["default"])
    state.latent.z[:5] = state.z_motion.momentum[:5] = value
    _, report = HostArrange(serial=True)(SEED, state, network, KEEP, CONFIGS["default"])
    assert not np.isfinite(report.temperature)
