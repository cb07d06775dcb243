"""Predict held-out links of directed and two-mode graphs, beside a spectral peer at its best.

The peer's matrix, rank and score are chosen on the held-out links themselves, for each column.
netembed runs once, with its default settings.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.sparse.linalg import svds

import netembed as ne
from benchmarks.peers import measure_jobs
from benchmarks.protocol import argument_parser, auc, link_auc, load, peer_aucs, split
from netembed.toolbox.splits import LinkSplit

DIRECTED = ("polblogs-directed", "email-eu-core-directed", "drosophila-left")
TWO_MODE = ("marvel", "dblp-author-venue")
WEIGHTED = ("drosophila-left", "dblp-author-venue")
GRASPOLOGIC = {
    "adjacency": {"method": "adjacency"},
    "Laplacian": {"method": "laplacian", "form": "R-DAD"},
}
DIRECTED_RANKS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64)
TWO_MODE_RANKS = (1, 2, 4, 8, 16, 32, 64, 128, 256)

Score = Callable[[np.ndarray], np.ndarray]
# The method, its setting, the measure, and the AUC on one split.
Record = tuple[str, str, str, float]


def arc_probability(result: ne.Result, rows: np.ndarray) -> np.ndarray:
    return ne.edge_probability(result, np.array(result.nodes, object)[rows])


def dot_product(left: np.ndarray, right: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.sum(left[rows[:, 0]] * right[rows[:, 1]], axis=1)


def direction_aucs(score: Score, held: LinkSplit) -> Iterator[tuple[str, str, float]]:
    """Tell each held-out one-way arc from its reverse, by the scores or by their contrast."""
    arcs = set(map(tuple, held.edges))
    one_way = held.edges[[(b, a) not in arcs for a, b in held.edges]]
    forward, backward = score(one_way), score(one_way[:, ::-1])
    yield "direction", "dot", auc(forward, backward)
    difference = forward - backward
    ratio = difference / np.maximum(np.abs(forward) + np.abs(backward), 1e-300)
    for name, contrast in (("difference", difference), ("ratio", ratio)):
        yield "direction by contrast", name, auc(contrast, -contrast)


def weightings(graph: ne.Graph) -> dict[str, sp.csr_array]:
    """The matrices that a peer may use."""
    forms = {"0/1": (graph.adjacency > 0).astype(float)}
    if graph.weighted:
        forms |= {"weights": graph.adjacency, "log weights": graph.adjacency.log1p()}
    return forms


def netembed_records(held: LinkSplit, seed: int) -> Iterator[Record]:
    graphs = {
        "netembed": replace(held.train, adjacency=weightings(held.train)["0/1"], weighted=False)
    }
    if held.train.weighted:
        graphs["netembed with weights"] = held.train
    for method, graph in graphs.items():
        result = ne.fit(graph, seed, progress=False)
        probability = partial(arc_probability, result)
        yield method, "", "dimension", result.dim
        yield method, "", "links", link_auc(probability, held)
        if graph.directed:
            for measure, rule, value in direction_aucs(probability, held):
                if rule != "difference":  # the ratio is the odds of one way against the other
                    yield method, "", measure, value


def peer_records(
    method: str, setting: str, left: np.ndarray, right: np.ndarray, held: LinkSplit
) -> Iterator[Record]:
    """Score the factors of a matrix, whose leading columns are the factors of a lower rank."""
    for rank in DIRECTED_RANKS if held.train.directed else TWO_MODE_RANKS:
        first, second, label = left[:, :rank], right[:, :rank], f"{setting}, rank {rank}"
        for rule, value in peer_aucs(first, held, second).items():
            yield method, f"{label}, {rule}", "links", value

        if held.train.directed:
            for measure, rule, value in direction_aucs(partial(dot_product, first, second), held):
                yield method, f"{label}, {rule}", measure, value


def graspologic_records(splits: list[LinkSplit]) -> Iterator[Record]:
    exact = {"dim": max(DIRECTED_RANKS), "algorithm": "truncated"}
    cases = [
        (held, f"{form} of {weighting}", (matrix, options | exact))
        for held in splits
        for weighting, matrix in weightings(held.train).items()
        for form, options in GRASPOLOGIC.items()
    ]
    runs = measure_jobs("graspologic", [job for _, _, job in cases])
    for (held, setting, _), run in zip(cases, runs, strict=True):
        yield from peer_records("graspologic", setting, *np.hsplit(run.embedding, 2), held)


def svd_records(splits: list[LinkSplit]) -> Iterator[Record]:
    for held in splits:
        second = held.train.second_mode
        for weighting, matrix in weightings(held.train).items():
            left, values, right = svds(matrix[~second][:, second], max(TWO_MODE_RANKS), rng=0)
            factors = np.empty((len(second), len(values)))
            factors[~second], factors[second] = left, right.T
            factors = (factors * np.sqrt(values))[:, np.argsort(-values)]
            yield from peer_records("truncated SVD", weighting, factors, factors, held)


def load_kind(name: str, data: Path) -> ne.Graph:
    graph, classes = load(name, data, directed=name in DIRECTED, weighted=name in WEIGHTED)
    return graph if name in DIRECTED else replace(graph, second_mode=classes[:, 1])


def best_settings(records: list[Record]) -> pd.DataFrame:
    """For each measure and method, the setting with the highest mean over the splits."""
    table = pd.DataFrame(records, columns=["method", "setting", "measure", "value"])
    means = table.groupby(["measure", "method", "setting"]).value.agg(["mean", "sem"])
    return means.loc[means.groupby(["measure", "method"])["mean"].idxmax()]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--graphs", nargs="+", choices=DIRECTED + TWO_MODE)
    parser.add_argument("--no-peers", action="store_true", help="score netembed alone")
    arguments = parser.parse_args()
    for name in arguments.graphs or DIRECTED + TWO_MODE:
        graph = load_kind(name, arguments.data)
        splits = [split(graph, seed) for seed in range(5 if graph.directed else 1)]
        records = [row for seed, held in enumerate(splits) for row in netembed_records(held, seed)]
        if not arguments.no_peers:
            records += (graspologic_records if graph.directed else svd_records)(splits)
        table = best_settings(records).to_string(float_format="%.4f", na_rep="")
        print(f"{name}: {graph}\n{table}\n", flush=True)


if __name__ == "__main__":
    main()
