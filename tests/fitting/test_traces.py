import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import jax
import numpy as np
import pytest

import netembed as ne
from netembed.fitting import traces
from netembed.model.decoder import Latent

ROOT = Path(__file__).resolve().parents[2]
CONFIG, ONES = ne.Config(), np.ones(3, np.float32)


@pytest.fixture
def traced(tmp_path):
    """Calls a function as a new process would, and says whether it was traced."""

    def call(x=ONES, config=CONFIG, folder=tmp_path):
        seen = []

        def scaled(x, config):
            seen.append(config)
            return Latent(config.friction * x, {"sum": x.sum()})

        found = traces.jit_from_file(scaled, folder, static_argnames="config")(x, config)
        np.testing.assert_allclose(found.z, config.friction * x)
        assert found.offsets["sum"] == x.sum()
        return bool(seen)

    return call


def test_a_trace_serves_other_values(traced):
    assert traced()
    assert not traced(7 * ONES)


def test_a_trace_serves_no_other_shapes_settings_or_code(traced, monkeypatch):
    assert traced() and traced(ONES[:2]) and traced(config=replace(CONFIG, friction=2.0))
    with jax.default_matmul_precision("highest"):
        assert traced()
    monkeypatch.setattr(traces, "_code_identity", lambda: ("another release",))
    assert traced()


def test_a_damaged_trace_is_replaced(traced, tmp_path):
    traced()
    (file,) = tmp_path.iterdir()
    data = bytearray(file.read_bytes())
    data[len(data) // 2] ^= 1
    file.write_bytes(data)
    assert traced() and not traced()


def test_a_folder_that_cannot_be_written_only_costs_the_tracing(traced, tmp_path):
    assert traced(folder=tmp_path / "missing") and traced(folder=tmp_path / "missing")


def test_the_commands_second_fit_makes_nothing_anew_and_equals_the_librarys(tmp_path):
    cache = tmp_path / "cache"
    line = "fit --dataset dolphins --effort quick --force -o"
    script = "import sys; from netembed.surfaces.cli import main; main(); print(*sys.modules)"

    def run():
        command = [sys.executable, "-c", script, *line.split(), tmp_path]
        variables = os.environ | {"JAX_COMPILATION_CACHE_DIR": str(cache)}
        loaded = subprocess.check_output(command, cwd=ROOT, env=variables, text=True).split()
        return "flax" in loaded, set(cache.iterdir()), ne.load(tmp_path).draws

    (first_traced, files, first), (second_traced, later_files, second) = run(), run()
    assert first_traced and not second_traced and files == later_files
    np.testing.assert_array_equal(first, second)
    np.testing.assert_array_equal(first, ne.fit(ne.datasets.dolphins(), effort="quick").draws)
