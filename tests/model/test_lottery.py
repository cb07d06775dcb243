"""A sorted lottery gives every sample partners from all parts of the space, and adds no bias."""

from dataclasses import replace

import jax
import numpy as np

import netembed as ne
from netembed.core import sample_pairs
from netembed.graph.generators import planted
from netembed.model.lottery import cells_of, sorted_lottery
from tests.model.literal import quickly_compiled

SAMPLES = 400


def estimates(network, values):
    """Each sample's estimate of the sum of `values`, by the first group's partners."""

    def estimate(key):
        pairs = sample_pairs(key, network)
        return pairs.multiplicity[0] @ jax.numpy.asarray(values, np.float32)[pairs.partners[0]]

    keys = jax.random.split(jax.random.key(0), SAMPLES)
    return np.asarray(quickly_compiled(jax.vmap(estimate))(keys), float)


def test_consecutive_cells_differ_in_one_sign():
    signs = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(bool)
    cells = cells_of(signs)
    assert sorted(cells) == list(range(256))
    assert (np.diff(signs[np.argsort(cells)], axis=0).sum(axis=1) == 1).all()


def test_sorting_lowers_the_noise_of_a_smooth_sum_and_keeps_its_mean():
    truth = planted("distance", 900, 2, 12, spread=0.3)
    network = ne.core.prepare(truth.graph, pad=True)
    z = np.pad(truth.positions, ((0, len(network.present) - 900), (0, 0)))
    lottery = sorted_lottery(network.lottery, network.lottery_size, cells_of(z > 0))
    plain, ordered = (
        estimates(each, z[:, 0]) for each in (network, replace(network, lottery=lottery))
    )
    assert abs(ordered.mean() - z[:, 0].sum()) < 4 * ordered.std() / SAMPLES**0.5
    # A normal variable's sign explains 64% of its variance.
    assert ordered.var() < 0.6 * plain.var()


def test_a_pattern_in_the_order_of_the_nodes_does_not_add_noise():
    ring = np.column_stack([np.arange(1024), np.roll(np.arange(1024), 1)])
    network = ne.core.prepare(ne.as_graph(ring, nodes=range(1024)))
    alternating = estimates(network, (-1.0) ** np.arange(1024))
    # Independent partners would give this, and partners in step with the pattern 32 times as much.
    assert alternating.var() < 2 * 1024**2 / network.n_partners
