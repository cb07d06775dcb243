"""A saved fit comes back whole or not at all, and saving never harms the old file."""

import json
import os
import pickle
import zipfile
from dataclasses import replace
from datetime import date
from itertools import permutations
from pathlib import Path

import jax
import numpy as np
import optax
import pytest

import netembed as ne
from tests.fitting.data.write_version_1 import IDS

FIXTURE = Path(__file__).parent / "data" / "version_1.npz"
DAMAGED = "not a whole netembed fit"


@pytest.fixture(scope="module")
def result():
    return ne.load(FIXTURE)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "fit.npz"


def contents(result):
    """Everything in a result, in a form that == compares exactly, types included."""
    graph = vars(replace(result.graph)) | {"nodes": ascii(result.nodes)}
    for name in ("adjacency", "unknown"):
        graph[name] = None if graph[name] is None else graph[name].toarray()
    return jax.tree.map(
        lambda x: (x.dtype, x.shape, x.tobytes()) if isinstance(x, np.ndarray) else x,
        vars(replace(result)) | {"graph": graph},
    )


def with_graph(result, **changes):
    return replace(result, graph=replace(result.graph, **changes))


def rewrite(path, header=None, **changes):
    """Write the fixture with some entries changed, or left out if None."""
    with np.load(FIXTURE) as file:
        arrays = dict(file)
    text = json.dumps(json.loads(arrays["header"].tobytes()) | (header or {}))
    arrays |= {"header": np.frombuffer(text.encode(), np.uint8)} | changes
    np.savez(path, **{name: array for name, array in arrays.items() if array is not None})


def test_a_version_1_file_gives_the_answers_it_gave_when_written(result):
    assert ascii(result.nodes) == ascii(IDS)
    for question, answers in json.loads(FIXTURE.with_suffix(".json").read_text()).items():
        found = getattr(ne, question)(result, list(permutations(IDS, 2)))
        np.testing.assert_allclose(found, answers, rtol=1e-4, atol=1e-7)


@pytest.mark.parametrize(
    "ids",
    [
        [7, "7", 7.5, "São Paulo", "", True],
        [2**64, 2**64 + 1, -(10**40), 1e22, 0.1 + 0.2, -0.0],
        [(), (1,), ("1",), (1, (2.0, "x")), "[1]", (np.int8(3), False)],
        [
            np.int64(1),
            np.uint64(2**64 - 1),
            np.float32(0.1),
            np.float64(2),
            np.str_("é"),
            np.False_,
        ],
        [float("nan"), float("inf"), "nan", "\udc80", "\ud83d\ude00", "\U0001f600"],
        ["a\0", "a", "a\n", '"', "\\", "\ufeff"],
    ],
    ids=["look-alike", "huge", "tuples", "numpy", "nan and surrogates", "control characters"],
)
def test_ids_types_and_numbers_come_back(result, path, ids):
    saved = with_graph(result, nodes=ids, second_mode=np.arange(6) > 2, notes=("noté",))
    ne.save(saved, path)
    assert contents(ne.load(path)) == contents(saved)


@pytest.mark.parametrize("odd", [date(2020, 1, 1), frozenset("a"), b"a", (1, None)])
def test_an_id_that_cannot_be_kept_is_refused_before_writing(result, path, odd):
    with pytest.raises(ValueError, match="cannot hold.*relabel_nodes"):
        ne.save(with_graph(result, nodes=[odd, *range(5)]), path)
    assert not list(path.parent.iterdir())


def test_settings_come_back(result, path):
    config = ne.Config.published(chains=np.int64(2))
    ne.save(replace(result, config=config), path)
    assert ne.load(path).config == config


def test_a_schedule_comes_back_as_its_last_value_even_if_that_is_0(result, path):
    schedules = {"step_size": optax.linear_schedule(1, 0, 5), "temperature": lambda count: 0.5}
    ne.save(replace(result, config=replace(result.config, **schedules)), path)
    config = ne.load(path).config
    assert config.temperature == 0.5 and config.step_size == pytest.approx(0)


def test_swapped_arguments_are_explained(result, path):
    with pytest.raises(ValueError, match="result of fit and then a path"):
        ne.save(path, result)


@pytest.mark.parametrize("name", ["fit", "fit.dat", "é" * 125], ids=["bare", "other", "long"])
def test_the_file_has_exactly_the_name_given(result, tmp_path, name):
    ne.save(result, str(tmp_path / name))
    assert os.listdir(tmp_path) == [name]


