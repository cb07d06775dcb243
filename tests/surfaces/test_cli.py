import inspect
import itertools
import json
import os
import re
import shlex
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import netembed as ne
from netembed.baselines.methods import METHODS
from netembed.fitting.run import Run
from netembed.graph.readers import FORMATS
from netembed.surfaces.cli import cache, flags, main, parser

ROOT = Path(__file__).resolve().parents[2]
COMMANDS = ["fit", "info", "links", "cluster", "export", "embed", "compare"]
FILES = ["embedding.csv", "fit.npz", "report.html"]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch, fitted):
    """Runs a command in a folder that holds edges.csv and a saved fit of it."""
    monkeypatch.chdir(tmp_path)
    pairs = np.array(fitted.nodes)[np.transpose(fitted.graph.adjacency.nonzero())]
    Path("edges.csv").write_text("from;to\n" + "".join(f"{a};{b}\n" for a, b in pairs if a < b))
    Path("saved").mkdir()
    ne.save(fitted, "saved/fit.npz")

    def command(line, status=0):
        try:
            code = main(shlex.split(line))
        except SystemExit as stop:
            code = stop.code
        out, err = capsys.readouterr()
        assert code == status, err
        return json.loads(out) if "--json" in line and not code else out, err

    return command


@pytest.fixture
def no_fitting(monkeypatch, fitted):
    monkeypatch.setattr(ne, "fit", lambda *_, **__: pytest.fail("The refusal came too late."))


def test_fit_writes_three_files_and_shows_all_notes(run):
    facts, err = run("fit edges.csv -o new/out --effort quick --dim 3 --seed 1 --json")
    assert sorted(os.listdir("new/out")) == FILES
    result, rows = ne.load("new/out"), ne.read_table("new/out/embedding.csv")
    assert (facts["dim"], facts["graph"]["edges"], rows.index.tolist()) == (3, 159, result.nodes)
    np.testing.assert_array_equal(rows.to_numpy(np.float32), result.embedding)
    assert "pass --directed if" in err and "quick fit" in err and "Fitting" in err
    assert "pass --directed if" in Path("new/out/report.html").read_text(encoding="utf-8")


def test_a_bundled_graph_gives_the_librarys_fit_and_force_overwrites(run, fitted):
    Path("saved/report.html").write_text("old")
    out, err = run("fit --dataset dolphins -o saved --effort quick --dim 3 --force -q")
    assert "3 dimensions" in out and "quick fit" in out and err == ""
    np.testing.assert_array_equal(ne.load("saved/fit.npz").draws, fitted.draws)
    assert Path("saved/report.html").stat().st_size > 3


@pytest.mark.parametrize(
    ("line", "times"), [("fit edges.csv", 1), ("info saved", 1), ("links saved", 0)]
)
def test_a_note_on_the_file_is_not_repeated(line, times, run, fitted, monkeypatch):
    result = replace(fitted, graph=replace(fitted.graph, notes=("Taken as undirected.",)))
    ne.save(result, "saved/fit.npz")
    monkeypatch.setattr(ne, "fit", lambda graph, *_, **__: replace(fitted, graph=graph))
    assert "".join(run(line)).count("Taken as undirected") == times


@pytest.mark.usefixtures("ctrl_c")
def test_an_interrupted_long_fit_resumes(run, fitted, monkeypatch):
    advance, rounds = Run.advance, itertools.count()

    def interrupted_once(self):
        if next(rounds) == 5:
            signal.raise_signal(signal.SIGINT)
        return advance(self)

    monkeypatch.setattr(Run, "advance", interrupted_once)
    monkeypatch.setattr("netembed.surfaces.cli.commands.LONG_FIT", 100)
    line = "fit --dataset dolphins --effort quick --dim 3"
    assert "the same command resumes" in run(line, 130)[1]
    assert "Resuming" in run(line)[1] and sorted(os.listdir("out")) == FILES
    np.testing.assert_array_equal(ne.load("out/fit.npz").draws, fitted.draws)


