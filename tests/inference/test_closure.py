import networkx as nx
import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import netembed as ne
from netembed.inference.closure import UNIT, Cases, Closure, fit_closure
from netembed.inference.logistic import fit_logistic, level_for
from netembed.inference.pair_sample import sample_pairs
from netembed.toolbox.two_steps import TwoSteps


@pytest.fixture(scope="module")
def coauthors():
    """A split and a fit of small cliques of random members, which no few dimensions hold."""
    rng, graph = np.random.default_rng(0), nx.empty_graph(300)
    shares = rng.dirichlet(np.full(300, 2))
    for size in rng.choice([2, 3, 4, 7], 200):
        graph.update(nx.complete_graph(rng.choice(300, size, replace=False, p=shares).tolist()))
    split = ne.evaluation.split_links(ne.as_graph(graph), 0.15, seed=0)
    return split, ne.fit(split.train, dim=2, effort="quick", progress=False)


def planted_cases(power, by_degree=0.0, size=100_000):
    rng = np.random.default_rng(0)
    shared, log_odds = (
        rng.exponential(0.1, size) * (rng.random(size) < 0.1),
        rng.normal(-4, 1, size),
    )
    degrees = tuple(rng.geometric(0.2, (2, size)))
    truth = (
        log_odds + power * np.log1p(shared / UNIT) + by_degree * np.log(np.add(degrees, 0.5)).sum(0)
    )
    return Cases(
        rng.random(size) < expit(truth), np.ones(size), shared, degrees, log_odds, log_odds
    )


def test_the_regression_matches_scikit_learn():
    rng = np.random.default_rng(0)
    design, weight = rng.normal(size=(3, 500)), rng.random(500)
    outcome = rng.random(500) < expit([2, -1, 0] @ design)
    theirs = LogisticRegression(alpha=1e-3, fit_intercept=False, tol=1e-8).fit(
        design.T, outcome, weight
    )
    ours = fit_logistic(design, outcome, weight, np.zeros(500), np.zeros(3))
    assert np.allclose(ours, theirs.coef_[0], atol=1e-3)
    assert weight @ expit(design[0] + level_for(7, design[0], weight)) == pytest.approx(7, abs=0.01)


@pytest.mark.parametrize("by_degree", [0, -0.2])
def test_planted_powers_are_recovered_and_the_sum_kept(by_degree):
    cases = planted_cases(0.5, by_degree)
    closure = fit_closure(cases, cases.linked.sum())
    # About 2,000 edges with terms near 4.5, against as many without, give an error of 0.01.
    assert closure.power == pytest.approx(0.5, abs=0.04)
    # The log degrees' sum spreads by 1, so that 2,500 edges leave an error of 0.02.
    assert closure.degree_power == pytest.approx(by_degree, abs=0.08)
    total = closure.applied(expit(cases.log_odds), cases.shared, cases.degrees).sum()
    assert total == pytest.approx(cases.linked.sum(), rel=1e-3)


def test_the_degrees_are_never_followed_further_than_the_positions_follow_them():
    cases = planted_cases(0.5, by_degree=0.3)
    closure = fit_closure(cases, cases.linked.sum())
    assert closure.power > 0 and closure.degree_power == 0


@pytest.mark.parametrize("power", [0, -0.5])
def test_there_is_no_term_without_evidence_for_one(power):
    cases = planted_cases(power)
    assert fit_closure(cases, cases.linked.sum()) == Closure()


def test_a_graph_of_independent_pairs_gets_no_term(noisy_groups):
    result = noisy_groups[0]
    pairs = [(result.nodes[0], node) for node in result.nodes[1:]]
    alone = ne.edge_probability(result, pairs, shared_neighbours=False)
    assert np.array_equal(ne.edge_probability(result, pairs), alone)


def test_shared_neighbours_halve_the_error_on_cliques(coauthors):
    split, result = coauthors

    def error(**options):
        scores = (ne.edge_probability(result, x, **options) for x in (split.edges, split.non_edges))
        return 1 - ne.evaluation.link_metrics(*scores)["auc"]

    assert error() < error(shared_neighbours=False) / 2


def test_intervals_searches_and_the_sum_follow_the_term(coauthors, every_pair):
    _, result = coauthors
    matrix, missing = every_pair(result), ne.missing_links(result, top=20)
    assert matrix.sum() / 2 == pytest.approx(result.graph.n_edges, rel=0.1)
    absent = np.triu(matrix * (result.graph.adjacency.toarray() == 0))
    assert np.allclose(missing["probability"], np.sort(absent.ravel())[::-1][:20])
    assert missing["probability"].between(missing["low"], missing["high"]).all()
    pairs = missing[["source", "target"]]
    assert np.allclose(ne.edge_interval(result, pairs), missing[["low", "high"]].T)
    assert (ne.edge_interval(result, pairs, shared_neighbours=False)[1] < missing["high"]).all()


def test_the_term_leaves_nodes_of_low_and_high_degree_their_edges(coauthors, every_pair):
    _, result = coauthors
    expected, degree = every_pair(result).sum(axis=1), result.graph.degree
    for nodes in np.array_split(np.argsort(degree), 3):
        # A count of independent edges has a variance of at most its mean.
        assert abs(expected[nodes].sum() - degree[nodes].sum()) < 4 * degree[nodes].sum() ** 0.5


def test_the_sample_of_pairs_counts_them_without_bias(coauthors):
    _, result = coauthors
    paths = TwoSteps(result.graph)
    totals = [sample_pairs(result, paths, seed=seed)[1].sum() for seed in range(16)]
    assert abs(np.mean(totals) - 300 * 299) < 4 * np.std(totals) / 4
