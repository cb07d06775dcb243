"""Time `read_graph` against `pandas.read_csv` on the same edge lists.

python -m benchmarks.reading [--edges 10000000] [--nodes 1000000] [--kinds integer string]
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import netembed as ne

# Each kind's header and row. The edges are random and unsorted, the worst case for merging.
KINDS = {
    "integer": ("source,target", "{0},{1}\n"),
    "string": ("source,target", "user_{0},user_{1}\n"),
    "weighted": ("source,target,weight", "{0},{1},{2:.3f}\n"),
}
BATCH = 1_000_000


def write_edges(path: Path, kind: str, n_edges: int, n_nodes: int) -> None:
    header, row = KINDS[kind]
    rng = np.random.default_rng(0)
    with path.open("w", encoding="utf-8") as file:
        file.write(header + "\n")
        for done in range(0, n_edges, BATCH):
            size = min(BATCH, n_edges - done)
            source, target = rng.integers(n_nodes, size=(2, size)).tolist()
            rows = zip(source, target, rng.uniform(0.1, 9, size).tolist(), strict=True)
            file.writelines(row.format(*cells) for cells in rows)


def seconds(read: Callable[[Path], object], path: Path) -> tuple[float, float]:
    """The wall-clock time and the CPU time of all threads."""
    wall, cpu = time.perf_counter(), time.process_time()
    read(path)
    return time.perf_counter() - wall, time.process_time() - cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, default=10_000_000)
    parser.add_argument("--nodes", type=int, default=1_000_000)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--repeats", type=int, default=3, help="the best run counts")
    args = parser.parse_args()

    print("| Edges | read_csv | read_graph | Ratio | Ratio of CPU time |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "edges.csv"
        for kind in args.kinds:
            write_edges(path, kind, args.edges, args.nodes)
            readers = pd.read_csv, ne.read_graph
            runs = [[seconds(read, path) for read in readers] for _ in range(args.repeats)]
            theirs, ours = np.min(runs, axis=0)
            wall, cpu = ours / theirs
            print(f"| {kind} | {theirs[0]:.2f} s | {ours[0]:.2f} s | {wall:.2f} | {cpu:.2f} |")


if __name__ == "__main__":
    main()
