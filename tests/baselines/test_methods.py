import os
import subprocess
import sys
import tracemalloc

import networkx as nx
import numpy as np
import pytest

import netembed as ne

BARBELL = nx.barbell_graph(4, 0)


@pytest.fixture(scope="module")
def star():
    return ne.as_graph(np.c_[np.zeros(50_000, int), np.arange(1, 50_001)])


def peak_megabytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("sdne", {}),
        ("dngr", {}),
        ("gdl", {}),
        ("isomap", {}),
        ("node2vec", {"objective": "softmax"}),
    ],
)
def test_dense_methods_state_the_size_and_refuse_before_allocating(star, method, options):
    def refuse():
        with pytest.raises(ValueError, match=r"50,001 by 50,001 arrays of about \d+ GB.*max_gb"):
            ne.embed(star, method, **options)

    refuse()  # the imports are not the point
    assert peak_megabytes(refuse) < 10


@pytest.mark.parametrize("method", ["adjacency", "laplacian", "pca", "eigenmaps"])
def test_sparse_methods_take_a_large_star_in_little_memory(star, method):
    assert peak_megabytes(lambda: ne.embed(star, method, 2)) < 100


@pytest.mark.parametrize("method", ["adjacency", "laplacian", "pca", "isomap", "lle", "eigenmaps"])
def test_an_impossible_dimension_is_refused_with_the_maximum(method):
    with pytest.raises(ValueError, match="the maximum is [78]") as refusal:
        ne.embed(BARBELL, method, 16)
    most = int(str(refusal.value)[-2])
    assert np.isfinite(ne.embed(BARBELL, method, most).embedding).sum() == 8 * most
    assert ne.embed([("a", "b")], method).dim <= 2


def test_a_trained_method_shrinks_only_its_default_dimension():
    assert ne.embed(BARBELL).dim == 7
    assert ne.embed(BARBELL, dim=16).dim == 16


@pytest.mark.parametrize("method", ["deepwalk", "node2vec", "line", "dngr", "sdne", "gdl"])
def test_divergence_names_the_step_and_the_setting(method):
    with pytest.raises(ValueError, match=r"diverged by step \d+: lower learning_rate=1000"):
        ne.embed(BARBELL, method, 2, learning_rate=1000.0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "word2vec"}, "choose from 'deepwalk'"),
        ({"method": None}, "choose from 'deepwalk'"),
        ({"dim": 0}, "dim=0"),
        ({"dim": 2.5}, "whole number"),
        ({"seed": -1}, "seed=-1"),
        ({"walk_length": 5}, "no option 'walk_length'.*length"),
        ({"p": 0}, "p=0"),
        ({"length": 1}, "length of 2"),
        ({"method": "line", "order": 3}, "order=3"),
        ({"method": "sdne", "hidden": (0,)}, "hidden=0"),
        ({"method": "dngr", "masking": 1}, "masking=1"),
        ({"method": "adjacency", "solver": "qr"}, "lanczos"),
        ({"method": "laplacian", "regulariser": -1}, "regulariser=-1"),
    ],
)
def test_bad_settings_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        ne.embed(BARBELL, **arguments)


def test_a_table_of_points_is_sent_to_the_right_function():
    with pytest.raises(ValueError, match="embed_points"):
        ne.embed(np.random.default_rng(0).normal(size=(30, 4)), "pca")


def test_unknown_pairs_are_mentioned():
    result = ne.embed(ne.as_graph(BARBELL, unknown=[(0, 7)]), "adjacency", 2)
    assert any("unknown pairs count as non-edges" in note for note in result.notes)


def test_another_process_gives_the_same_rows(capsys):
    # The star is large enough for Lanczos, and all but two of its eigenvalues are tied.
    script = """
import hashlib, netembed as ne
star = [("hub", f"leaf {i}") for i in range(300)]
for method, graph in ("laplacian", star), ("eigenmaps", star), ("node2vec", star[:7]):
    print(hashlib.sha256(ne.embed(graph, method, 2 if len(graph) < 9 else 5).embedding).digest())
"""
    exec(script, {})
    environment = os.environ | {"PYTHONHASHSEED": "1"}
    other = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert other == capsys.readouterr().out
