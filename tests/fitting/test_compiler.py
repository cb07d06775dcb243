"""The compiler's settings change a step's speed, and not its result."""

import jax
import numpy as np

import netembed as ne
from netembed.fitting import rounds
from netembed.fitting.compiler import compiled
from netembed.graph.generators import planted_sparse


def test_steps_compiled_for_a_fit_match_those_under_a_plain_jit():
    config, seed = ne.Config(), np.zeros(2, np.uint32)
    network = ne.core.prepare(planted_sparse("distance", 3000, 3, 12).graph, config, pad=True)

    def three_steps(advance):
        state = compiled(rounds.begin, brief=True)(seed, None, network, np.int32(4), config)
        state = advance(seed, state, network, np.int32(3), config)
        return state.latent, state.params

    plain = three_steps(jax.jit(rounds.advance, static_argnames="config"))
    tuned = three_steps(compiled(rounds.advance, serial=True, donate="state"))
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, atol=2e-3), plain, tuned)
