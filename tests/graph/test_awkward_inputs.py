"""Every node keeps a row, nothing is dropped in silence, and a refusal names its remedy."""

import pickle
import tracemalloc

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import netembed as ne

TITLES = ("source", "target", "weight")


@pytest.fixture(params=["tuples", "table", "networkx", "file"])
def make(request, read):
    """Build a graph from (a, b) or (a, b, weight) rows, by each way in."""

    def make(rows, **options):
        table = pd.DataFrame(dict(zip(TITLES, row, strict=False)) for row in rows)
        if request.param == "file":
            return read(table.to_csv(index=False), **options)
        if request.param == "networkx":
            graph = nx.MultiDiGraph() if options.get("directed") else nx.MultiGraph()
            for a, b, *weight in rows:
                graph.add_edge(a, b, **dict(zip(["weight"], weight, strict=False)))
            return ne.as_graph(graph, **options)
        return ne.as_graph(table if request.param == "table" else rows, **options)

    return make


def noted(graph, phrase):
    return any(phrase in note for note in graph.notes)


def test_sinks_keep_rows_without_arcs(make):
    graph = make([(0, 1), (2, 3)], directed=True)
    assert graph.adjacency.sum(axis=1).tolist() == [1, 0, 1, 0]
    assert not graph.isolated.any()


def test_an_isolated_node_has_a_flagged_row(make):
    assert make([("a", "b")], nodes=[*"abc"]).isolated.tolist() == [False, False, True]


def test_look_up_is_by_id_not_position(make):
    graph = make([(2, 0), (0, 1)], nodes=[2, 0, 1])
    assert graph.rows([2, 1]).tolist() == [0, 2]
    with pytest.raises(ValueError, match="no node '2'"):
        graph.rows(["2"])


def test_gapped_and_huge_ids_are_exact(make):
    assert make([(3, 10), (10, 10**21 + 1)]).nodes == [3, 10, 10**21 + 1]


def test_look_alike_ids_stay_apart():
    rows = [(1, "1"), ("01", "NA")]
    for data in rows, pd.DataFrame(rows, columns=["source", "target"]), nx.Graph(rows):
        assert ne.as_graph(data).nodes == [1, "1", "01", "NA"]


def test_hashes_and_spaces_in_ids(make):
    assert make([("C#", "New York")]).nodes == ["C#", "New York"]


def test_weights_are_kept(make, edges):
    assert edges(make([("a", "b", 9), ("a", "c", 1)])) == {"a-b": 9, "a-c": 1}


def test_a_missing_weight_or_a_misspelt_name_is_refused(make):
    with pytest.raises(ValueError, match=r"\('b', 'c'\) is missing"):
        make([("a", "b", 2), ("b", "c")])
    with pytest.raises(ValueError, match="the edges have 'weight'"):
        make([("a", "b", 2)], weight="wieght")


def test_repeats_add_up_and_are_counted(make, edges):
    graph = make([("a", "b", 2), ("b", "a", 3)])
    assert edges(graph) == {"a-b": 5} and noted(graph, "1 repeat")


@pytest.mark.parametrize("weight", [-1, np.nan, np.inf])
def test_a_bad_weight_is_refused_by_edge(make, weight):
    with pytest.raises(ValueError, match=r"\('a', 'b'\)"):
        make([("a", "b", weight), ("b", "c", 1)])


@pytest.mark.parametrize(
    ("rule", "expected"),
    [("clip", {"b-c": 3}), ("abs", {"a-b": 2, "b-c": 3}), ("shift", {"b-c": 5})],
)
def test_negative_weights_on_request(make, edges, rule, expected):
    assert edges(make([("a", "b", -2), ("b", "c", 3)], negative=rule)) == expected


def test_a_zero_weight_is_no_edge(make):
    stored_zero = sp.csr_array(([0.0, 1.0], ([0, 1], [1, 2])), shape=(3, 3))
    for graph in make([("a", "b", 0), ("b", "c", 1)]), ne.as_graph(stored_zero):
        assert graph.isolated.tolist() == [True, False, False] and noted(graph, "weight zero")


def test_a_self_loop_is_counted_and_its_node_kept(make):
    graph = make([("a", "a"), ("b", "c")])
    assert (graph.nodes, graph.n_edges) == ([*"abc"], 1) and noted(graph, "self-loops of 1 node")


def test_direction_is_kept(make, edges):
    assert edges(make([("a", "b", 5), ("b", "a", 1)], directed=True)) == {"a>b": 5, "b>a": 1}


def test_a_non_square_matrix_is_two_mode_only_on_request():
    with pytest.raises(ValueError, match="3 by 5.*two_mode=True"):
        ne.as_graph(np.ones((3, 5)))
    graph = ne.as_graph(np.ones((3, 5)), two_mode=True)
    assert (graph.n_nodes, graph.n_edges, graph.second_mode.sum()) == (8, 15, 5)


def test_the_callers_object_is_unchanged_even_after_an_error():
    matrix = np.array([[1.0, -2, 0], [0, 0, 3], [4, 0, 0]])
    matrix.flags.writeable = False
    unsorted = sp.csr_array(([-1.0, 2, 0, 3], [2, 1, 1, 0], [0, 3, 4, 4]), shape=(3, 3))
    table = pd.DataFrame({"source": [1, 0, 0], "target": [0, 0, 2], "weight": [-1.0, 2, 0]})
    network = nx.DiGraph(matrix)
    for data in matrix, unsorted, table, network:

        def state(data=data):
            if data is unsorted:
                return [part.tolist() for part in (data.data, data.indices, data.indptr)]
            return pickle.dumps(nx.to_dict_of_dicts(data) if data is network else data)

        before = state()
        with pytest.raises(ValueError, match="negative"):
            ne.as_graph(data)
        ne.as_graph(data, negative="shift", directed=False).adjacency.data[:] = 9
        assert state() == before


def test_components_are_counted(make):
    assert make([(0, 1), (1, 2), (2, 0), (3, 4), (4, 5), (5, 3)]).n_components == 2


def test_empty_and_full_graphs():
    assert ne.as_graph(np.zeros((4, 4))).n_edges == ne.as_graph(nx.empty_graph(4)).n_edges == 0
    assert ne.as_graph(np.ones((4, 4))).n_edges == 6
    with pytest.raises(ValueError, match="no nodes"):
        ne.as_graph([])


def test_large_sparse_graphs_take_memory_in_proportion_to_their_edges():
    nodes = np.arange(200_000)
    for pairs in np.c_[nodes, np.roll(nodes, 1)], np.c_[0 * nodes, nodes + 1][:50_000]:
        tracemalloc.start()
        graph = ne.as_graph(pairs)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert graph.n_edges == len(pairs) and peak < 400 * len(pairs)


def test_a_sparse_matrix_that_claims_too_many_nodes_is_refused():
    with pytest.raises(ValueError, match="limit"):
        ne.as_graph(sp.coo_array(([1], ([0], [1])), shape=(10**12, 10**12)))


def test_bundled_datasets():
    for name, size in ("karate", (34, 78)), ("dolphins", (62, 159)):
        graph = getattr(ne.datasets, name)()
        assert (graph.n_nodes, graph.n_edges) == size
        assert set(ne.datasets.labels(name)) == set(graph.nodes)
