"""Run other libraries, each in its own virtual environment.

The environments are built on first use; `python -m benchmarks.peers` builds them all.
"""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

ENVIRONMENTS = Path(__file__).parent / ".peers"
# The peers, or libraries that they need, have no builds for current releases of Python.
PYTHON = os.environ.get("PEER_PYTHON", "python3.11")
REQUIREMENTS = {
    "pecanpy": ["pecanpy==2.0.9"],
    "prone": ["nodevectors==0.1.23"],
    "cleora": ["pycleora==3.2.1", "scipy"],
    "graspologic": ["graspologic==3.4.4"],
}


@dataclass(frozen=True, eq=False)
class PeerRun:
    """A peer's result, with wall and processor time from the sparse matrix to that result."""

    embedding: np.ndarray
    seconds: float
    cpu_seconds: float


def peer_python(name: str) -> Path:
    """Return the interpreter of a peer's environment, building the environment if need be."""
    if name not in REQUIREMENTS:
        raise ValueError(f"Unknown peer {name!r}: use one of {', '.join(REQUIREMENTS)}.")
    home = ENVIRONMENTS / name
    python, receipt = home / "bin" / "python", home / "installed.txt"
    wanted = " ".join(REQUIREMENTS[name])
    if not receipt.exists() or receipt.read_text() != wanted:
        print(f"Installing {wanted} in {home}", file=sys.stderr)
        _create_environment(home)
        install = ["-m", "pip", "install", "--quiet", "--no-compile", *REQUIREMENTS[name]]
        subprocess.run([python, *install], check=True)
        receipt.write_text(wanted)
    return python


def _create_environment(home: Path) -> None:
    try:
        subprocess.run([PYTHON, "-m", "venv", "--clear", home], check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise RuntimeError(
            f"{PYTHON} could not make an environment: set PEER_PYTHON to a Python 3.11."
        ) from error


def measure_peer(name: str, adjacency: sp.sparray, **options: Any) -> PeerRun:
    """Embed a graph with a peer on all cores; `peer_worker.py` lists each peer's options."""
    return measure_jobs(name, [(adjacency, options)])[0]


def measure_jobs(name: str, jobs: list[tuple[sp.sparray, dict[str, Any]]]) -> list[PeerRun]:
    """Run several (adjacency, options) jobs in one process, where only the first starts cold."""
    python, worker = peer_python(name), Path(__file__).with_name("peer_worker.py")
    with tempfile.TemporaryDirectory() as folder:
        for number, (adjacency, _) in enumerate(jobs):
            source = Path(folder, f"graph-{number}.npz")
            sp.save_npz(source, sp.csr_matrix(adjacency), compressed=False)
        # -P keeps this folder's modules from shadowing the peer's.
        command = [python, "-P", worker, name, folder, json.dumps([job[1] for job in jobs])]
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"The peer {name} failed:\n{done.stderr}")
        return [_read_run(Path(folder, f"result-{number}.npz")) for number in range(len(jobs))]


def _read_run(path: Path) -> PeerRun:
    with np.load(path) as result:
        return PeerRun(result["embedding"], *map(float, result["seconds"]))


if __name__ == "__main__":
    for peer in sys.argv[1:] or REQUIREMENTS:
        print(peer, peer_python(peer))
