"""Narrower arrays hold the same model."""

from dataclasses import replace

import jax
import numpy as np

import netembed as ne
from netembed.fitting import narrowing, rounds
from netembed.fitting.compiler import compiled
from netembed.graph.generators import planted
from netembed.model.decoder import with_first_layer
from netembed.model.outputs import features, score
from netembed.model.pairs import take


def test_narrowing_keeps_every_pairs_odds():
    rng, config, dim = np.random.default_rng(0), ne.Config(), 3
    network = ne.core.prepare(planted("dot", 40, 2, 6, directed=True).graph, config)
    begin = compiled(rounds.begin, brief=True)
    state = jax.device_get(begin(np.zeros(2, np.uint32), None, network, np.int32(9), config))
    kernel, twist = 0.2 * rng.standard_normal((2, 16, 16), np.float32)
    kernel[dim:] = 0
    params = with_first_layer(state.params, kernel=kernel, bias=twist[0])
    mirror = np.float32([1, -1, 1, 1] * 4)
    params |= {"twist": twist, "current": twist[1], "mirror": mirror, "norm_gain": np.float32(0.5)}
    state = state._replace(params=params)

    def scores(state):
        rows = features(state.params, state.latent, config)
        found = score(state.params, take(rows, np.arange(20)), take(rows, np.arange(20, 40)))
        return np.stack([found.logit, *found.orientation])

    narrow = narrowing.narrowed(state, config)
    assert narrow.latent.z.shape == (40, 8)
    np.testing.assert_allclose(scores(narrow), scores(state), atol=0.01)


def test_a_fit_that_narrows_finds_the_dimension_and_resumes(monkeypatch, tmp_path):
    monkeypatch.setattr(narrowing, "LARGE", 0)
    graph, config = planted("distance", 300, 2, 20).graph, ne.Config(warmup=300, draws=10)
    monkeypatch.setattr("netembed.fitting.checkpoint.Checkpoint.remove", lambda self: None)
    path = tmp_path / "work.npz"
    whole, resumed = (ne.fit(graph, config=config, checkpoint=path) for _ in range(2))
    assert whole.dim == 2
    assert whole.params["mirror"].shape[-1] == 8 and whole.information.shape == (16,)
    assert replace(whole.config, chains=None, thin=None) == config
    np.testing.assert_array_equal(resumed.draws, whole.draws)
