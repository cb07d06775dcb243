import jax
import numpy as np
import pytest

import netembed as ne
from netembed.fitting.predict import score_draws
from netembed.inference import links, tiles
from netembed.inference.draws import interval, thinned
from netembed.model.decoder import Latent
from netembed.model.outputs import features, partner_features, score
from netembed.model.pairs import take


def ranked(result, matrix, linked):
    """The probabilities of all edges or all non-edges, from the largest."""
    graph = result.graph
    chosen = ((graph.adjacency.toarray() > 0) == linked) & (matrix > 0)
    return np.sort(matrix[chosen if graph.directed else np.triu(chosen)])[::-1]


def test_numpy_scores_pairs_and_tiles_as_the_compiled_model_does(any_fit):
    first, second, config = np.arange(9), np.arange(20, 29), any_fit.config

    @jax.jit
    def compiled(params, latent):
        own = features(params, take(latent, first), config)
        return score(params, own, partner_features(params, latent, config, second))

    draw = any_fit.params, Latent(any_fit.draws, any_fit.offsets)
    expected = jax.tree.leaves(compiled(*jax.tree.map(lambda leaf: leaf[0, 2], draw)))
    pairs = jax.tree.leaves(next(score_draws(any_fit, first, second)))
    tile = jax.tree.leaves(next(score_draws(any_fit, first[:, None], second[None])))
    for wanted, listed, square in zip(expected, pairs, tile, strict=True):
        assert isinstance(listed, np.ndarray) and isinstance(square, np.ndarray)
        assert np.allclose([listed[2], np.diag(square[2])], wanted, atol=1e-3)


def test_intervals_from_few_draws_cover_their_level():
    values = np.random.default_rng(0).normal(size=(41, 20_000))
    low, high = interval(values[1:], 0.9)
    assert np.mean((low < values[0]) & (values[0] < high)) == pytest.approx(0.9, abs=0.01)


def test_intervals_nest_around_the_mean(any_fit):
    pairs = [(any_fit.nodes[i], any_fit.nodes[-1 - i]) for i in range(10)]
    (low, high), (inner_low, inner_high) = (ne.edge_interval(any_fit, pairs, x) for x in (0.9, 0.5))
    assert (np.diff([low, inner_low, inner_high, high], axis=0) >= 0).all()
    # A skewed posterior's mean can lie above most of its draws.
    mean, top = ne.edge_probability(any_fit, pairs), ne.edge_interval(any_fit, pairs, 0.999)[1]
    assert ((low < mean) & (mean < top)).all()
    assert ne.edge_interval(any_fit, [])[0].shape == (0,)


def test_missing_and_surprising_links_match_a_full_matrix(any_fit, every_pair):
    matrix = every_pair(any_fit)
    missing, surprising = ne.missing_links(any_fit, top=15), ne.surprising_links(any_fit, top=5)
    assert np.allclose(missing["probability"], ranked(any_fit, matrix, False)[:15])
    assert np.allclose(surprising["probability"], ranked(any_fit, matrix, True)[::-1][:5])
    pairs = missing[["source", "target"]]
    assert np.allclose(ne.edge_probability(any_fit, pairs), missing["probability"])
    assert np.allclose(ne.edge_interval(any_fit, pairs), missing[["low", "high"]].T)


def test_one_node_gets_each_of_its_pairs_once(any_fit):
    graph, node = any_fit.graph, any_fit.nodes[3]
    tables = [ask(any_fit, node, top=999) for ask in (ne.missing_links, ne.surprising_links)]
    partners = graph.n_nodes - 1 if graph.second_mode is None else graph.second_mode.sum()
    assert sum(map(len, tables)) == partners * (1 + graph.directed)
    assert all((table[["source", "target"]] == node).any(axis=1).all() for table in tables)


@pytest.mark.parametrize("pools", [2, 4], ids=["after a glance", "sweeping every node"])
def test_the_search_of_a_large_graph_finds_the_best_links(noisy_groups, monkeypatch, pools):
    # One search finds 17 to 20 of the 20, by the luck of its draws.
    results = [thinned(noisy_groups[0], draws) for draws in (6, 8, 10, 12)]
    exact = [ne.missing_links(result, top=20) for result in results]
    for module, name, value in [(links, "POOL", 250), (links, "SIDE", 64), (tiles, "SIDE", 128)]:
        monkeypatch.setattr(module, name, value)
    monkeypatch.setattr(links, "SHORTLIST_EXTRA", 20)
    monkeypatch.setattr(links, "POOLS_SWEPT", pools)
    found, ends = [ne.missing_links(result, top=20) for result in results], ["source", "target"]
    assert np.mean([len(a.merge(b, on=ends)) for a, b in zip(found, exact, strict=True)]) >= 18
    assert not any(table.duplicated(ends).any() for table in found)


def test_nearest_neighbours_are_mostly_friends_of_one_side(karate):
    sides, table = ne.datasets.labels("karate"), ne.nearest(karate, 5, top=5)
    assert {sides[node] for node in table["node"]} == {sides[5]}
    assert table["distance"].is_monotonic_increasing and 5 not in set(table["node"])
    assert table["distance"].between(table["low"], table["high"]).all()


def test_nearest_neighbours_among_points_and_at_dimension_zero(fitted):
    table = ne.nearest([[0, 0], [3, 4], [0, 1]], 0)
    assert table.to_dict("list") == {"node": [2, 1], "distance": [1, 5]}
    assert ne.nearest(fitted("flat"), 0).empty


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: ne.edge_interval(fit, [(0, 1)], 90), "level=90"),
        (lambda fit: ne.missing_links(fit, "nobody"), "no node 'nobody'"),
        (lambda fit: ne.surprising_links(fit, top=0), "top=0"),
        (lambda fit: ne.missing_links(fit.graph), "netembed.fit"),
        (lambda fit: ne.nearest(fit.graph, 0), "no positions"),
    ],
)
def test_bad_questions_are_refused(karate, call, message):
    with pytest.raises(ValueError, match=message):
        call(karate)
