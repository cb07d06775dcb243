"""Draws come back in the graph's order, however the chains number the nodes."""

import numpy as np

from netembed.core import Latent
from netembed.fitting.draws import Draws
from netembed.sampler.axes import Relevance


def test_positions_offsets_and_free_units_return_to_their_nodes():
    order, padding = np.array([3, 0, 4, 1, 2]), [-1, -1, -1]
    # Every entry is the number that its node has in the graph.
    rows = np.r_[order, padding][None].astype(np.float32)
    wide = np.repeat(rows[..., None], 4, axis=2)
    draws, relevance = Draws(np.argsort(order)), Relevance(*np.zeros((2, 1, 4, 4)))
    params = {"units": {"kernel": wide, "bias": rows}}
    draws.add(Latent(wide, wide[..., :1]), params, relevance, dim=2, capacity=1)

    (z, offsets), params, _ = draws.stored()
    assert z.shape == (1, 1, 5, 2)
    for found in (z, offsets, params["units"]["kernel"], params["units"]["bias"][..., None]):
        assert (found == np.arange(5)[:, None]).all()
