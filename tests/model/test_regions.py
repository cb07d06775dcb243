"""Numbering the nodes by where they lie makes the partners less noisy, and adds no bias."""

from dataclasses import replace

import jax
import numpy as np
import pytest

import netembed as ne
from netembed.core import all_pairs, sample_pairs
from netembed.graph.attributes import score_attributes
from netembed.graph.generators import planted, planted_sparse
from netembed.model.likelihood import likelihood_parts
from netembed.model.network import GROUP
from netembed.model.pairs import take
from netembed.model.regions import in_regions, order_by_cell, with_lottery_rows
from tests.model.literal import problem, quickly_compiled, random_graph

SAMPLES, N = 400, 150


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
    "kind", [{"directed": True, "weighted": True}, {"two_mode": True}], ids=str
)
def test_the_log_density_does_not_depend_on_the_numbers(kind):
    graph, rng = random_graph(N, 0.08, hub=True, **kind), np.random.default_rng(0)
    graph = replace(graph, attributes=score_attributes(rng.normal(size=(N, 2)), graph.nodes)[0])
    config = ne.Config(max_dim=3, non_edge_weight=1.0, edge_prior=0.7, partners=32)
    network, params, latent = problem(graph, config, pad=True)
    renumbered, number = in_regions(network, rng.permutation(N))
    assert (number != np.arange(N)).any()

    @quickly_compiled
    def densities(latent, network):
        # So few listed pairs are all read in a sample, through their runs.
        sample, exact = sample_pairs(jax.random.key(0), network), all_pairs(network)
        by_runs = likelihood_parts(params, latent, sample, config)[1]
        terms = ne.log_likelihood, ne.log_prior
        return [by_runs, *(term(params, latent, exact, config) for term in terms)]

    found = densities(take(latent, np.r_[np.argsort(number), N : len(latent.z)]), renumbered)
    np.testing.assert_allclose(found, densities(latent, network), rtol=1e-4)


def placed(truth):
    """The plain network, the same in regions by the true positions, and each new number's node."""
    network = ne.core.prepare(truth.graph, pad=True)
    regional, number = in_regions(network, order_by_cell(truth.positions > 0))
    return network, regional, np.argsort(number)


def test_sorting_lowers_the_noise_of_a_smooth_sum_and_keeps_its_mean():
    truth = planted("distance", 900, 2, 12, spread=0.3)
    (network, regional, order), values = placed(truth), truth.positions[:, 0]
    plain, ordered = estimates(network, values), estimates(regional, values[order])
    assert_unbiased(ordered, values.sum())
    # A normal variable's sign explains 64% of its variance.
    assert ordered.var() < 0.6 * plain.var()


def test_regions_lower_the_noise_of_a_nodes_expected_degree_and_keep_its_mean():
    truth = planted("distance", 1024, 4, 60, spread=0.3)
    network, regional, order = placed(truth)
    assert len(regional.lottery.size) == 16
    assert jax.tree.map(np.shape, regional) == jax.tree.map(np.shape, with_lottery_rows(network))

    # One node of each group, with everyone.
    pairs = np.stack(np.broadcast_arrays(order[32::64, None], order), axis=-1)
    chances = truth.probability(pairs.reshape(-1, 2)).reshape(16, -1)
    near = estimates(regional, chances)
    anywhere = estimates(network, chances[:, np.argsort(order)])
    assert_unbiased(near, chances.sum(axis=1))
    assert np.median(near.var(axis=0) / anywhere.var(axis=0)) < 0.5


@pytest.mark.parametrize("reach", [3, 20], ids=["sparse", "dense"])
def test_few_neighbours_share_their_partners_even_if_the_graph_is_in_order(reach):
    nodes = np.arange(2048)
    ring = [np.column_stack([nodes, np.roll(nodes, by + 1)]) for by in range(reach)]
    network = ne.core.prepare(ne.as_graph(np.concatenate(ring), nodes=range(2048)))
    regional, _ = in_regions(network, nodes)
    shared = [np.mean(each.node // GROUP == each.partner // GROUP) for each in (network, regional)]
    assert shared[0] > 0.8 and shared[1] < 3 * GROUP / 2048


def test_a_large_sparse_graphs_lottery_has_one_row():
    network = ne.core.prepare(planted_sparse("distance", 70_000, 3, 20).graph, pad=True)
    assert len(with_lottery_rows(network).lottery.size) == 1


def test_a_pattern_in_the_order_of_the_nodes_does_not_add_noise():
    ring = np.column_stack([np.arange(1024), np.roll(np.arange(1024), 1)])
    network = ne.core.prepare(ne.as_graph(ring, nodes=range(1024)))
    alternating = estimates(network, (-1.0) ** np.arange(1024))
    # Independent partners would give this, and partners in step with the pattern 32 times as much.
    assert alternating.var() < 2 * 1024**2 / network.n_partners
