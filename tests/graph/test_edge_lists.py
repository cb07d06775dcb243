import bz2
import gzip
import io
import lzma
import subprocess
import sys
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netembed as ne
from netembed.graph.readers import cells, text

CLEAN = "source,target,weight\nZoë,Bob,1.5\nBob,Carl Fox,1250.25\nCarl Fox,Zoë,3\n"
SEMICOLONS = CLEAN.replace(",", ";")
BODY = CLEAN.partition("\n")[2]
SAVED_AS = {
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces and quotes": CLEAN.replace("Carl Fox", '"Carl Fox"').replace(",", "  "),
    "padded cells": CLEAN.replace(",", " , "),
    "all quoted": '"' + CLEAN.replace(",", '","').replace("\n", '"\n"')[:-1],
    "decimal commas": SEMICOLONS.replace(".", ","),
    "thousands points": SEMICOLONS.replace(".", ",").replace("1250", "1.250"),
    "thousands commas": CLEAN.replace("1250.25", '"1,250.25"'),
    "header case": "SOURCE,Target ,Weight\n" + BODY,
    "no header": BODY,
    "other names": "Person A,Person B,Strength\n" + BODY,
    "unknown names": "wer,wen,Gewicht\n" + BODY,
    "commented header": "# made in 2020\n# from to weight\n" + BODY,
    "title": "Friends\n\n" + CLEAN,
    "padded title": "Friends, 2020,,\n,,\n" + CLEAN,
    "title without a header": "Friends in 2020\n\n" + BODY,
    "two header rows": "People,,Values\n" + CLEAN,
    "unit": "source,target,Weight (kg)\n" + BODY,
    "R's write.table": '"from" "to" "weight"\n'
    + "".join(f'"{i}" "{row}"\n'.replace(",", '" "') for i, row in enumerate(BODY.splitlines())),
    "sep line": "sep=;\n" + SEMICOLONS,
    "blank rows": CLEAN.replace("\n", "\n\n  \n,,\n"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN[:-1],
    "bom": "\ufeff" + CLEAN,
    "one decomposed accent": CLEAN.replace("ë", "e\u0308", 1),
    "one no-break space": CLEAN.replace(" ", "\xa0", 1),
    "reversed": "\n".join(",".join(row.split(",")[::-1]) for row in CLEAN.splitlines()),
    "row numbers": "".join(f"{i or ''},{row}\n" for i, row in enumerate(CLEAN.splitlines())),
    "note on two lines": CLEAN.replace("weight", "weight,note").replace("1.5", '1.5,"a\n#b, c"'),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode(), 1),
    "xz": lzma.compress(CLEAN.encode(), preset=0),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_as_people_save_it_reads_like_the_clean_one(read, edges, form):
    graph = read(SAVED_AS[form])
    assert graph.nodes == ["Zoë", "Bob", "Carl Fox"]
    assert edges(graph) == {"Bob-Zoë": 1.5, "Bob-Carl Fox": 1250.25, "Carl Fox-Zoë": 3}


@pytest.mark.parametrize(
    ("content", "nodes"),
    [
        ("2 0\n0 1\n", [0, 1, 2]),
        ("3,10\n10,1234567890123456789012\n", [3, 10, 1234567890123456789012]),
        ("9007199254740993,9007199254740992\n", [9007199254740992, 9007199254740993]),
        ("-1,2\n2,3\n", [-1, 2, 3]),
        ("1,01\nNA,null\n", ["1", "01", "NA", "null"]),
        ("1,2\n" * 300 + "1,01\n", ["1", "2", "01"]),
        ("1,2\n" * 300 + "1,+1\n", ["1", "2", "+1"]),
        ("1,2\n" * 300 + "1000,1e3\n", ["1", "2", "1000", "1e3"]),
        ("1,2\n" * 300 + "1,x\n", ["1", "2", "x"]),
        ("a,b\n" * 300 + f"a,{'x' * 30}\na,{'y' * 99}\n", ["a", "b", "x" * 30, "y" * 99]),
        ("1.1,1.10\n", ["1.1", "1.10"]),
        ("1,2.0\n2,3.0\n", [1, 2, 3]),
        ("99999,1e+05\n", [99999, 100000]),
        ("C#,New York\n", ["C#", "New York"]),
        ("#ai,#ml\n#ml,50%\n", ["#ai", "#ml", "50%"]),
        ("#ai #ml\n#ml data\n", ["#ai", "#ml", "data"]),
        ("#my edges\na b\nb c\n", ["a", "b", "c"]),
        ("1,2\n#2,3\n3,4\n", [1, 2, 3, 4]),
        ("Doe, J\tRoe, K\nRoe, K\tPoe, E\n", ["Doe, J", "Roe, K", "Poe, E"]),
        ("node1,node2\nnode2,node3\n", ["node1", "node2", "node3"]),
        ("node1,node2\nx,y\n", ["x", "y"]),
        ("source_forum,target_forum\nx,y\n", ["x", "y"]),
        ("hero,comic\nx,y\n", ["x", "y"]),
        ("u v\nv w\n", ["u", "v", "w"]),
        ("left,right\n1,2\n", [1, 2]),
        ("source,target\nsource,code\n", ["source", "code"]),
        (",0,1\n0,5,6\n1,6,7\n2,7,8\n", [5, 6, 7, 8]),
        ('"","V1","V2"\n"1",5,6\n"2",6,7\n', [5, 6, 7]),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_ids_are_exact_and_headers_are_not_ids(read, content, nodes):
    graph = read(content)
    assert graph.nodes == nodes
    assert list(map(type, graph.nodes)) == list(map(type, nodes))


def test_a_doubtful_first_row_is_noted_and_header_settles_it(read):
    assert "header=True" in read("wer,wen\na,b\n").notes[0]
    assert read("wer,wen\na,b\n", header=True).nodes == ["a", "b"]
    assert read("from,to\na,b\n", header=False).nodes == ["from", "to", "a", "b"]


NAMES = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"]
FRIENDS = "".join(f"{a},{b}\n" for a, b in combinations(NAMES, 2))


@pytest.mark.parametrize("titles", ["mentor,pupil", "BUYER,SELLER", "Who asked,Who answered"])
def test_unknown_titles_in_a_style_of_their_own_are_a_header(read, titles):
    assert read(f"{titles}\n{FRIENDS}").nodes == NAMES


@pytest.mark.parametrize("title", ["", "Who teaches whom\n\n"])
def test_unknown_titles_that_could_be_nodes_need_the_option(read, title):
    table = f"{title}Mentor,Pupil\n{FRIENDS}"
    with pytest.raises(ValueError, match="may be a header, as 'Mentor', 'Pupil'"):
        read(table)
    assert read(table, header=True).nodes == NAMES
    assert read(f"Mentor,Pupil\n{FRIENDS}", header=False).n_nodes == 8
    assert not any("header" in note for note in read(title + FRIENDS).notes)


def test_user_1_is_not_merged_with_movie_1(read):
    table = "userId,movieId\n1,1\n1,2\n2,1\n"
    for load in read, lambda text, **how: ne.as_graph(pd.read_csv(io.StringIO(text)), **how):
        with pytest.raises(ValueError, match="two_mode=True"):
            load(table)
        assert load(table, two_mode=True).n_nodes == 4
        assert load(table, two_mode=False).n_nodes == 2
        assert load("userId,movieId\n1,11\n2,11\n").n_nodes == 3


def test_ids_that_may_be_slips_are_kept_and_noted(read):
    assert "Kept ids apart that look alike: 'ANN', 'Ann'." in read("Ann,Bo\nANN,Cy\n").notes
    assert "The ids are text, not integers, because of '01'." in read("1,2\n01,3\n").notes


def test_comment_lines_are_counted(read):
    assert "Skipped 3 comment lines." in read("# one\n1 2\n% two\n2 3\n  # three\n").notes


RING = [(i, (i + 1) % 30) for i in range(30)]


def rows(template, values):
    return "".join(template.format(*pair, x) + "\n" for pair, x in zip(RING, values, strict=True))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("source,target\na,b\na,\n", "Line 3 lacks a cell"),
        ("# note\n\n1 2\n3\n4 5\n", "Line 4 lacks a cell"),
        ("1,2,3\n2,3,4\n1,2,3,4\n", "Line 3 has 4 cells"),
        ("1,2\n" * 300 + "1,2,3\n4\n", "Line 301 has 3 cells"),
        ("a b x\nb c\nc d y\n", "Line 2 lacks a cell"),
        ('a,b\n"c,d\ne,f\n', "Line 2 opens a quote"),
        ('a,b\n"c,d\ne,f",g\n', "Line 2 opens a quote"),
        (CLEAN + "Total,,1254.75\n", "Line 5 lacks a cell"),
        (CLEAN + "a,b,about 3\n", "Line 5 has 'about 3'"),
        (CLEAN + "a,b,\n", r"\('a', 'b'\) is missing"),
        ("a,b,2\nb,c\n", r"\('b', 'c'\) is missing"),
        (CLEAN + "a,b,inf\n", "infinite"),
        (CLEAN + "a,b,-1\n", "negative='clip'"),
        ("a;b;1,234\nb;c;2\n", "decimal=','"),
        ("source,target\na,b\nsource,target\nb,c\n", "Line 3 repeats the header"),
        ("My friends\nsource target\na b\n", "Line 2 looks like a header"),
        ("30 30\n" + rows("{} {}", RING), "numbers of nodes and edges"),
        ("name1,name2,Source,Target\na,b,1,2\n", "source= and target="),
        ("source,target,type\na,b,Directed\nb,c,Both\n", "'Both'"),
        (rows("{2} {0} {1}", range(500, 1100, 20)), "Column 2 seems to hold nodes"),
        ("a likes b\nb likes c\nc knows a\n", "Column 2 seems to hold nodes"),
        ("20 1 2\n40 2 3\n60 1 3\n", "Column 2 seems to hold nodes"),
        ("2020-01-01,1,2\n2020-01-02,3,4\n", "Column 2 seems to hold nodes"),
        ("1600000000 1 2\n1600000020 3 4\n", "Column 2 seems to hold nodes"),
        ("1 a b\n2 c d\n", "Column 2 seems to hold nodes"),
        (rows("{2} {0} {1}", sorted([*range(10)] * 3)), "Column 2 seems to hold nodes"),
        ("4 3\n0 1\n1 2\n2 3\n", "numbers of nodes and edges"),
        ("9 2\na b 5\nb c 1\n", "numbers of nodes and edges"),
        ("4 4 3\n1 2 3\n2 3 1\n3 4 2\n", "numbers of nodes and edges"),
        ("# a\nb 2\nc 1.5\n# b\nc 3\n", "LGL.*format='edges'"),
        ("\n".join(nx.generate_multiline_adjlist(nx.path_graph(3))), "multiline adjacency"),
        ("a 2\nb\nc\nb 1\nc\nc 0\n", "multiline adjacency"),
        ("1 Ann\n2 Bo\n#\n1 2\n", "TGF"),
        ("nodedef>name VARCHAR\na\nb\nedgedef>node1,node2\na,b\n", "GDF"),
        ("a pp b\na pp c\na pp d\n", "Column 2 seems to hold nodes"),
        ("gene,interaction,partner\n1,pp,2\n", "'partner' seems to hold nodes"),
        ("Name,Friend 1,Friend 2\n1,2,3\n", "'Friend 2' seems to hold nodes"),
        ("Source,Type,Id,Label\na,Directed,0,x\n", "source= and target="),
        ("# buyer seller day\n1 2 3\n", "'day'; pass weight=False"),
        ("level_0,level_1,0\n" + FRIENDS.replace("\n", ",2\n"), "may be a header"),
        ("a:b\nb:c\n", "separator="),
        ("a;b\nb;c;d\nc;a;d;e\nd;e\ne;a;b\n", "format='adjlist'"),
        ("Day,Winner,Loser,Goals\nMon,a,b,1\nTue,b,a,2\n", "'Loser' seems to hold nodes"),
        ("a;b;950\nb;c;1.250\n", "Line 2 has '1.250'.*decimal="),
        (FRIENDS + "\nSource: survey, 2020\n", "may be a note"),
        ("(1, 2)\n(2, 3)\n", "Python"),
        ("digraph G {\n a -> b\n}\n", "DOT"),
        ("c a comment\np edge 3 1\ne 1 2\n", "DIMACS"),
        ("dl n=3\ndata:\n1 2\n", "UCINET"),
        ("| from | to |\n|---|---|\n| a | b |\n", "Markdown"),
        ('{"nodes": [1, 2], "links": []}', "JSON"),
        ("from,to\n1,2\n2,3\nTotal,2\n", "Line 4 has 'Total'"),
        ("from,to\n1,2\n#N/A,3\n2,3\n3,4\n", "Line 3 has '#N/A'"),
        ("", "no edges"),
        ("source,target\n", "header but no edges"),
        (CLEAN.encode("cp1252"), "Line 2 is not utf-8 text.*encoding="),
        (b"a,b\n" * 300 + b"\xe9,b\n", "Line 301 is not utf-8"),
        (CLEAN.encode("utf-16"), "encoding=.*'utf-16'"),
        (CLEAN.encode("utf-16-le").replace(b"\xeb", b"e"), "encoding='utf-16'"),
        ("1,2\n" * 300 + "2,3\0\n", "Line 301 has a NUL"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged"),
        (b"PK\x03\x04", "save the sheet as CSV"),
        ("% sym unweighted\n% 1 1000000000000 1000000000000\n1 2\n", "limit is"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_broken_or_ambiguous_file_is_refused_in_one_line(read, content, message):
    with pytest.raises(ValueError, match=message) as error:
        read(content)
    assert str(error.value).startswith("graph.txt: ") and "\n" not in str(error.value)


@pytest.mark.parametrize(
    "content",
    [
        "1 2 1600000000\n2 3 1500000000\n",
        "a,b,2019\nb,c,2004\n",
        "a,b,20190131\nb,c,20040229\n",
        rows("{} {} {}", range(0, 600, 20)),
        rows("{} {} {}", [3] * 30) + rows("{} {} {}", [1] * 30),
        "1 2 3 4\n2 3 1 7\n",
        "a,b,8663540\nb,c,22479346\n",
    ],
    ids=["seconds", "years", "days", "rising", "layers", "two columns", "citations"],
)
def test_unnamed_numbers_that_may_be_times_or_categories_need_an_option(read, content):
    with pytest.raises(ValueError, match="weight=False"):
        read(content)
    assert not read(content, weight=False).weighted
    assert read(content, weight=2).weighted


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("source,target,time\na,b,7\n", {"a-b": 1}),
        ("time,user,item\n7,a,b\n", {"a-b": 1}),
        ("a,b,2020-01-31\n", {"a-b": 1}),
        ("1,2,5,1289241911.7\n", {"1-2": 5}),
        ("1 2 0,5\n2 3 1,5\n", {"1-2": 0.5, "2-3": 1.5}),
        ("% sym unweighted\n1 2 1 77\n1 2 1 78\n", {"1-2": 1}),
        ("% asym positive\n1 2\t1\t77\n1 2\t1\t78\n", {"1>2": 2}),
        ("% sym positive\n1 2\n", {"1-2": 1}),
        ("% asym posweighted\n1 2 2019\n", {"1>2": 2019}),
        ("# Directed graph (each pair once)\n# FromNodeId\tToNodeId\n2\t1\n", {"2>1": 1}),
        ("# Directed graph\n# FromNodeId\tToNodeId\tTime\n2\t1\t9\n", {"2>1": 1}),
        ("Source,Target,Type\na,b,Directed\nb,c,Undirected\n", {"a>b": 1, "b>c": 1, "c>b": 1}),
        ("# Directed Node Graph\n2\t1\n", {"2>1": 1}),
        ("Source,Target,Type\na,b,Directed\nb,c,Mutual\n", {"a>b": 1, "b>c": 1, "c>b": 1}),
        ("# people\n# friends\n1 2\n", {"1-2": 1}),
        ("1 2 1\n3 4 2\n", {"1-2": 1, "3-4": 2}),
        ("source,target,0\na,b,3\n", {"a-b": 3}),
        (",,Looks,Other\nVertex 1,Vertex 2,Color,Weight\n1,2,,3\n", {"1-2": 3}),
        ("score,ncbiTaxonId,stringId_A,stringId_B\n0.5,9,a,b\n", {"a-b": 0.5}),
        ("No,Buyer,Seller\n1,5,6\n", {"5-6": 1}),
        ("Id,Label,Source,Target,Weight\n0,,a,b,2\n", {"a-b": 2}),
        ("protein1 protein2 combined_score\n9.A 9.B 490\n9.B 9.A 490\n", {"9.A-9.B": 490}),
    ],
)
def test_columns_and_declarations(read, edges, content, expected):
    assert edges(read(content)) == expected


def test_konect_sizes_declare_isolated_nodes(read):
    assert read("% sym unweighted\n% 1 3 3\n1 3\n").nodes == [1, 2, 3]
    graph = read("% bip unweighted\n% 2 3 2\n1 1\n3 1\n")
    assert graph.second_mode.tolist() == [False, False, False, True, True]
    assert graph.isolated.tolist() == [False, True, False, False, True]


def test_options(read, edges):
    table = "n;Wer;Wen\n1.234;a;b\n"
    assert edges(read(table, source="wen", target=1, weight="n", directed=True)) == {"b>a": 1.234}
    assert edges(read(table, source="Wer", target="Wen", weight=0, decimal=",")) == {"a-b": 1234}
    assert edges(read("a:b\n", separator=":")) == {"a-b": 1}
    for encoding in ("cp1252", "utf-16"):
        assert read(CLEAN.encode(encoding), encoding=encoding).nodes[0] == "Zoë"
    assert read("a,b\nb,x\n", two_mode=True).nodes[1:3] == [("source", "b"), ("target", "b")]
    assert read("a,b\n", nodes=["c", "b", "a"]).isolated.tolist() == [True, False, False]
    assert read(CLEAN + "a,b,NA\n", unknown="nan").unknown.nnz == 2
    with pytest.raises(ValueError, match="'wieght' matches nothing.*'weight'"):
        read(CLEAN, weight="wieght")


@pytest.mark.parametrize("delimiter", [" ", "\t", ",", ", ", ";"])
def test_networkx_edge_lists_with_attributes(tmp_path, delimiter):
    club = nx.karate_club_graph()
    nx.write_edgelist(club, tmp_path / "club", delimiter=delimiter)
    assert (ne.read_graph(tmp_path / "club").adjacency != nx.adjacency_matrix(club)).nnz == 0


@pytest.mark.parametrize(
    "template", ["{},{},{:.3f}", "{}\t{}\t{:.0f} ", "{} {} {:g}", "{},{},{:.2f}\r", "n{},n{},{}"]
)
@pytest.mark.parametrize("largest", [40, 10**9, 10**15, 10**18])
def test_every_parser_agrees_with_python_across_blocks(read, edges, monkeypatch, template, largest):
    monkeypatch.setattr(cells, "BLOCK", 3000)
    monkeypatch.setattr(text, "MAP_ABOVE", 0)
    rng = np.random.default_rng(0)
    ids = rng.integers(largest, size=60) // 10 ** rng.integers(len(str(largest)) - 1, size=60)
    lines = [template.format(*rng.choice(ids, 2), 10 ** rng.uniform(0, 11)) for _ in range(400)]
    expected = {}
    for a, b, weight in (line.replace(",", " ").split() for line in lines):
        expected[f"{a}>{b}"] = expected.get(f"{a}>{b}", 0) + float(weight) * (a != b)
    lines[250:250] = ["", "# a comment"]
    graph = read("\n".join(lines) + "\n", weight=2, directed=True)
    assert edges(graph) == pytest.approx({k: w for k, w in expected.items() if w}, rel=1e-13)


def test_a_mapped_file_is_not_changed(read, tmp_path, monkeypatch):
    monkeypatch.setattr(text, "MAP_ABOVE", 0)
    read("# note\n1 2\n")
    assert (tmp_path / "graph.txt").read_text() == "# note\n1 2\n"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_text_past_the_limit_is_refused(read, monkeypatch, pack):
    monkeypatch.setattr(text, "MAX_BYTES", 1000)
    with pytest.raises(ValueError, match="limit of 1,000 bytes"):
        read(pack(b"1 2\n" * 1000))


def test_reading_does_not_import_jax(tmp_path):
    (tmp_path / "edges.csv").write_text("a,b\n")
    code = "import sys, netembed; netembed.as_graph(sys.argv[1]); assert 'jax' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, tmp_path / "edges.csv"], check=True)


def test_whole_weights_among_the_ids_are_read_despite_a_loop(read):
    rows = [(1, 1, 5)] + [(a, a + 1, a % 12 + 2) for a in range(2, 60)]
    assert read("".join(f"{a} {b} {weight}\n" for a, b, weight in rows)).weighted