@pytest.mark.parametrize("failure", [OSError("No space left on device"), KeyboardInterrupt()])
@pytest.mark.parametrize("stage", ["numpy.lib.format.write_array", "os.fsync"])
def test_a_failed_write_leaves_the_old_file_whole(result, path, monkeypatch, stage, failure):
    def fail(*args, **options):
        assert path.read_bytes() == b"old"  # so a process killed here loses nothing either
        raise failure

    path.write_bytes(b"old")
    monkeypatch.setattr(stage, fail)
    with pytest.raises(type(failure)):
        ne.save(result, path)
    assert path.read_bytes() == b"old" and os.listdir(path.parent) == [path.name]


def test_saving_keeps_a_link_and_a_private_files_mode(result, path):
    path.touch(mode=0o600)
    link = path.with_name("latest.npz")
    link.symlink_to(path)
    ne.save(result, link)
    assert link.is_symlink() and path.stat().st_mode & 0o777 == 0o600
    assert ne.load(path).nodes == IDS


def test_a_missing_folder_is_named(result, tmp_path):
    with pytest.raises(FileNotFoundError, match="folder does not exist"):
        ne.save(result, tmp_path / "missing" / "fit.npz")


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo], ids=["folder", "pipe"])
def test_only_a_plain_file_is_replaced(result, path, make):
    make(path)
    with pytest.raises(OSError, match="not a plain file"):
        ne.save(result, path)
    assert not path.is_file() and os.listdir(path.parent) == [path.name]


def test_a_truncated_file_gets_a_clear_error(path):
    whole = FIXTURE.read_bytes()
    for size in [*range(0, len(whole), 97), len(whole) - 1]:
        path.write_bytes(whole[:size])
        with pytest.raises(ValueError, match=DAMAGED):
            ne.load(path)


def test_a_flipped_bit_gets_a_clear_error_or_changes_nothing(result, path):
    whole, wanted = FIXTURE.read_bytes(), contents(result)
    rng = np.random.default_rng(0)
    # The archive's directory has no checksum, so every field of an entry there is tried.
    entry = whole.index(b"PK\x01\x02")
    ends = [*range(entry, entry + 46), *range(len(whole) - 22, len(whole))]
    flips = [(place, bit) for place in ends for bit in (0, 6)]
    for place, bit in [*flips, *rng.integers([len(whole), 8], size=(60, 2))]:
        damaged = bytearray(whole)
        damaged[place] ^= 1 << bit
        path.write_bytes(damaged)
        try:
            assert contents(ne.load(path)) == wanted
        except ValueError as error:
            assert DAMAGED in str(error)


@pytest.mark.parametrize("damage", [b"(100, 1)", b"(100, 2("], ids=["smaller", "unparsable"])
def test_a_flipped_bit_in_a_large_arrays_shape_is_noticed(result, path, damage):
    """NumPy reads what the shape says, and so may never reach the checksum."""
    ne.save(replace(result, history=result.history._replace(importance=np.ones((100, 20)))), path)
    path.write_bytes(path.read_bytes().replace(b"(100, 20)", damage[:-1] + b"0" + damage[-1:]))
    with pytest.raises(ValueError, match=DAMAGED):
        ne.load(path)


def write_archive(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("header", "a title")


FOREIGN = {
    "text": lambda path: path.write_text("source,target\n1,2\n"),
    "pickle": lambda path: path.write_bytes(pickle.dumps({"header": 1})),
    "archive": write_archive,
    "other arrays": lambda path: np.savez(path, x=np.arange(3)),
    "other header": lambda path: np.savez(path, header=np.arange(3)),
    "other format": lambda path: rewrite(path, {"format": "other"}),
    "pickled array": lambda path: rewrite(path, draws=np.array([{}])),
    "missing array": lambda path: rewrite(path, **{"params/current": None}),
    "too few ids": lambda path: rewrite(path, {"nodes": [1, 2]}),
    "edge to no node": lambda path: rewrite(path, **{"unknown/indices": np.array([99])}),
}


@pytest.mark.parametrize("kind", FOREIGN)
def test_a_foreign_file_gets_a_clear_error(path, kind):
    FOREIGN[kind](path)
    with pytest.raises(ValueError, match=f"fit.npz is {DAMAGED}"):
        ne.load(path)


def test_a_newer_file_asks_for_an_upgrade(path):
    rewrite(path, {"version": 99})
    with pytest.raises(ValueError, match="version 99.*upgrade"):
        ne.load(path)
