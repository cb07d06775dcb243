import io
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import netembed as ne
from netembed.graph import merging, threads

ARCS = np.array([[0, 2, 0, 0], [3, 0, 0.5, 0], [0, 0, 0, 0], [4, 0, 0, 0]])


class Tensor:
    """The methods by which a torch tensor is known."""

    def __init__(self, array):
        self.numpy = lambda: array
        self.detach = self.cpu = lambda: self


def edge_index(matrix):
    index, weights = np.array(matrix.nonzero()), matrix[matrix.nonzero()]
    return SimpleNamespace(edge_index=Tensor(index), edge_weight=Tensor(weights), num_nodes=4)


def networkx(*kinds):
    return lambda m: nx.from_numpy_array(m, create_using=kinds[bool((m != m.T).any())])


FORMS = {
    "numpy": np.array,
    "lists": np.ndarray.tolist,
    "jax": lambda matrix: pytest.importorskip("jax.numpy").asarray(matrix),
    "frame": pd.DataFrame,
    "nullable frame": lambda matrix: pd.DataFrame(matrix).astype("Float64"),
    "shuffled frame": lambda matrix: pd.DataFrame(matrix)[[2, 0, 3, 1]],
    "from csv": lambda m: pd.read_csv(io.StringIO(pd.DataFrame(m).to_csv()), index_col=0),
    "from csv, no index": lambda m: pd.read_csv(io.StringIO(pd.DataFrame(m).to_csv())),
    "networkx": networkx(nx.Graph, nx.DiGraph),
    "multigraph": networkx(nx.MultiGraph, nx.MultiDiGraph),
    "edge_index": edge_index,
} | {
    f"{layout}_{kind}": getattr(sp, f"{layout}_{kind}")
    for layout in ("csr", "csc", "coo", "lil", "dok", "bsr", "dia")
    for kind in ("array", "matrix")
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_matrix(form):
    for matrix, directed in (ARCS, True), (ARCS + ARCS.T, False):
        graph = ne.as_graph(FORMS[form](matrix))
        assert (graph.nodes, graph.directed, graph.weighted) == ([0, 1, 2, 3], directed, True)
        np.testing.assert_array_equal(graph.adjacency.toarray(), matrix)


def test_edge_tables(edges):
    table = pd.DataFrame({"when": [7, 8], "To": ["b", "c"], "From": ["a", "b"], "n": [2, 3]})
    assert edges(ne.as_graph(table, directed=True)) == {"a>b": 1, "b>c": 1}
    assert "did not use 'when', 'n'" in ne.as_graph(table).notes[0]
    graph = ne.as_graph(table.astype("category"), source="To", target=2, weight="n", directed=True)
    assert edges(graph) == {"b>a": 2, "c>b": 3}
    assert edges(ne.as_graph(table.assign(Type="Directed"))) == {"a>b": 1, "b>c": 1}
    assert edges(ne.as_graph(pd.DataFrame([("a", "b", 2), ("b", "c", 3)]))) == {"a-b": 2, "b-c": 3}
    with pytest.raises(ValueError, match="timestamp"):
        ne.as_graph(pd.DataFrame([("a", "b", 1_600_000_000)]))
    with pytest.raises(ValueError, match="times"):
        ne.as_graph(table.assign(weight=pd.Timestamp("2020")))
    with pytest.raises(ValueError, match="position 1 lacks an id"):
        ne.as_graph(table.assign(To=["b", None]))


def test_numbers_that_could_be_edges_or_a_matrix_are_refused():
    two_edges = np.array([[0, 1], [1, 2]])
    wide = pd.DataFrame(np.arange(40).reshape(8, 5), columns=[*"pqrst"])
    for data, n_edges in (two_edges, 2), (pd.DataFrame(two_edges), 2), (wide, 8):
        with pytest.raises(ValueError, match="format='edges'"):
            ne.as_graph(data)
        assert ne.as_graph(data, format="edges").n_edges == n_edges


def test_a_cross_table_has_two_modes(edges):
    graph = ne.as_graph(pd.crosstab(pd.Series([*"aab"]), pd.Series([*"xyz"])))
    assert graph.second_mode.tolist() == [False, False, True, True, True]
    assert edges(graph) == {"a-x": 1, "a-y": 1, "b-z": 1}


def test_arrays_and_dicts_of_edges(edges):
    pairs = np.array([[0, 1], [1, 2], [2, 4]])
    assert edges(ne.as_graph(pairs)) == {"0-1": 1, "1-2": 1, "2-4": 1}
    assert ne.as_graph(pairs.T).nodes == [0, 1, 2, 3, 4]
    graph = ne.as_graph({"a": {"b": 2}, "c": []})
    assert (graph.nodes, edges(graph)) == (["a", "b", "c"], {"a-b": 2})
    graph = ne.as_graph({"a": ["x"], "b": []}, two_mode=True)
    assert (graph.nodes, graph.second_mode.tolist()) == (["a", "x", "b"], [False, True, False])


def test_options_apply_to_an_existing_graph(edges):
    graph = ne.as_graph([("a", "x", 5), ("x", "a", 1), ("b", "x", 2)], directed=True)
    assert ne.as_graph(graph) is graph
    assert edges(ne.as_graph(graph, directed=False)) == {"a-x": 6, "b-x": 2}
    assert edges(ne.as_graph(graph, weight=False)) == {"a>x": 1, "x>a": 1, "b>x": 1}
    assert ne.as_graph(graph, two_mode=["x"]).second_mode.tolist() == [False, True, False]
    hidden = ne.as_graph(graph, unknown=[("a", "x"), ("a", "b")])
    assert edges(hidden) == {"x>a": 1, "b>x": 2}
    assert ne.as_graph(hidden, unknown=[("b", "a")]).unknown.nnz == 3
    assert edges(graph) == {"a>x": 5, "x>a": 1, "b>x": 2}
    with pytest.raises(ValueError, match="two nodes of one set"):
        ne.as_graph(graph, two_mode=["b"])


def test_nan_cells_can_be_unknown_pairs():
    matrix = np.array([[0, 1, np.nan], [1, 0, 0], [np.nan, 0, 0]])
    graph = ne.as_graph(matrix, unknown="nan")
    np.testing.assert_array_equal(graph.unknown.toarray(), np.isnan(matrix))
    assert (graph.n_edges, graph.directed, graph.weighted) == (1, False, False)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("n", [2, 37, 64])
@pytest.mark.parametrize(("chunk", "key_bits"), [(7, 61), (50, 0), (1000, 61)])
def test_merging_matches_a_dense_sum(monkeypatch, n, directed, chunk, key_bits):
    monkeypatch.setattr(threads, "CHUNK", chunk)
    monkeypatch.setattr(merging, "BAND", chunk)
    monkeypatch.setattr(merging, "KEY_BITS", key_bits)
    rng = np.random.default_rng(n)
    source, target, weight = *rng.integers(n, size=(2, 500)), rng.uniform(1, 2, 500)
    expected = np.zeros((n, n))
    np.add.at(expected, (source, target), weight * (source != target))
    expected = expected if directed else expected + expected.T
    table = pd.DataFrame({"source": source, "target": target, "weight": weight})
    graph = ne.as_graph(table, directed=directed, nodes=range(n))
    np.testing.assert_allclose(graph.adjacency.toarray(), expected)
    plain = ne.as_graph(table, directed=directed, nodes=range(n), weight=False)
    np.testing.assert_array_equal(plain.adjacency.toarray(), expected > 0)


@pytest.mark.parametrize("seed", range(20))
def test_the_short_cut_for_clean_sparse_matrices_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    n, m = rng.integers(2, 7, size=2)
    values = rng.choice([1, 1, 1, 2, 0][: rng.integers(3, 6)], m).astype(rng.choice([*"?bfd"]))
    cells = sp.coo_array((values, rng.integers(n, size=(2, m))), shape=(n, n))
    cycle = sp.csr_array(np.roll(np.eye(n), 1, axis=1))
    for matrix in cells, sp.triu(cells, 1), sp.triu(cells, 1) + sp.triu(cells, 1).T, cycle:
        quick, full = ne.as_graph(matrix), ne.as_graph(matrix, format="matrix")
        assert (repr(quick), quick.nodes, quick.notes) == (repr(full), full.nodes, full.notes)
        for part in "data", "indices", "indptr":
            ours, theirs = (getattr(graph.adjacency, part) for graph in (quick, full))
            np.testing.assert_array_equal(ours, theirs, strict=True)
