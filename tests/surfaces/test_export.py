import csv
import random
from dataclasses import replace
from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netembed as ne


def embedding_of(nodes, dim=2):
    return ne.Embedding(nodes, np.random.default_rng(0).normal(size=(len(nodes), dim)))


def typed(values):
    return [(type(value), value) for value in values]


def test_table_holds_the_mean_the_spread_and_groups_matched_by_id(fitted):
    labels = dict(reversed(ne.datasets.labels("dolphins").items()))
    rows = ne.table(fitted, labels, sd=True)
    assert rows.index.tolist() == fitted.nodes
    assert rows["group"].to_dict() == labels
    np.testing.assert_array_equal(rows[["z1", "z2", "z3"]], fitted.embedding)
    pooled = fitted.draws[:, :, 5, 1].ravel()
    assert rows["sd2"].iloc[5] == pytest.approx(pd.Series(pooled).std(), rel=1e-4)
    rows.iloc[0, 0] = 99
    assert fitted.embedding[0, 0] != 99


@pytest.mark.parametrize("nodes", [[("a", 1), ("b", 1)], [1, 2.5], [10**22, 1], [1, "1"]])
def test_table_keeps_the_type_of_ids(nodes):
    assert typed(ne.table(embedding_of(nodes)).index) == typed(nodes)


def test_csv_has_no_formula_and_reads_back_exactly(awkward, tmp_path):
    path = tmp_path / "embedding.csv"
    ne.export(awkward, path, dict.fromkeys(awkward.nodes, "=SUM(A:A)"))
    with path.open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in (row[0], row[-1])]
    assert {cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))} == {"-5"}
    back = ne.read_table(path)
    assert typed(back.index) == typed(awkward.nodes)
    assert set(back.pop("group")) == {"=SUM(A:A)"}
    np.testing.assert_array_equal(back.to_numpy(np.float32), awkward.embedding)


@pytest.mark.parametrize("seed", range(20))
def test_random_ids_survive_in_every_column(seed, tmp_path):
    rng = random.Random(seed)
    texts = ["".join(rng.choices("'\"=-,;\r\n 01é", k=rng.randrange(5))) for _ in range(60)]
    ids = texts + rng.sample(range(-12, 12), 20)
    rows = pd.DataFrame({"source": ids, "target": rng.sample(ids, len(ids)), "p": 0.1})
    ne.export(rows, tmp_path / "links.csv")
    back = ne.read_table(tmp_path / "links.csv")
    for column in rows:
        assert typed(back[column]) == typed(rows[column])


@pytest.mark.parametrize("nodes", [[-3, 0, 12], ["1", "2", "-3"], ["Ann", "01", "São Paulo"]])
def test_ordinary_ids_need_no_special_reader(nodes, tmp_path):
    ne.export(embedding_of(nodes), tmp_path / "e.csv")
    assert pd.read_csv(tmp_path / "e.csv", dtype=str)["node"].tolist() == list(map(str, nodes))
    assert typed(ne.read_table(tmp_path / "e.csv").index) == typed(nodes)


def test_csv_at_dimension_zero_lists_every_node(tmp_path):
    ne.export(embedding_of(["a", "", " ", 3], 0), tmp_path / "e.csv")
    assert ne.read_table(tmp_path / "e.csv").index.tolist() == ["a", "", " ", 3]


def test_word2vec_text(fitted, tmp_path):
    ne.export(fitted, tmp_path / "vectors.txt")
    head, *lines = (tmp_path / "vectors.txt").read_text().splitlines()
    rows = np.array([line.split(" ") for line in lines])
    assert (head, rows[:, 0].tolist()) == ("62 3", fitted.nodes)
    np.testing.assert_array_equal(rows[:, 1:].astype(np.float32), fitted.embedding)


@pytest.mark.parametrize("suffix", ["gexf", "graphml"])
def test_gephi_files_keep_direction_weights_and_groups(suffix, stand_in, tmp_path):
    arcs = [("<a>", "=b", 0.25), ("=b", "<a>", 3.0), ("=b", 'c & "é"', 1.0)]
    result = stand_in(ne.as_graph(arcs, directed=True, nodes=["lone", "<a>", "=b", 'c & "é"']))
    path = tmp_path / f"graph.{suffix}"
    ne.export(result, path, {"<a>": 1, "=b": "two"})
    back = getattr(nx, f"read_{suffix}")(path)
    assert back.is_directed() and sorted(back.edges(data="weight")) == sorted(arcs)
    assert dict(back.nodes(data="group")) == {
        "lone": None,
        "<a>": "1",
        "=b": "two",
        'c & "é"': None,
    }
    np.testing.assert_allclose([z for _, z in back.nodes(data="z2")], result.embedding[:, 1])
    x = [(data["viz"]["position"] if "viz" in data else data)["x"] for _, data in back.nodes.data()]
    assert np.corrcoef(x, result.embedding[:, 0])[0, 1] > 0.999
    again = ne.read_graph(path)
    assert again.nodes == result.nodes and not (again.adjacency != result.graph.adjacency).nnz


@pytest.mark.parametrize("suffix", ["gexf", "graphml"])
@pytest.mark.parametrize("dim", [0, 2])
def test_gephi_files_keep_any_id_as_text(suffix, dim, awkward, tmp_path):
    nodes = [node for node in awkward.nodes if node and isinstance(node, str)]
    path, edges = tmp_path / f"graph.{suffix}", list(pairwise(nodes))
    ne.export(embedding_of(nodes, dim), path, nodes if dim else None, graph=edges)
    back = getattr(nx, f"read_{suffix}")(path)
    assert not back.is_directed() and list(back.edges) == edges and not nx.is_weighted(back)
    for name in ["label", "group"] if dim else ["label"]:
        assert [value for _, value in back.nodes(data=name)] == nodes


def test_an_embedding_takes_its_edges_from_any_order_of_the_graph(tmp_path):
    ne.export(embedding_of(["c", "b", "a"]), tmp_path / "g.gexf", graph=[("a", "b")])
    assert nx.read_gexf(tmp_path / "g.gexf").has_edge("a", "b")


@pytest.mark.parametrize(
    ("nodes", "name", "message"),
    [
        (["New York", "b"], "v.txt", "white space"),
        ([1, "1"], "v.txt", "two ids"),
        ([1, "1"], "g.gexf", "two ids"),
        (["a\x00", "b"], "g.graphml", "control characters"),
        ([(1, 2), "(1, 2)"], "e.csv", "two ids"),
        ([1, 2], "e.xlsx", "end it in"),
    ],
)
def test_a_refusal_keeps_the_old_file(nodes, name, message, tmp_path):
    (tmp_path / name).write_text("old")
    graph = replace(ne.as_graph([(0, 1)]), nodes=nodes)
    with pytest.raises(ValueError, match=message):
        ne.export(embedding_of(nodes), tmp_path / name, graph=graph)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
