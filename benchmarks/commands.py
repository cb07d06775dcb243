"""Wall time and peak memory of the commands, each in a new process. Run it on an idle machine.

python -m benchmarks.commands [cora pubmed ...] [--commands links export] [--fit fit.npz]

First comes the second `netembed fit` on karate, in turn with a bare `import jax` and one small jit
call. The compilation cache starts empty, so a graph's first `fit` includes compiling.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

# `protocol` is not imported, since a process's peak memory starts from that of its parent.
DATA = Path(__file__).resolve().parents[2] / "shared" / "graphs"
BARE = ["-c", "import jax; jax.jit(lambda x: x + 1)(1.0).block_until_ready()"]
KARATE = "fit --dataset karate -o karate --force"
LINES = (
    "info {file}",
    "fit {file} -o out --force",
    "links {fit} --top 100 -o links.csv --force",
    "links {fit} --node {node}",
    "cluster {fit} -o groups.csv --force",
    "export {fit} -o graph.gexf --force",
    "export {fit} -o vectors.txt --force",
    "embed {file} --method laplacian --dim 16 --force",
    "compare {file} --methods netembed laplacian",
)
COMMANDS = list(dict.fromkeys(line.split()[0] for line in LINES))
# Linux gives the peak memory in kilobytes.
MEGABYTE = 1e6 if sys.platform == "darwin" else 1e3


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return "{:.1f} s ({:.1f} s of processor time), {:,.0f} MB".format(*self)


def measure(arguments: list[str], folder: str) -> Cost:
    """Run Python in the folder, which also holds the command's compilation cache."""
    environment = {name: value for name, value in os.environ.items() if name[:4] != "JAX_"}
    began = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *arguments],
        cwd=folder,
        env=environment | {"XDG_CACHE_HOME": folder},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        said = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{shlex.join(arguments)} failed:\n{said.decode()}")
    seconds = time.perf_counter() - began
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / MEGABYTE)


def command(line: str, folder: str) -> Cost:
    return measure(["-m", "netembed", *shlex.split(line)], folder)


def start_up(folder: str, repeats: int) -> str:
    first = command(KARATE, folder).seconds
    runs = [(measure(BARE, folder), command(KARATE, folder)) for _ in range(repeats)]
    bare, later = (median(cost.seconds for cost in costs) for costs in zip(*runs, strict=True))
    return (
        f"karate: first fit {first:.2f} s, later {later:.2f} s, bare JAX {bare:.2f} s, "
        f"ratio {later / bare:.2f} (medians of {repeats})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA, help="folder with NAME/edges.tsv")
    parser.add_argument("graphs", nargs="*", default=["cora", "com-dblp"])
    parser.add_argument("--commands", nargs="*", choices=COMMANDS, default=COMMANDS)
    parser.add_argument("--fit", type=Path, help="a saved fit, to use in place of a new one")
    parser.add_argument("--repeats", type=int, default=5, help="of the runs on karate; 0 for none")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.repeats:
            print(start_up(folder, options.repeats), flush=True)
        for name in options.graphs:
            file = Path(options.data, name, "edges.tsv").resolve()
            fit = options.fit.resolve() if options.fit else "out"
            with file.open() as lines:
                values = {"file": file, "fit": fit, "node": next(lines).split()[0]}
            values = {key: shlex.quote(str(value)) for key, value in values.items()}
            for line in (line for line in LINES if line.split()[0] in options.commands):
                cost = command(line.format(**values), folder)
                shown = line.format(file="FILE", fit="FIT", node="ID").removesuffix(" --force")
                print(f"{name}: {shown}: {cost}", flush=True)


if __name__ == "__main__":
    main()
