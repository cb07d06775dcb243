"""netembed beside every peer: link AUC, and on labelled graphs micro-F1 and ARI.

It builds the peers' environments if need be, prints Markdown tables and draws the error ratios.
"""

import hashlib
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

import netembed as ne
from netembed.inference.estimate import mean_probability
from netembed.inference.evaluation import ranked_f1, split_nodes
from netembed.toolbox.splits import LinkSplit

from . import protocol
from .peers import ENVIRONMENTS, REQUIREMENTS, measure_jobs

PEERS = {
    "PecanPy": ("pecanpy", {}),
    "ProNE": ("prone", {}),
    "Cleora": ("cleora", {}),
    "adjacency": ("graspologic", {"method": "adjacency"}),
    "Laplacian": ("graspologic", {"method": "laplacian"}),
}
# PecanPy takes minutes beyond this.
MOST_WALKED_NODES = 30_000
LINKS = ["dim", "AUC", "positions alone", "peer AUC", "peer", "error ratio", "ratio alone"]
LABELS = ["F1", "classify F1", "peer F1", "ARI", "peer ARI"]


def ours(held: LinkSplit, classes: np.ndarray | None, seed: int) -> dict[str, float]:
    result = ne.fit(held.train, seed, progress=False)
    row = {
        "dim": result.dim,
        "AUC": protocol.link_auc(lambda rows: mean_probability(result, rows), held),
        "positions alone": protocol.link_auc(lambda x: mean_probability(result, x, False), held),
    }
    if classes is not None:
        row["F1"] = protocol.micro_f1(ne.features(result), classes)
        row["classify F1"] = np.mean([classify_f1(result, classes, seed) for seed in range(3)])
    if classes is not None and is_partition(classes):
        row["ARI"] = protocol.ari(ne.cluster(result, protocol.group_count(classes)), classes)
    return row


def classify_f1(result: ne.Result, classes: np.ndarray, seed: int) -> float:
    known = np.flatnonzero(classes.any(axis=1))
    test, shown = known[split_nodes(len(known), 0.5, seed)[1]], classes.copy()
    shown[test] = False
    return ranked_f1(ne.classify(result, shown).probabilities[test], classes[test])


def is_partition(classes: np.ndarray) -> bool:
    return classes.sum(axis=1).max() == 1


def theirs(vectors: np.ndarray, held: LinkSplit, classes: np.ndarray | None) -> dict[str, float]:
    row, vectors = {"AUC": protocol.peer_auc(vectors, held)}, np.nan_to_num(vectors)
    if classes is not None:
        row["F1"] = protocol.micro_f1(vectors, classes)
    if classes is not None and is_partition(classes):
        row["ARI"] = protocol.peer_ari(vectors, classes, 0)
    return row


def run_peers(splits: list[LinkSplit], classes: np.ndarray | None) -> pd.DataFrame:
    """Each peer's mean scores over the splits."""
    scores, n = defaultdict(list), splits[0].train.n_nodes
    for held in splits:
        for name, value in protocol.count_aucs(held).items():
            scores[name].append({"AUC": value})
    for name, (library, options) in PEERS.items():
        if library != "pecanpy" or n <= MOST_WALKED_NODES:
            settings = options | ({"dim": n // 2} if library == "prone" and n <= 128 else {})
            runs = measure_jobs(library, [(held.train.adjacency, settings) for held in splits])
            pairs = zip(runs, splits, strict=True)
            scores[name] = [theirs(run.embedding, held, classes) for run, held in pairs]
    return pd.DataFrame({name: pd.DataFrame(rows).mean() for name, rows in scores.items()}).T


def peer_scores(splits: list[LinkSplit], classes: np.ndarray | None, reuse: bool) -> pd.DataFrame:
    """`run_peers`, kept on disk under a digest of the peers' versions and the held-out edges."""
    digest = hashlib.sha256(repr(REQUIREMENTS).encode() + splits[0].edges.tobytes())
    path = ENVIRONMENTS / f"scores-{digest.hexdigest()[:16]}.csv"
    if not (reuse and path.exists()):
        run_peers(splits, classes).to_csv(path)
    return pd.read_csv(path, index_col=0)


def measure(name: str, data: Path, reuse: bool) -> dict[str, object]:
    graph, classes = protocol.load(name, data)
    splits = [protocol.split(graph, seed) for seed in protocol.split_seeds(graph)]
    peers = peer_scores(splits, classes, reuse)
    own = pd.DataFrame(ours(held, classes, seed) for seed, held in enumerate(splits)).mean()
    best = peers.max()
    return {
        **own,
        **best.add_prefix("peer "),
        "peer": peers["AUC"].idxmax(),
        "error ratio": (1 - own["AUC"]) / (1 - best["AUC"]),
        "ratio alone": (1 - own["positions alone"]) / (1 - best["AUC"]),
    }


def show(table: pd.DataFrame) -> None:
    for row in [["Graph", *table], *table.itertuples()]:
        cells = (f"{cell:.4g}" if isinstance(cell, float) else cell for cell in row)
        print("", *cells, "", sep=" | ")


def plot(table: pd.DataFrame, path: Path) -> None:
    from matplotlib.figure import Figure

    table = table.sort_values("error ratio", ascending=False)
    figure = Figure(figsize=(6, 1.3 + 0.28 * len(table)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(table.index, table["error ratio"], color="#9ecae1", label="netembed")
    axes.bar_label(bars, fmt="%.2f", label_type="center")
    axes.plot(table["ratio alone"], table.index, "k|", markersize=11, label="from positions alone")
    axes.axvline(1, color="black", linewidth=1)
    axes.set_xlabel("Link error over the best peer's (lower is better)")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = protocol.argument_parser(__doc__)
    parser.add_argument("graphs", nargs="*", help="by default, the twelve core graphs")
    parser.add_argument("--reuse-peers", action="store_true", help="keep their last scores")
    options = parser.parse_args()
    names = options.graphs or protocol.CORE_GRAPHS
    table = pd.DataFrame([measure(n, options.data, options.reuse_peers) for n in names], names)
    show(table[LINKS])
    ratios = table[["error ratio", "ratio alone"]]
    print("Geometric means:", np.exp(np.log(ratios).mean()).round(3).to_dict())
    if len(labelled := table.reindex(columns=LABELS).dropna(how="all")):
        show(labelled)
        print("Means:", labelled.mean().round(3).to_dict())
    if not options.graphs:
        plot(table, Path("docs/images/accuracy.png"))


if __name__ == "__main__":
    main()
