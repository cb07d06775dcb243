"""Test the two claims of Dong, Sun and Liang (2024), for the published and the default settings.

As n grows, the dimension should settle on the truth and the edge probabilities' error should fall.
As draws grow, posterior averages should converge.
"""

import argparse
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

import netembed as ne
from benchmarks.paper_figures import CONFIGS
from netembed.fitting.predict import probability_draws
from netembed.graph.generators import Planted, planted

DIM, DENSITY, SPREAD = 2, 0.08, 0.3
SIZES = (125, 250, 500, 1000)
PAIRS = 4000
CHAINS, THIN = 2, 10
DRAWS = (4, 16, 64, 256, 1024)


def truth_and_pairs(n: int, seed: int) -> tuple[Planted, np.ndarray]:
    """A graph whose degree grows with n, so that positions can be learnt, and random pairs."""
    pairs = np.random.default_rng(seed).integers(n, size=(PAIRS, 2))
    return planted("distance", n, DIM, DENSITY * n, seed, SPREAD), pairs[pairs[:, 0] != pairs[:, 1]]


def rms(values: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(values))))


def growing_graphs(config: ne.Config, sizes: list[int], seeds: int) -> pd.DataFrame:
    """The dimensions, and the probabilities' error as a share of a constant guess's error."""
    rows = []
    for n, seed in product(sizes, range(seeds)):
        truth, pairs = truth_and_pairs(n, seed)
        result = ne.fit(truth.graph, seed, config=config, progress=False)
        exact = truth.probability(pairs)
        rows.append((n, result.dim, rms(ne.edge_probability(result, pairs) - exact) / exact.std()))
    runs = pd.DataFrame(rows, columns=["n", "dim", "error"]).groupby("n")
    return runs.agg(dimensions=("dim", list), error=("error", "mean"), sem=("error", "sem"))


def growing_draws(config: ne.Config, n: int) -> pd.DataFrame:
    """How far independent chains' mean edge probabilities differ, after more and more draws.

    If the averages converge, the gap falls to 0, and in the end halves with four times the draws.
    """
    truth, pairs = truth_and_pairs(n, 0)
    long_run = replace(config, chains=CHAINS, draws=max(DRAWS), thin=THIN)
    draws = probability_draws(ne.fit(truth.graph, config=long_run, progress=False), pairs)
    exact, rows = truth.probability(pairs), []
    for count in DRAWS:
        means = draws[:, :count].mean(axis=1)
        gap, error = rms(means[0] - means[1]), rms(means.mean(axis=0) - exact)
        rows.append((count, gap / exact.std(), error / exact.std()))
    return pd.DataFrame(rows, columns=["draws", "gap", "error"]).set_index("draws")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    parser.add_argument("--seeds", type=int, default=3, help="graphs of each size")
    parser.add_argument("--configs", nargs="+", choices=CONFIGS, default=CONFIGS)
    arguments = parser.parse_args()
    for name in arguments.configs:
        table = growing_graphs(CONFIGS[name], arguments.sizes, arguments.seeds)
        print(f"{name}: true dimension {DIM}\n{table.round(3).to_string()}\n", flush=True)
        table = growing_draws(CONFIGS[name], min(arguments.sizes))
        print(f"{name}: draws from each chain\n{table.round(3).to_string()}\n", flush=True)


if __name__ == "__main__":
    main()
