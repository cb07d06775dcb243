"""netembed beside every peer: link AUC, and on labelled graphs micro-F1 and ARI.

It builds the peers' environments if need be, prints a Markdown table and draws the error ratios.
"""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

import netembed as ne
from netembed.fitting.predict import probability_draws
from netembed.graph.core import Graph
from netembed.inference.comparison import count_groups
from netembed.inference.estimate import mean_probability
from netembed.toolbox.points import unit_rows
from netembed.toolbox.splits import LinkSplit

from . import protocol
from .peers import measure_jobs

PEERS = {
    "PecanPy": ("pecanpy", {}),
    "ProNE": ("prone", {}),
    "Cleora": ("cleora", {}),
    "adjacency": ("graspologic", {"method": "adjacency"}),
    "Laplacian": ("graspologic", {"method": "laplacian"}),
}
# PecanPy takes minutes beyond this.
MOST_WALKED_NODES = 30_000


def ours(held: LinkSplit, classes: np.ndarray | None, seed: int) -> dict[str, float]:
    result = ne.fit(held.train, seed, progress=False)
    row = {
        "dim": result.dim,
        "AUC": protocol.link_auc(lambda rows: mean_probability(result, rows), held),
        "plain": protocol.link_auc(lambda rows: probability_draws(result, rows).mean((0, 1)), held),
    }
    if classes is not None:
        row["F1"] = ne.evaluation.micro_f1(ne.features(result), classes)
        row["ARI"] = ne.evaluation.ari(ne.cluster(result, count_groups(classes)), classes)
    return row


def theirs(vectors: np.ndarray, held: LinkSplit, classes: np.ndarray | None) -> dict[str, float]:
    row, vectors = {"AUC": protocol.peer_auc(vectors, held)}, np.nan_to_num(vectors)
    if classes is not None:
        groups = (ne.cluster(rows, count_groups(classes)) for rows in (vectors, unit_rows(vectors)))
        row["F1"] = ne.evaluation.micro_f1(vectors, classes)
        row["ARI"] = max(ne.evaluation.ari(found, classes) for found in groups)
    return row


def measure(graph: Graph, classes: np.ndarray | None) -> dict[str, object]:
    splits = [protocol.split(graph, seed) for seed in protocol.split_seeds(graph)]
    scores = defaultdict(list)
    for held in splits:
        for name, value in protocol.count_aucs(held).items():
            scores[name].append({"AUC": value})
    for name, (library, options) in PEERS.items():
        too_small = library == "prone" and graph.n_nodes <= 128
        if library != "pecanpy" or graph.n_nodes <= MOST_WALKED_NODES:
            settings = options | ({"dim": graph.n_nodes // 2} if too_small else {})
            runs = measure_jobs(library, [(held.train.adjacency, settings) for held in splits])
            pairs = zip(runs, splits, strict=True)
            scores[name] = [theirs(run.embedding, held, classes) for run, held in pairs]
    peers = pd.DataFrame({name: pd.DataFrame(rows).mean() for name, rows in scores.items()}).T
    own = pd.DataFrame(ours(held, classes, seed) for seed, held in enumerate(splits)).mean()
    best = peers.max()
    return {
        **own,
        **best.add_prefix("peer "),
        "peer": peers["AUC"].idxmax(),
        "error ratio": (1 - own["AUC"]) / (1 - best["AUC"]),
    }


def plot(ratios: pd.Series, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 1 + 0.28 * len(ratios)), layout="constrained")
    axes = figure.subplots()
    axes.bar_label(axes.barh(ratios.index, ratios), fmt="%.2f", padding=3)
    axes.axvline(1, color="black", linewidth=1)
    axes.set_xlabel("Link error over the best peer's (lower is better)")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = protocol.argument_parser(__doc__)
    parser.add_argument("graphs", nargs="*", default=protocol.CORE_GRAPHS)
    parser.add_argument("--links-only", action="store_true", help="skip F1 and ARI")
    parser.add_argument("--plot", type=Path, default=Path("docs/images/accuracy.png"))
    options, rows = parser.parse_args(), {}
    for name in options.graphs:
        graph, classes = protocol.load(name, options.data)
        rows[name] = measure(graph, None if options.links_only else classes)
        cells = (f"{k} {v:.4f}" if isinstance(v, float) else v for k, v in rows[name].items())
        print("", name, *cells, "", sep=" | ", flush=True)
    ratios = pd.DataFrame(rows).loc["error ratio"].astype(float)
    print(f"Geometric mean of the error ratios: {np.exp(np.log(ratios).mean()):.2f}")
    plot(ratios.sort_values(ascending=False), options.plot)


if __name__ == "__main__":
    main()
