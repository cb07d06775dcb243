"""Numbering the nodes by where they lie makes the partners less noisy, and adds no bias."""

from dataclasses import replace

import jax
import numpy as np
import pytest

import netembed as ne
from netembed.core import all_pairs, sample_pairs
from netembed.graph.attributes import score_attributes
from netembed.graph.generators import planted, planted_sparse
from netembed.model.pairs import take
from netembed.model.regions import count_regions, order_by_cell, renumbered, with_regions
from tests.model.literal import problem, quickly_compiled, random_graph

SAMPLES = 400


def estimates(network, values):
    """(samples, groups): each group's estimate of the sum of its row of `values`, or of all."""

    def sample(key):
        pairs = sample_pairs(key, network)
        return pairs.partners, pairs.multiplicity

    keys = jax.random.split(jax.random.key(0), SAMPLES)
    partners, weights = map(np.asarray, quickly_compiled(jax.vmap(sample))(keys))
    values = np.broadcast_to(values, (partners.shape[1], values.shape[-1]))
    return (weights * np.take_along_axis(values[None], partners, axis=2)).sum(axis=2)


def assert_unbiased(found, wanted):
    assert (abs(found.mean(axis=0) - wanted) <= 4.5 * found.std(axis=0) / SAMPLES**0.5).all()


def test_consecutive_cells_differ_in_one_sign():
    signs = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(bool)
    assert (np.diff(signs[order_by_cell(signs)], axis=0).sum(axis=1) == 1).all()


@pytest.mark.parametrize(
    "kind", [{"directed": True, "weighted": True, "unknown": True}, {"two_mode": True}], ids=str
)
def test_the_log_density_does_not_depend_on_the_numbers(kind):
    graph, rng = random_graph(50, 0.2, hub=True, **kind), np.random.default_rng(0)
    graph = replace(graph, attributes=score_attributes(rng.normal(size=(50, 2)), graph.nodes)[0])
    config = ne.Config(max_dim=3, non_edge_weight=1.0, edge_prior=0.7)
    network, params, latent = problem(graph, config, pad=True)
    order = rng.permutation(50).astype(np.int32)

    @quickly_compiled
    def densities(latent, network):
        # So small a graph's sample is every pair, read through its runs.
        samples = all_pairs(network), sample_pairs(jax.random.key(0), network)
        terms = ne.log_likelihood, ne.log_prior
        return [term(params, latent, pairs, config) for term in terms for pairs in samples]

    moved = take(latent, np.r_[order, 50 : len(latent.z)])
    found = densities(moved, renumbered(network, order))
    np.testing.assert_allclose(found, densities(latent, network), rtol=1e-4)


def test_sorting_lowers_the_noise_of_a_smooth_sum_and_keeps_its_mean():
    truth = planted("distance", 900, 2, 12, spread=0.3)
    network, order = ne.core.prepare(truth.graph, pad=True), order_by_cell(truth.positions > 0)
    values = truth.positions[:, 0]
    plain, ordered = (
        estimates(network, values),
        estimates(renumbered(network, order), values[order]),
    )
    assert_unbiased(ordered, values.sum())
    # A normal variable's sign explains 64% of its variance.
    assert ordered.var() < 0.6 * plain.var()


def test_regions_lower_the_noise_of_a_nodes_expected_degree_and_keep_its_mean():
    truth = planted("distance", 1024, 4, 60, spread=0.3)
    network, order = ne.core.prepare(truth.graph, pad=True), order_by_cell(truth.positions > 0)
    regional = renumbered(network, order)
    assert len(regional.lottery.size) == 16
    assert jax.tree.map(np.shape, regional) == jax.tree.map(np.shape, with_regions(network))

    # One node of each group, with everyone.
    pairs = np.stack(np.broadcast_arrays(order[32::64, None], order), axis=-1)
    chances = truth.probability(pairs.reshape(-1, 2)).reshape(16, -1)
    near = estimates(regional, chances)
    anywhere = estimates(network, chances[:, np.argsort(order)])
    assert_unbiased(near, chances.sum(axis=1))
    assert np.median(near.var(axis=0) / anywhere.var(axis=0)) < 0.5


def test_a_large_sparse_graph_has_one_region():
    network = ne.core.prepare(planted_sparse("distance", 70_000, 3, 20).graph, pad=True)
    assert count_regions(network) == 1


def test_a_pattern_in_the_order_of_the_nodes_does_not_add_noise():
    ring = np.column_stack([np.arange(1024), np.roll(np.arange(1024), 1)])
    network = ne.core.prepare(ne.as_graph(ring, nodes=range(1024)))
    alternating = estimates(network, (-1.0) ** np.arange(1024))
    # Independent partners would give this, and partners in step with the pattern 32 times as much.
    assert alternating.var() < 2 * 1024**2 / network.n_partners
