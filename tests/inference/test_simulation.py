from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy.special import logit

import netembed as ne
from netembed.inference import simulation
from netembed.inference.draws import thinned


def test_simulated_pairs_follow_their_probabilities(any_fit, every_pair):
    one, times = thinned(any_fit, 1), 150
    graphs = [ne.simulate(one, seed) for seed in range(times)]
    counts, chance = sum(graph.adjacency.toarray() > 0 for graph in graphs), every_pair(one)
    assert not counts[chance == 0].any()
    # Pearson's statistic has mean 1; even rare pairs give its mean an sd under 0.1 here.
    usable = (times * chance > 1) & (chance < 0.99)
    squares = (counts - times * chance)[usable] ** 2 / (times * chance * (1 - chance))[usable]
    assert squares.mean() == pytest.approx(1, abs=0.3)
    assert counts.sum() == pytest.approx(times * chance.sum(), abs=6 * counts.sum() ** 0.5)


def test_rare_and_likely_trials_succeed_at_their_rates():
    chance, times = np.array([1e-4, 0.9 * simulation.RARE, 1.1 * simulation.RARE, 0.5]), 2_000_000
    places = simulation._successes(np.tile(logit(chance), times), np.random.default_rng(0))
    expected = times * chance
    assert len(np.unique(places)) == len(places)
    assert (abs(np.bincount(places % 4) - expected) < 4 * np.sqrt(expected * (1 - chance))).all()


def test_simulated_weights_are_in_the_graphs_unit(fitted):
    result = fitted("directed")
    weights = np.concatenate([ne.simulate(result, seed).adjacency.data for seed in range(10)])
    logs = np.log(result.graph.adjacency.data)
    assert abs(np.log(weights).mean() - logs.mean()) < 0.5 * logs.std()
    assert ne.simulate(result, nodes=["n9", "n2"]).nodes == ["n9", "n2"]


def test_observed_statistics_are_networkxs(karate):
    graph, table = nx.karate_club_graph(), ne.check_fit(karate)
    assert table.loc["clustering", "observed"] == pytest.approx(nx.average_clustering(graph))
    assert table.loc["largest degree", "observed"] == 17


def test_a_graph_drawn_from_the_fit_passes_its_check(any_fit):
    drawn = replace(any_fit, graph=ne.simulate(any_fit, 1))
    table = ne.check_fit(drawn, 100, level=0.98)
    assert table["observed"].between(table["low"], table["high"]).mean() > 0.7
    assert ("reciprocity" in table.index) == any_fit.graph.directed


def test_a_fit_without_dimensions_fails_the_check_of_clustering(fitted):
    observed, _, _, high = ne.check_fit(fitted("flat")).loc["clustering"]
    assert observed > high


def test_a_sample_of_nodes_gives_the_same_check(noisy_groups, monkeypatch):
    whole = ne.check_fit(noisy_groups[0], 5)
    monkeypatch.setattr(simulation, "WHOLE_NODES", 100)
    sampled = ne.check_fit(noisy_groups[0], 5)
    assert np.allclose(sampled.loc["mean degree"], whole.loc["mean degree"], rtol=0.07)
    assert np.allclose(sampled.loc["clustering"], whole.loc["clustering"], atol=0.01)


def test_too_many_nodes_are_refused(karate, monkeypatch):
    monkeypatch.setattr(simulation, "MAX_NODES", 30)
    with pytest.raises(ValueError, match="nodes="):
        ne.simulate(karate)
