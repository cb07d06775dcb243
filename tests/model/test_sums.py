"""A sum in pieces is the whole sum."""

from dataclasses import replace

import jax
import numpy as np
import pytest

import netembed as ne
from netembed.graph.generators import planted_sparse
from netembed.model import sums


@pytest.fixture(params=[False, True])
def awkward(request):
    """Whether the graph is directed and weighted, and JAX set to double precision."""
    with jax.enable_x64(request.param):
        yield request.param


def test_pieces_give_the_value_and_gradient_of_the_whole(monkeypatch, awkward):
    monkeypatch.setattr(sums, "FEW_PARTNERS", 4096)
    monkeypatch.setattr(sums, "PIECE_RUNS", 256)
    graph = planted_sparse("distance", 700, 2, 12, directed=awkward).graph
    if awkward:
        graph.adjacency.data[:] = np.random.default_rng(0).lognormal(size=graph.adjacency.nnz)
        graph = replace(graph, weighted=True)
    config, key = ne.Config(max_dim=3), jax.random.key(0)
    network = ne.core.prepare(graph, config, pad=True)

    def likelihood(network):
        state, pairs = ne.init(key, network, config), ne.core.sample_pairs(key, network)
        return jax.value_and_grad(ne.log_likelihood, (0, 1))(
            state.params, state.latent, pairs, config
        )

    traced = [jax.jit(likelihood).trace(replace(network, in_pieces=on)) for on in (False, True)]
    assert [str(t.jaxpr).count("while[") for t in traced] == [0, 2]
    whole, pieces = (
        t.lower().compile()(replace(network, in_pieces=on))
        for t, on in zip(traced, (False, True), strict=True)
    )
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, 1e-3, 1e-2), whole, pieces)
