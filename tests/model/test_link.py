"""The link at its sharpest."""

import jax
import jax.numpy as jnp
import numpy as np

import netembed as ne
from netembed.graph.generators import planted
from netembed.model.outputs import BOUNDS, link


def test_a_square_that_was_rounded_below_zero_counts_as_zero():
    params = {"tail": jnp.float32(0.5), "log_core": jnp.float32(BOUNDS["log_core"][0])}
    rounded, exact = (jax.value_and_grad(link, 1)(params, square) for square in (-0.02, 0.0))
    assert np.isfinite(rounded).all() and rounded == exact


def test_a_dense_plane_gets_the_link_of_a_distance():
    """With a blunt core, the tail bends to make up for it, and far pairs get too many edges."""
    truth = planted("distance", 4000, 2, 130)
    result = ne.fit(truth.graph, dim=2, progress=False)
    assert abs(result.params["tail"].mean() - 0.5) < 0.08
