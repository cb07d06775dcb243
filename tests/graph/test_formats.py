import gzip

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io

import netembed as ne

WRITERS = {
    "gml": nx.write_gml,
    "graphml": nx.write_graphml,
    "gexf": nx.write_gexf,
    "pajek": nx.write_pajek,
    "mtx": lambda graph, file: scipy.io.mmwrite(file, nx.to_scipy_sparse_array(graph)),
    "dense mtx": lambda graph, file: scipy.io.mmwrite(file, nx.to_numpy_array(graph)),
    "labelled": lambda graph, file: nx.to_pandas_adjacency(graph).to_csv(file),
    "header only": lambda g, f: nx.to_pandas_adjacency(g).add_prefix("n").to_csv(f, index=False),
    "bare": lambda graph, file: np.savetxt(file, nx.to_numpy_array(graph)),
}


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize("writer", WRITERS)
def test_what_other_libraries_write_is_recognised_without_a_suffix(read, tmp_path, writer, kind):
    rng = np.random.default_rng(0)
    graph = nx.empty_graph(9, kind)
    pairs = [(a, b) for a, b in rng.integers(8, size=(30, 2)).tolist() if a != b]
    graph.add_weighted_edges_from((a, b, 10 ** rng.uniform(-7, 2)) for a, b in pairs)
    with (tmp_path / "written").open("wb") as file:
        WRITERS[writer](graph, file)
    content = (tmp_path / "written").read_bytes()
    for result in read(content), read(gzip.compress(content.replace(b"\n", b"\r\n"))):
        assert result.directed == graph.is_directed()
        np.testing.assert_allclose(result.adjacency.toarray(), nx.to_numpy_array(graph), 1e-12)


@pytest.mark.parametrize("name", ["club.adjlist", "club.txt"])
def test_adjacency_lists_keep_lone_nodes(tmp_path, name):
    club = nx.karate_club_graph()
    club.add_node(34)
    nx.write_adjlist(club, tmp_path / name)
    graph = ne.read_graph(tmp_path / name)
    assert graph.nodes == list(club)
    assert (graph.adjacency != nx.adjacency_matrix(club, weight=None)).nnz == 0


@pytest.mark.parametrize("join", [", ".join, ";".join, "|".join, " ".join, str])
def test_neighbours_in_one_cell_are_never_one_id(read, edges, join):
    people = nx.florentine_families_graph()
    table = pd.DataFrame({"who": list(people), "friends": [join([*people[a]]) for a in people]})
    with pytest.raises(ValueError, match="one cell; pass format='adjlist'"):
        read(table.to_csv(index=False))
    assert edges(read(table.to_csv(index=False), format="adjlist")) == edges(ne.as_graph(people))


def test_a_doubtful_first_row_of_an_adjacency_list_needs_the_option(read):
    with pytest.raises(ValueError, match="may be a header"):
        read("wer,wen\na,b,c\n", format="adjlist")
    assert read("wer,wen\na,b,c\n", format="adjlist", header=True).nodes == ["a", "b", "c"]
    assert read("wer,wen\n1,2,3\n", format="adjlist").nodes == [1, 2, 3]


def test_adjacency_lists_may_have_arrows_and_floats(read, edges):
    assert edges(read("1 -> 2.0 3.0\n2 -> 3.0\n", "g.adjlist")) == {"1-2": 1, "1-3": 1, "2-3": 1}


def test_a_matrix_may_have_a_node_named_like_a_weight(read):
    table = nx.to_pandas_adjacency(nx.les_miserables_graph())
    assert "Count" in table
    assert read(table.to_csv(index=False)).n_edges == 254
    assert ne.as_graph(table.reset_index(drop=True)).n_edges == 254


