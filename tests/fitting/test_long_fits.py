"""Fits that are interrupted, killed or spread over devices end like plain ones."""

import os
import signal
import socket
import subprocess
import sys

import jax
import numpy as np
import pytest

import netembed as ne
from netembed.fitting.run import Run

KARATE = ne.datasets.karate()
# Rounding differs between layouts and grows with every step, so meshes are compared early.
SHORT = "ne.Config(max_dim=2, warmup=4, draws=2, thin=1)"


@pytest.fixture(scope="module")
def whole():
    return ne.fit(KARATE, effort="quick")


def after_round(monkeypatch, number, action):
    advance = Run.advance

    def disturbed(run):
        advance(run)
        if len(run.history) == number:
            action()

    monkeypatch.setattr(Run, "advance", disturbed)


def assert_resumes(monkeypatch, whole, first_round, **options):
    monkeypatch.undo()
    after_round(monkeypatch, first_round, lambda: pytest.fail("The work was done again."))
    resumed = ne.fit(KARATE, effort="quick", **options)
    for name in ("draws", "offsets", "params", "importance", "history"):
        jax.tree.map(np.testing.assert_array_equal, getattr(resumed, name), getattr(whole, name))


@pytest.mark.usefixtures("ctrl_c")
@pytest.mark.parametrize("to_file", [False, True])
@pytest.mark.parametrize("stop", [7, 14])
def test_ctrl_c_keeps_the_work(monkeypatch, tmp_path, whole, stop, to_file):
    path = tmp_path / "work.npz" if to_file else None
    after_round(monkeypatch, stop, lambda: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt, match="the same call will go on"):
        ne.fit(KARATE, effort="quick", checkpoint=path)
    assert_resumes(monkeypatch, whole, stop, checkpoint=path)
    assert not list(tmp_path.iterdir())


def test_a_fit_that_samples_its_partners_resumes_with_the_same_ones(monkeypatch, tmp_path):
    config = ne.Config(max_dim=2, partners=8, warmup=16, draws=2, thin=1)
    options = {"dim": 2, "config": config, "checkpoint": tmp_path / "work.npz"}
    whole = ne.fit(KARATE, effort="quick", **options)
    monkeypatch.setattr("netembed.fitting.checkpoint.ROUNDS_BETWEEN_WRITES", 1)
    after_round(monkeypatch, 4, sys.exit)
    with pytest.raises(SystemExit):
        ne.fit(KARATE, effort="quick", **options)
    assert_resumes(monkeypatch, whole, 3, **options)


def test_a_killed_fit_resumes_and_no_other_does(monkeypatch, tmp_path, whole):
    path = tmp_path / "work.npz"
    after_round(monkeypatch, 15, sys.exit)
    with pytest.raises(SystemExit):
        ne.fit(KARATE, effort="quick", checkpoint=path)
    with pytest.raises(ValueError, match="not a checkpoint of this fit"):
        ne.fit(KARATE, seed=1, effort="quick", checkpoint=path)
    assert_resumes(monkeypatch, whole, 10, checkpoint=path)


def test_another_file_is_not_overwritten(tmp_path):
    (path := tmp_path / "thesis.txt").write_text("Chapter 1")
    with pytest.raises(ValueError, match="not a checkpoint"):
        ne.fit(KARATE, checkpoint=path)
    assert path.read_text() == "Chapter 1"


def test_a_mesh_needs_known_axes():
    with pytest.raises(ValueError, match="'chains', 'nodes'"):
        ne.fit(KARATE, mesh=jax.sharding.Mesh(np.array(jax.devices()[:1]), ("x",)))


def test_four_devices_in_two_processes_agree_with_one(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    script = f"""
import sys, jax, numpy as np, netembed as ne
jax.config.update("jax_num_cpu_devices", 2)
jax.config.update("jax_cpu_collectives_implementation", "gloo")
jax.distributed.initialize({address!r}, 2, int(sys.argv[1]), coordinator_bind_address={address!r},
                           cluster_detection_method="deactivate")
mesh = jax.sharding.Mesh(np.reshape(jax.devices(), (2, 2)).T, ("chains", "nodes"))
ne.save(ne.fit(ne.datasets.karate(), dim=2, config={SHORT}, mesh=mesh), sys.argv[1] + ".npz")
"""
    alone = f"""
import netembed as ne
ne.save(ne.fit(ne.datasets.karate(), dim=2, config={SHORT}), "single.npz")
"""
    # The single device is a CPU too, as a GPU gives other draws.
    on_cpu = os.environ | {"JAX_PLATFORMS": "cpu"}
    uncached = on_cpu | {"JAX_ENABLE_COMPILATION_CACHE": "false"}
    workers = [
        subprocess.Popen([sys.executable, "-c", code, rank], cwd=tmp_path, env=environment)
        for code, rank, environment in (
            (script, "0", uncached),
            (script, "1", uncached),
            (alone, "", on_cpu),
        )
    ]
    try:
        assert [worker.wait(600) for worker in workers] == [0, 0, 0]
    finally:
        for worker in workers:
            worker.kill()
    single = ne.load(tmp_path / "single.npz")
    for rank in "01":
        np.testing.assert_allclose(ne.load(tmp_path / f"{rank}.npz").draws, single.draws, atol=1e-3)
