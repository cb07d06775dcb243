"""Every embedder meets the same awkward graphs.

All have eight nodes, so that a compiled method compiles once.
"""

import random
from functools import partial

import networkx as nx
import numpy as np
import pytest

import netembed as ne
from netembed.baselines.methods import METHODS

# Each takes (graph, dim=, seed=) and returns something with `nodes` and `embedding`.
EMBEDDERS = {name: partial(ne.embed, method=name) for name in METHODS}
EMBEDDERS["fit"] = partial(ne.fit, config=ne.Config(max_dim=2), effort="quick")

SIDE = np.repeat([0, 1], 4)
TWO_CLIQUES = (SIDE[:, None] == SIDE) - np.eye(8)
BARBELL = nx.to_numpy_array(nx.barbell_graph(4, 0))


@pytest.fixture(params=EMBEDDERS)
def embed(request):
    def run(graph, dim=2, seed=0):
        result = EMBEDDERS[request.param](graph, dim=dim, seed=seed)
        assert len(result.nodes) == len(result.embedding) == 8
        assert np.isfinite(result.embedding).all()
        return result

    return run


def says(result, phrase):
    return phrase in repr(result)


def share_explained(embed, graph):
    """The mean R² of the two sides on the rows. By chance it is 0.29, give or take 0.11."""
    shares = []
    for seed in range(4):
        rows = embed(graph, seed=seed).embedding
        design = np.c_[rows / np.abs(rows).max(), np.ones(8)]
        shares.append((design @ np.linalg.lstsq(design, SIDE)[0]).var() / SIDE.var())
    return np.mean(shares)


def attempt(embed, graph, **options):
    """The result and an empty message, or None and the refusal."""
    try:
        return embed(graph, **options), ""
    except ValueError as refusal:
        assert "\n" not in str(refusal)
        return None, str(refusal)


def test_two_groups_are_told_apart(embed):
    assert share_explained(embed, BARBELL) > 0.6


@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_weights_alone_tell_groups_apart(embed, unit):
    assert share_explained(embed, unit * (1 - np.eye(8) + 19 * TWO_CLIQUES)) > 0.6


@pytest.mark.parametrize(
    "ids",
    [[7, 2, 0, 1, 6, 3, 5, 4], [3, 10**21, 10**21 + 1, 1, "1", "01", "NA", "C#, São Paulo"]],
    ids=["shuffled", "odd"],
)
def test_ids_come_with_their_rows(embed, ids):
    graph = nx.relabel_nodes(nx.barbell_graph(4, 0), dict(enumerate(ids)))
    result = embed(ne.as_graph(graph, nodes=ids))
    assert list(map(repr, result.nodes)) == list(map(repr, ids))
    assert np.array_equal(result.embedding, embed(BARBELL).embedding)


def test_isolated_nodes_keep_a_row_and_are_flagged(embed):
    edges = [(a, b, 1.0) for a, b in ["ab", "bc", "ca", "cd", "de"]]
    graph = ne.as_graph([*edges, ("loop", "loop", 1.0), ("a", "zero", 0.0)])
    result = embed(ne.as_graph(graph, nodes=["lone", *graph.nodes]))
    assert set(result.isolated) == {"lone", "loop", "zero"}
    assert says(result, "self-loop") and says(result, "weight zero")


def test_direction_is_used_or_refused(embed):
    arcs = np.triu(BARBELL)  # with a source and a sink
    result, refusal = attempt(embed, arcs)
    if result is None:
        assert "directed=False" in refusal
    else:
        both_ways = embed(ne.as_graph(BARBELL, directed=True))
        assert not np.allclose(result.embedding, both_ways.embedding)


def test_components_are_counted(embed):
    assert says(embed(TWO_CLIQUES), "2 components")


@pytest.mark.parametrize(
    "graph",
    [
        nx.complete_graph(8),
        nx.star_graph(7),
        nx.cycle_graph(8),
        nx.complete_bipartite_graph(3, 5),
        nx.Graph([(0, 1), (2, 3), (4, 5), (6, 7)]),
    ],
    ids=["full", "star", "ring", "two-mode", "matching"],
)
def test_degenerate_graphs_get_finite_rows(embed, graph):
    assert embed(graph).embedding.shape == (8, 2)


def test_a_graph_without_edges_is_embedded_or_refused(embed):
    result, refusal = attempt(embed, nx.empty_graph(8))
    assert result is not None or "no edges" in refusal


@pytest.mark.parametrize("weight", [-1, np.nan, np.inf])
def test_a_bad_weight_is_refused_by_edge(embed, weight):
    with pytest.raises(ValueError, match="'a', 'b'"):
        embed([("a", "b", weight), ("b", "c", 1)])


def test_the_same_seed_gives_the_same_rows_and_changes_nothing_else(embed):
    matrix = 3 * nx.to_scipy_sparse_array(nx.cycle_graph(8), dtype=float)  # tied eigenvalues
    graph = ne.as_graph(matrix)
    for array in (graph.adjacency.data, graph.adjacency.indices, graph.adjacency.indptr):
        array.flags.writeable = False

    def state():
        return repr((np.random.get_state(), random.getstate(), graph.nodes, graph.notes))

    before = state()
    assert np.array_equal(embed(graph, seed=3).embedding, embed(matrix, seed=3).embedding)
    assert state() == before and (graph.adjacency != matrix).nnz == 0