MTX = "%%MatrixMarket matrix coordinate "
GRAPHML = """<graphml><key id="w" for="edge" attr.name="weight"><default>7</default></key>
<graph edgedefault="undirected"><node id="a"/><node id="b"/><edge source="a" target="b"/>
<edge source="b" target="c" directed="true"><data key="w">2</data></edge></graph></graphml>"""
GEXF = """<gexf version="9"><graph><nodes><node id="1" label="a"/><node id="2" label="b"/></nodes>
<edges><edge source="1" target="2"><attvalues><attvalue for="weight" value="2" start="1"/>
<attvalue for="weight" value="3" start="2"/></attvalues></edge></edges></graph></gexf>"""
GML = """graph [ _note "two
lines, directed 1" node [ id 1 label "é" ] node [ id 2 label "é" ]
edge [ source 1 target 2 value 1e-05 ] edge [ source 1 target 2 value 1e-05 ] ]"""
BARE_GML = r"""graph [ Creator Gephi node [ id 1 label "a \"b\" c" first-name x ]
node [ id 2 label d size NaN ] edge [ source 1 target 2 weight 2 cost -Inf ] ]"""
PAJEK = """*Network x\n*Vertices 3\n1 "a b" 0.1 0.2\n2 c\n*Arcs :1 "likes"\n1 2 2.5 c Blue
*Edges\n2 1 c Red\n*Partition p\n*Vertices 3\n1\n1\n2\n"""


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (",a,b,c\na,0,2,0\nb,2,0,1\nc,0,1,0\n", {"a-b": 2, "b-c": 1}),
        ("x,c,a,b\na,0,0,2\nb,1,2,0\nc,0,0,1\n", {"a-b": 2, "b-c": 1}),
        ("Ties\n\n;a;b;c\na;;0,5;\nb;0,5;;1\nc;;1;\n;;;\n", {"a-b": 0.5, "b-c": 1}),
        ('"a" "b" "c"\n"a" 0 2 0\n"b" 2 0 1\n"c" 0 1 0\n', {"a-b": 2, "b-c": 1}),
        ("id,1,2,3\n1,-,2,0\n2,2,-,1\n3,0,1,-\n", {"1-2": 2, "2-3": 1}),
        ("a,b,c\n0,2,0\n2,0,1\n0,1,0\n", {"a-b": 2, "b-c": 1}),
        ("a,0,2,0\nb,2,0,1\nc,0,1,0\n", {"a-b": 2, "b-c": 1}),
        ("who,x,y,z\na,1,0,0\nb,0,0,1\n", {"a-x": 1, "b-z": 1}),
        ("0 1 0\n0 0 1\n0 0 0\n", {"0>1": 1, "1>2": 1}),
        ("1 2 1\n2 3 4\n3 1 2\n", {"1-2": 1, "2-3": 4, "1-3": 2}),
        ("1: 2, 3\n2: 3\n", {"1-2": 1, "1-3": 1, "2-3": 1}),
        ("1\t2,3,4\n2\t1,3\n3\t1\n4\n", {"1-2": 1, "1-3": 1, "1-4": 1, "2-3": 1}),
        (",gene1,gene2,gene3\nx,1,0,0\ny,0,0,1\n", {"gene1-x": 1, "gene3-y": 1}),
        (",A.B,X2\na b,0,3\n2,3,0\n", {"2-a b": 3}),
        ("Ann: Bo, Cy\nBo: Cy\n", {"Ann-Bo": 1, "Ann-Cy": 1, "Bo-Cy": 1}),
        (",a,b,c\na,1,,\nb,2,1,\nc,0,3,1\n", {"a-b": 2, "b-c": 3}),
        (",a,b,c\na,FALSE,TRUE,FALSE\nb,TRUE,FALSE,FALSE\nc,FALSE,FALSE,FALSE\n", {"a-b": 1}),
        ("NA,1,0\n1,NA,2\n0,2,NA\n", {"0-1": 1, "1-2": 2}),
        ('"","V1","V2","V3"\n"1",0,1,0\n"2",1,0,1\n"3",0,1,0\n', {"1-2": 1, "2-3": 1}),
        (MTX + "real general\n3 3 2\n\n1 2 1.5D+01\n% note\n2 3 2\n", {"1>2": 15, "2>3": 2}),
        (BARE_GML, {'a "b" c-d': 2}),
        ("a: b c\nb: c\n", {"a-b": 1, "a-c": 1, "b-c": 1}),
        (MTX + "pattern general\n3 3 3\n1 2\n1 2\n3 2\n", {"1>2": 1, "3>2": 1}),
        (MTX + "pattern symmetric\n2 2 1\n2 1 77\n", {"1-2": 1}),
        (MTX[1:] + "integer symmetric\r% 3 3 2\r2 1 5\r3 1 2.5", {"1-2": 5, "1-3": 2.5}),
        (MTX + "real general\n1 2 1\n1 2 4\n", {"('source', 1)-('target', 2)": 4}),
        (GRAPHML, {"a>b": 7, "b>a": 7, "b>c": 2}),
        (GEXF, {"1-2": 5}),
        (GML, {"1-2": 2e-5}),
        (PAJEK, {"1>2": 3.5, "2>1": 1}),
        ("*Vertices 2\n0 a\n1 b\n*Edges 1\n0 1\n", {"a-b": 1}),
        ("*Vertices 2\n1 a b 0.1 0.2\n2 c 7 ic Red\n*Edges\n1 2\n", {"a b-c 7": 1}),
        ("*Vertices 2\n1 'a b' box\n2 c 0 0\n*Edges\n1 2\n", {"a b-c": 1}),
        ("*Vertices 3 1\n*Edgeslist\n1 2 3\n", {"1-2": 1, "1-3": 1}),
        ("*Vertices 2\n*Matrix\n0 2\n2 0\n", {"1-2": 2}),
    ],
    ids=lambda value: str(value)[:24],
)
def test_forms_found_in_the_wild(read, edges, content, expected):
    assert edges(read(content)) == expected