def test_info_takes_the_reading_options(run):
    Path("t.txt").write_bytes("x|é|b|w\n1|a|b|2,5\n2|b|a|-1\n3|b|b|1\n".encode("cp1252"))
    Path("ids.txt").write_text("id\nlone\nb\na\n")
    Path("unseen.csv").write_text("from;to\nlone;a\n")
    options = "--source é --target 2 --weight w --negative abs --directed --encoding cp1252"
    facts, _ = run(f"info t.txt {options} --nodes ids.txt --json")
    assert facts["graph"].items() >= {"edges": 2, "directed": True, "isolated": 1}.items()
    assert (facts["graph"]["ids"], facts["graph"]["weight"]["max"]) == (["lone", "b", "a"], 2.5)
    out, _ = run(f"info t.txt {options} --nodes ids.txt --unknown unseen.csv")
    assert "1 unknown pair" in out and "self-loop" in out


def test_links_match_the_library(run, fitted):
    facts, _ = run("links saved --node Zig --top 3 --level 0.5 -o links.csv --json")
    wanted = ne.missing_links(fitted, "Zig", top=3, level=0.5).to_dict("records")
    assert facts["links"] == wanted == ne.read_table("links.csv").to_dict("records")
    out, err = run("links saved/fit.npz --pair Zig Jet")
    assert float(out.split()[-3]) == pytest.approx(
        ne.edge_probability(fitted, [("Zig", "Jet")])[0], abs=1e-3
    )
    assert "quick fit" in err
    source, target = run("links saved --surprising")[0].split()[5:7]
    assert fitted.graph.adjacency[tuple(fitted.graph.rows([source, target]))]


def test_cluster_and_export_give_the_same_groups(run, fitted):
    out, _ = run("cluster saved -k 2 -o groups.csv")
    run("export saved -k 2 -o all.csv")
    run("export saved -o graph.gexf")
    wanted = ne.cluster(fitted, 2).labels.tolist()
    assert ne.read_table("groups.csv")["group"].tolist() == wanted
    assert ne.read_table("all.csv")["group"].tolist() == wanted
    assert len(out.splitlines()) == 3 and ne.read_graph("graph.gexf").n_edges == 159


def test_embed_passes_settings_on(run):
    run("embed edges.csv --method laplacian --dim 2 --set form=plain -o v.csv")
    wanted = ne.embed("edges.csv", "laplacian", 2, form="plain")
    np.testing.assert_allclose(ne.read_table("v.csv"), wanted.embedding, atol=1e-6)


def test_compare_reads_labels(run):
    labels = ne.datasets.labels("dolphins")
    rows = "".join(f"{node}; {label}\r\n" for node, label in [*labels.items(), ("Flipper", 1)])
    Path("labels.csv").write_text(f"\ufeffThe split\r\n\r\nName;Pod\r\n{rows}", "utf-8")
    facts, err = run("compare edges.csv --methods eigenmaps pca --labels labels.csv --json")
    wanted = ne.compare("edges.csv", ["eigenmaps", "pca"], labels)
    assert [row["f1"] for row in facts["methods"]] == wanted["f1"].tolist()
    assert "Flipper" in err


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("fit", 2, "FILE --dataset is required"),
        ("fit edges.csv --effort some", 2, "invalid choice"),
        ("fit absent.csv", 1, "absent.csv: No such file"),
        ("fit . -o x", 1, "folder without a fit.npz"),
        ("fit edges.csv -o saved", 1, "pass --force"),
        ("fit edges.csv -o edges.csv/out", 1, "is a file and not a folder"),
        ("fit edges.csv --weight minutes", 1, "Name one, or pass --no-weight"),
        ("fit --dataset karate --directed", 1, "--directed cannot change a bundled graph"),
        ("links saved --dim 2", 1, "--dim cannot change a saved fit"),
        ("links edges.csv --node Zigg", 1, "the closest are 'Zig'"),
        ("links edges.csv --level 90", 2, "between 0 and 1"),
        ("links edges.csv -o links.xlsx", 1, "in .csv"),
        ("cluster edges.csv -o edges.csv --force", 1, "is an input"),
        ("export edges.csv -o graph.pdf", 1, "'.gexf'"),
        ("embed edges.csv --method pca --set q=2", 1, "no option 'q'"),
        ("compare edges.csv --labels saved/fit.npz", 1, "fit.npz: "),
    ],
)
def test_a_mistake_is_one_line_and_changes_nothing(line, status, message, run, no_fitting):
    def contents():
        return {path: path.is_dir() or path.read_bytes() for path in Path().rglob("*")}

    before = contents()
    out, err = run(line, status)
    (error,) = (text for text in err.splitlines() if "error" in text)
    assert message in error and err.endswith(error + "\n")
    assert out == "" and contents() == before


