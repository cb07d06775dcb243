"""The public `init` and `step`: pure, compiled once, portable, and enough to learn a graph."""

import re
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from scipy.stats import spearmanr

import netembed as ne
from netembed.core import all_pairs, arrange_axes, prepare
from netembed.graph.generators import planted
from tests.model.literal import Literal, quickly_compiled, random_graph

DEFAULT = ne.Config()
PUBLISHED = ne.Config.published(max_dim=3, hidden=(4, 4))
KEY = jax.random.key(0)
STEPS = 600


def begin(key, network, config):
    return quickly_compiled(ne.init, static_argnums=2)(key, network, config)


def assert_close(found, wanted, tolerance=1e-4):
    close = partial(np.testing.assert_allclose, rtol=tolerance, atol=tolerance)
    jax.tree.map(close, found, wanted)


@pytest.fixture(scope="module")
def run():
    """Two default chains from random starts, under `jit`, `vmap` and `scan`."""
    truth = planted("distance", 60, 2, degree=14)
    network = prepare(truth.graph, DEFAULT)
    keys = jax.random.split(KEY, (2, STEPS))

    def chain(keys):
        def advance(state, key):
            moved, info = ne.step(key, state, network, DEFAULT)
            return moved, (moved, info)

        return jax.lax.scan(advance, ne.init(keys[0], network, DEFAULT), keys)[1]

    states, info = jax.device_get(jax.jit(jax.vmap(chain))(keys))
    traces = []

    @quickly_compiled
    def step(key, state, network):
        traces.append(1)
        return ne.step(key, state, network, DEFAULT)

    def state_at(chain, index):
        return jax.tree.map(lambda leaf: leaf[chain, index], states)

    return SimpleNamespace(**locals())


def test_init_and_step_alone_learn_a_planted_graph(run):
    pairs = np.column_stack(np.triu_indices(60, 1))[::5]
    for chain in range(2):
        draws = [run.state_at(chain, index) for index in range(STEPS - 200, STEPS, 20)]
        models = [Literal(run.truth.graph, DEFAULT, s.params, s.latent) for s in draws]
        found = [np.mean([model.probability(*pair) for model in models]) for pair in pairs]
        wanted = run.truth.probability(pairs)
        assert spearmanr(found, wanted).statistic > 0.85
        assert np.mean(found) == pytest.approx(wanted.mean(), rel=0.15)
    assert run.info.temperature[:, -200:].mean() == pytest.approx(1, abs=0.25)


def test_a_step_under_vmap_and_scan_is_the_plain_step(run):
    for chain, index in [(0, 5), (1, 400)]:
        state, info = run.step(run.keys[chain, index], run.state_at(chain, index - 1), run.network)
        batched = run.state_at(chain, index)
        assert_close((state.latent, state.params), (batched.latent, batched.params), 2e-3)
        assert info.log_density == pytest.approx(run.info.log_density[chain, index], rel=1e-4)


def test_step_compiles_once_from_init_on_and_for_other_data(run):
    state = begin(KEY, run.network, DEFAULT)
    other = replace(run.network, share=run.network.share / 2)
    for key, network in zip(run.keys[0], [run.network, run.network, other], strict=False):
        state, _ = run.step(key, state, network)
    assert len(run.traces) == 1 and state.steps == 3


@pytest.mark.parametrize("weight", ["likelihood_weight", "edge_prior", "group_penalty"])
def test_each_public_term_is_in_the_default_step(run, weight):
    assert getattr(DEFAULT, weight) > 0
    arguments = (KEY, run.state_at(0, 300), run.network)
    changed = replace(DEFAULT, **{weight: getattr(DEFAULT, weight) / 2})
    before = run.step(*arguments)[0]
    after = quickly_compiled(ne.step, static_argnums=3)(*arguments, changed)[0]

    def watched(state):
        first_layer = state.params["hidden"]["Dense_0"]["kernel"]
        return first_layer if weight == "group_penalty" else state.latent.z

    assert np.abs(watched(after) - watched(before)).max() > 1e-5


def test_the_published_step_is_the_papers_update_and_follows_schedules():
    config = replace(
        PUBLISHED,
        group_penalty=0.0,
        lasso_penalty=0.0,
        step_size=optax.linear_schedule(0.1, 0.0, 10),
        friction=lambda count: 1.0 + count,
        temperature=lambda count: jnp.where(count < 4, 1.0, 0.0),
        learning_rate=lambda count: 1 / (1 + count),
    )
    epsilon, eta, gamma = 0.06, 5.0, 0.2  # at step 4, where the temperature is 0
    graph = random_graph(9, 0.4)
    network = prepare(graph, config)

    @quickly_compiled
    def both_ways(key):
        state, pairs = ne.init(key, network, config), all_pairs(network)
        momentum = jax.random.normal(key, state.latent.z.shape)
        state = state._replace(
            steps=jnp.int32(4), z_motion=state.z_motion._replace(momentum=momentum)
        )

        def density(z):
            arguments = (state.params, state.latent._replace(z=z), pairs, config)
            return ne.log_likelihood(*arguments) + ne.log_prior(*arguments)

        velocity = (1 - epsilon * eta) * momentum + epsilon * jax.grad(density)(state.latent.z)
        latent = state.latent._replace(z=state.latent.z + epsilon * velocity)
        slope = jax.grad(ne.log_likelihood)(state.params, latent, pairs, config)
        params = jax.tree.map(lambda p, g: p + gamma * g / graph.n_edges, state.params, slope)
        moved, info = ne.step(key, state, network, config)
        return (moved.latent, moved.params, info.log_density), (
            latent,
            params,
            density(state.latent.z),
        )

    assert_close(*both_ways(KEY))


@pytest.mark.parametrize(
    "config",
    [ne.Config(step_size=optax.cosine_decay_schedule(0.5, 100, 0.1)), PUBLISHED],
    ids=["default", "published"],
)
def test_step_lowers_for_every_platform_in_full_float32_without_callbacks(config):
    """With 64-bit types switched on, as NumPyro's users often have them."""
    graph = random_graph(9, 0.4, directed=True, weighted=True, unknown=True)
    network = prepare(graph, config)

    def first_step(key):
        state, info = ne.step(key, ne.init(key, network, config), network, config)
        return arrange_axes(jnp.float32(0.5), state, network, config, keep=2), info

    with jax.enable_x64(True):
        exported = jax.export.export(jax.jit(first_step), platforms=["cpu", "cuda", "tpu"])(KEY)
    assert {str(leaf.dtype) for leaf in exported.out_avals} == {"float32", "int32"}
    assert not re.search(r"custom_call @\w*callback", exported.mlir_module())
    products = re.findall(r"stablehlo.dot_general .*", exported.mlir_module())
    assert products and all("[HIGHEST, HIGHEST]" in product for product in products)