def test_label_chooses_what_names_the_nodes(read):
    assert read(GEXF, label="label").nodes == ["a", "b"]
    assert read("*Vertices 2\n1 a\n2 b\n", label="id").nodes == [1, 2]
    with pytest.raises(ValueError, match="missing or repeated"):
        read(GML, label="label")


def test_xml_follows_its_declared_encoding(read):
    xml = '<?xml version="1.0" encoding="{}"?>' + GRAPHML.replace('"a"', '"é"')
    for encoding in "iso-8859-1", "utf-16":
        assert read(xml.format(encoding).encode(encoding), "g.graphml").nodes[0] == "é"


def test_two_modes_survive_a_file(tmp_path):
    nx.write_graphml(nx.complete_bipartite_graph(18, 14), tmp_path / "davis")
    assert ne.read_graph(tmp_path / "davis").second_mode.sum() == 14
    pd.DataFrame(np.eye(3, 5, dtype=int)).to_csv(tmp_path / "grid", header=False, index=False)
    with pytest.raises(ValueError, match="two_mode=True"):
        ne.read_graph(tmp_path / "grid")
    assert ne.read_graph(tmp_path / "grid", two_mode=True).second_mode.sum() == 5


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (MTX + f"pattern general\n{10**12} {10**12} 1\n1 2\n", "limit is 100,000,000"),
        (MTX + f"pattern general\n3 3 {10**12}\n1 2\n", "cut short"),
        ("%%MatrixMarket matrix array real general\n99999 99999\n1\n", "cut short"),
        (MTX + "pattern general\n% note\n3 3 1\n1 4\n", "Line 4"),
        (MTX + "pattern general\n1 2\n", "Line 2 should give"),
        (MTX + "real general\n2 2 1\n1 2 1,5\n", "Line 3 has '1,5'"),
        (MTX + "complex general\n2 2 1\n1 2 1 1\n", "complex"),
        (f"*Vertices {10**12}\n*Edges\n1 2\n", "limit is 100,000,000"),
        ("*Vertices 2\n*Edges\n1 3\n", "Line 3 should have vertex numbers from 1 to 2"),
        ("*Vertices 2\n*Edges\n1 2 lots\n", "Line 3 should have a number"),
        ("*Vertices 2\n*Matrix\n0 1\n", "2 by 2"),
        ("*Vertices 2\n*Edges\n1 2\n" * 2, "file of its own"),
        ("1 2:5 3:1 4:2\n2 3:1 4:1\n3 4:7\n4\n", "neighbours with weights"),
        (pd.DataFrame(1 - np.eye(12, dtype=int)).to_csv(index=False), "labels; pass header=True"),
        (GML[:-1], "GML is broken"),
        ("graph [ " + "a [ " * 5000, "GML is broken"),
        (GRAPHML[:-9], "XML is broken"),
        (GRAPHML.replace("<default>7</default>", ""), r"\('a', 'b'\) is missing"),
        (GRAPHML.replace('source="a" ', ""), "has no source"),
        (",a,b,c\na,0,1,0\nb,1,0,1,1\nc,0,1,0\n", "Line 3"),
        (",a,b,c\na,0,1,0\nb,1,0,\nc,0,1,0\n", "unknown='nan'"),
        (",a,b,c\na,0,1,0\nb,1,0,x\nc,0,1,0\n", "Line 3 has 'x'"),
        (",a,b,c\na,0,1,0\nb,1,0,1\nd,0,1,0\n", "different labels"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_broken_or_oversized_files_are_refused(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_xml_entities_are_neither_expanded_nor_fetched(read, tmp_path):
    (tmp_path / "outside").write_text('<!ENTITY e "5">')
    outside = (tmp_path / "outside").as_uri()
    body = GRAPHML.replace(">2<", ">&e;<")
    for doctype in (
        '[<!ENTITY d "11"><!ENTITY e "&d;&d;&d;">]',
        f'[<!ENTITY e SYSTEM "{outside}">]',
        f'SYSTEM "{outside}"',
    ):
        with pytest.raises(ValueError, match="entity"):
            read(f"<!DOCTYPE graphml {doctype}>{body}")
    assert read(f'<!DOCTYPE graphml SYSTEM "{outside}">{GRAPHML}').n_edges == 3