def test_labels_after_a_column_of_row_numbers_are_refused(run):
    Path("labels.csv").write_text('"","id","club"\n"1",0,"a"\n"2",1,"b"\n')
    assert "Line 2 has 3 cells" in run("compare --dataset karate --labels labels.csv", 1)[1]


def test_attributes_reach_the_fit_as_numbers_and_categories(run, fitted, monkeypatch):
    text = "Survey\n;Length;ID;Sex\n1;2,5;Zig;f\n2;;Jet;NA\n3;1;Flipper;m\n4;3;Web\n"
    Path("nodes.csv").write_text(text)
    seen = {}
    monkeypatch.setattr(ne, "fit", lambda *_, **options: seen.update(options) or fitted)
    assert "Flipper" in run("links edges.csv --attributes nodes.csv")[1]
    table = seen["attributes"]
    assert table.index.tolist() == ["Zig", "Jet", "Web"]
    assert table["Length"].dropna().to_dict() == {"Zig": 2.5, "Web": 3}
    assert table["Sex"].dropna().to_dict() == {"Zig": "f"}

    Path("nodes.csv").write_text(text.replace(";;Jet", ";2 m;Jet"))
    assert "'Length' has '2 m'" in run("fit edges.csv --attributes nodes.csv", 1)[1]


def test_the_flags_keep_up_with_the_library():
    assert set(flags.NAMES) == set(inspect.signature(ne.read_graph).parameters) - {"path"}
    assert (FORMATS, tuple(METHODS)) == (flags.FORMATS, parser.METHODS)
    assert parser.DATASETS == ne.datasets.NAMES


def test_the_examples_in_the_help_and_the_manual_parse(run):
    helps = [run(f"{command} --help")[0] for command in COMMANDS]
    pages = [(ROOT / name).read_text("utf-8") for name in ("README.md", "docs/command-line.md")]
    for text in (*helps, *pages):
        examples = re.findall(r"^(?:  |\$ )?netembed (\w.*)", text, re.MULTILINE)
        assert examples
        for example in examples:
            assert parser.build_parser().parse_args(shlex.split(example, comments=True)).command


@pytest.mark.parametrize(
    ("arguments", "unwanted"), [("fit --help", "numpy"), ("info --dataset karate", "jax")]
)
def test_quick_commands_import_little(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "netembed", *arguments.split()]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    assert "argparse" in done.stderr and not re.search(rf"\| +{unwanted}$", done.stderr, re.M)


def test_a_command_imports_no_library_that_it_can_do_without():
    names = "ne.fit, ne.save, ne.load, ne.missing_links, ne.export, ne.cluster, ne.report"
    script = f"import sys, netembed as ne; {names}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    heavy = {
        "flax",
        "matplotlib",
        "networkx",
        "numpyro",
        "optax",
        "plotly",
        "scipy.stats",
        "sklearn",
    }
    assert "jax" in loaded and heavy.intersection(loaded) == set()


class TestCompilationCache:
    @pytest.fixture
    def folder_under(self, monkeypatch, tmp_path):
        """The cache folder that a new process with these variables would get."""

        def start(**variables):
            with monkeypatch.context() as patch:
                patch.delitem(sys.modules, "jax", raising=False)
                patch.setattr(os, "environ", {"HOME": str(tmp_path), **variables})
                cache.use_compilation_cache()
                return os.environ.get("JAX_COMPILATION_CACHE_DIR")

        return start

    @pytest.mark.skipif(os.name != "posix", reason="it checks POSIX permissions")
    def test_is_private(self, folder_under, tmp_path):
        folder = tmp_path / ".cache/netembed/jax"
        assert folder_under() == folder_under(XDG_CACHE_HOME="relative") == str(folder)
        assert folder.stat().st_mode & 0o777 == 0o700
        folder.chmod(0o777)
        assert folder_under() is None

    def test_follows_the_users_settings(self, folder_under, tmp_path):
        assert folder_under(JAX_COMPILATION_CACHE_DIR="mine") == "mine"
        assert folder_under(JAX_ENABLE_COMPILATION_CACHE="False") is None
        assert not list(tmp_path.iterdir())
        assert folder_under(XDG_CACHE_HOME=str(tmp_path)) == str(tmp_path / "netembed/jax")

    def test_is_skipped_where_it_cannot_be_made(self, folder_under, tmp_path):
        (tmp_path / ".cache").write_text("a file")
        assert folder_under() is None
