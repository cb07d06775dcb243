"""Public files as their authors saved them, against counts made independently."""

import csv
import gzip
from pathlib import Path

import pytest

import netembed as ne

TABLE = Path(__file__).resolve().parents[3] / "shared" / "formats" / "EXPECTED.tsv"
ROWS = (
    list(csv.DictReader(TABLE.read_text("utf-8").splitlines(), delimiter="\t"))
    if TABLE.exists()
    else [{}]
)
# The files that are refused, with the option that the message names and that settles it.
SETTLED_BY = {
    "Export_zu_Gephi_Kanten.csv": {"source": "name1", "target": "name2"},
    "ia-workplace-contacts.edges": {"weight": False},
    "out.moreno_vdb_vdb": {"negative": "abs"},
}


@pytest.mark.parametrize("expected", ROWS, ids=lambda row: row.get("file"))
def test_file_reads_to_the_expected_counts_plain_and_gzipped(shared, tmp_path, expected):
    name = expected["file"]
    path, options = shared / "formats" / name, SETTLED_BY.get(name, {})
    if options:
        with pytest.raises(ValueError, match=f"{next(iter(options))}="):
            ne.read_graph(path)
    graph = ne.read_graph(path, **options)

    assert graph.n_nodes == int(expected["nodes"])
    assert graph.directed == (expected["directed"] == "yes")
    assert graph.weighted == (expected["weighted"] == "yes")
    if "negative" not in options:  # dropping signs changes which sums are zero
        assert graph.n_edges == int(expected["edges"]) - int(expected["zero_weight_pairs"])
        total = graph.adjacency.sum() / (1 if graph.directed else 2)
        assert total == pytest.approx(float(expected["total_weight"]), abs=1e-5)
    if expected["zero_weight_pairs"] == "0":
        assert graph.isolated.sum() == int(expected["isolated_nodes"])
    if expected["self_loops"] != "0":
        assert f"self-loops of {int(expected['self_loops']):,} node" in " ".join(graph.notes)

    packed = tmp_path / f"{name}.gz"
    packed.write_bytes(gzip.compress(path.read_bytes(), 1))
    again = ne.read_graph(packed, **options)
    assert again.nodes == graph.nodes
    assert (again.adjacency != graph.adjacency).nnz == 0
