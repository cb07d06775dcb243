"""The selected dimension and the coverage of 90% intervals, on graphs with a known truth."""

import argparse
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import netembed as ne
from netembed.graph.generators import Planted, planted

# Kind, dimension and mean degree.
RECIPES = [
    *[("random", 0, degree) for degree in (6, 20, 60, 200, 300)],
    *[("distance", *sizes) for sizes in ((2, 12), (3, 8), (5, 20), (8, 30), (12, 40))],
    *[("dot", *sizes) for sizes in ((2, 15), (6, 30), (2, 200))],
]
GROUPS: dict[str, list[tuple[str, int, int, dict[str, Any]]]] = {
    "recipes": [(*recipe, {}) for recipe in RECIPES],
    "blocks": [("blocks", k - 1, 20, {}) for k in (2, 3, 5, 8)],
    "kinds": [
        ("opposites", 2, 20, {}),
        ("random", 0, 20, {"spread": 1.2}),
        ("distance", 3, 15, {"directed": True}),
        ("dot", 3, 20, {"directed": True, "asymmetry": 1.0}),
        ("distance", 3, 15, {"two_mode": True}),
        ("dot", 3, 20, {"two_mode": True}),
    ],
}
PAIRS = 4000


def coverage(truth: Planted, result: ne.Result, rng: np.random.Generator) -> dict[str, float]:
    """Coverage for uniform pairs, for pairs drawn by true probability, and at low degree."""
    n, degree = truth.graph.n_nodes, truth.graph.degree
    pool = rng.integers(n, size=(100 * PAIRS, 2))
    chance = truth.probability(pool)
    pool, chance = pool[chance > 0], chance[chance > 0]
    samples = {
        "all": pool[:PAIRS],
        "likely": rng.choice(pool, PAIRS, p=chance / chance.sum()),
        "low degree": pool[degree[pool[:, 0]] <= np.quantile(degree, 0.2)][:PAIRS],
    }

    def share_covered(pairs: np.ndarray) -> float:
        (low, high), true = ne.edge_interval(result, pairs), truth.probability(pairs)
        return float(np.mean((low <= true) & (true <= high)))

    return {name: share_covered(pairs) for name, pairs in samples.items()}


def trials(group: str, seed: int, config: ne.Config, sizes: list[int]) -> Iterator[dict[str, Any]]:
    for number, (kind, dim, degree, options) in enumerate(GROUPS[group]):
        rng = np.random.default_rng([seed, number])
        n = round(np.exp(rng.uniform(*np.log(sizes))))
        settings = {"spread": rng.choice([0, 0.2, 0.4, 0.7])} | options
        truth = planted(kind, n, dim, degree, seed, **settings)
        result = ne.fit(truth.graph, seed, config=config, progress=False)
        name = " ".join([f"{kind} d={dim} degree={degree}", *options])
        right = 1 <= result.dim <= dim if kind == "blocks" else result.dim == dim
        facts = {"graph": name, "n": n, "spread": settings["spread"], "dim": result.dim}
        row = facts | {"right": right} | coverage(truth, result, rng)
        print(*(f"{v:.3f}" if isinstance(v, float) else v for v in row.values()), flush=True)
        yield row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--groups", nargs="+", choices=GROUPS, default=list(GROUPS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[101, 102, 103])
    parser.add_argument("--selection", choices=["information", "importance"], default="information")
    parser.add_argument("--nodes", nargs=2, type=int, default=[600, 5000], help="least and most")
    options = parser.parse_args()
    config = ne.Config(selection=options.selection)
    table = pd.DataFrame(
        row
        for seed in options.seeds
        for group in options.groups
        for row in trials(group, seed, config, options.nodes)
    )
    by_graph = table.groupby("graph", sort=False)
    summary = by_graph[["right", "all", "likely", "low degree"]].mean()
    print(
        summary.assign(least=by_graph["all"].min(), most=by_graph["all"].max()).round(3).to_string()
    )
    print(f"The dimension is right in {table['right'].sum()} of {len(table)} graphs.")


if __name__ == "__main__":
    main()
