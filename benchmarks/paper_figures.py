"""Redraw the karate and dolphins figures of Dong, Sun and Liang (2024), with ARI over seeds."""

import argparse
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import adjusted_rand_score

import netembed as ne
from netembed.toolbox.points import unit_rows

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
CONFIGS = {"published": ne.Config.published(), "default": ne.Config()}
METHODS: dict[str, Callable[..., ne.Result | ne.Embedding]] = {
    "Sparse decoder, published": partial(ne.fit, config=CONFIGS["published"], progress=False),
    "Sparse decoder, default": partial(ne.fit, config=CONFIGS["default"], progress=False),
    "DNGR": partial(ne.embed, method="dngr", dim=20),
    "SDNE": partial(ne.embed, method="sdne", dim=20),
    "node2vec": partial(ne.embed, method="node2vec", dim=20),
}
DRAWN_RULE = "unit rows"


def dataset(name: str) -> tuple[ne.Graph, np.ndarray]:
    """A bundled graph, and each node's true group as 0 or 1."""
    graph, labels = getattr(ne.datasets, name)(), ne.datasets.labels(name)
    return graph, np.unique([labels[node] for node in graph.nodes], return_inverse=True)[1]


def two_groups(source: ne.Result | ne.Embedding) -> dict[str, np.ndarray]:
    """k-means on raw and on unit-length rows, and `ne.cluster` of a fit, which reads edges."""
    forms = {"raw rows": source.embedding, "unit rows": unit_rows(source.embedding)}
    groups = {
        rule: ne.cluster(rows, k=2).labels if source.dim else np.zeros(len(rows), int)
        for rule, rows in forms.items()
    }
    if isinstance(source, ne.Result):
        groups["ne.cluster"] = ne.cluster(source, k=2).labels
    return groups


def run_methods(name: str, seeds: Iterable[int]) -> pd.DataFrame:
    """A row for each seed, method and clustering rule, with its groups and their ARI."""
    graph, truth = dataset(name)
    rows = []
    for seed in seeds:
        for method, embed in METHODS.items():
            source = embed(graph, seed=seed)
            rows += [
                (method, rule, seed, source.dim, adjusted_rand_score(truth, groups), groups)
                for rule, groups in two_groups(source).items()
            ]
    return pd.DataFrame(rows, columns=["method", "rule", "seed", "dim", "ari", "groups"])


def summarise(runs: pd.DataFrame) -> pd.DataFrame:
    """The median over the seeds, and the range."""

    def spread(values: pd.Series, digits: int = 2) -> str:
        return "{1:.{0}f} ({2:.{0}f} to {3:.{0}f})".format(digits, *values.quantile([0.5, 0, 1]))

    table = runs.pivot_table("ari", "method", "rule", aggfunc=spread, fill_value="", sort=False)
    return table.assign(dim=runs.groupby("method").dim.agg(spread, digits=0))


def draw(name: str, runs: pd.DataFrame) -> Figure:
    """The true groups, and each method's at the first seed. Rings mark the misplaced nodes."""
    graph, truth = dataset(name)
    layout = nx.kamada_kawai_layout(nx.from_scipy_sparse_array(graph.adjacency))
    points = np.array(list(layout.values()))
    panels = {f"Truth: {name}": truth}
    for run in runs[(runs.rule == DRAWN_RULE) & (runs.seed == runs.seed.min())].itertuples():
        swapped = np.mean(run.groups != truth) > 0.5
        panels[f"{run.method}: ARI {run.ari:.2f}"] = run.groups ^ swapped

    figure, axes = plt.subplots(2, 3, figsize=(11, 6), layout="constrained")
    for ax, (title, groups) in zip(axes.flat, panels.items(), strict=True):
        ne.plot.network(graph, groups, positions=points, ax=ax)
        ax.scatter(*points[groups != truth].T, s=130, facecolors="none", edgecolors="black")
        ax.set_title(title, fontsize="medium")
        if legend := ax.get_legend():
            legend.remove()
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--images", type=Path, default=IMAGES, help="where the pictures go")
    arguments = parser.parse_args()
    for name in ne.datasets.NAMES:
        runs = run_methods(name, range(arguments.seeds))
        print(f"{name}: median ARI, and its range\n{summarise(runs).to_string()}\n", flush=True)
        draw(name, runs).savefig(arguments.images / f"paper-{name}.png", dpi=90)


if __name__ == "__main__":
    main()
