"""Predict held-out links of directed and two-mode graphs, beside a spectral peer.

netembed runs once, with its default settings. graspologic runs with its own dimension and gets the
better of its two matrices and the best of three scores. "In hindsight", a peer also gets the rank
and the weighting that are best on the held-out links themselves, for each measure.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.sparse.linalg import svds

import netembed as ne
from benchmarks.peers import measure_jobs
from benchmarks.protocol import argument_parser, auc, load, split
from netembed.inference.evaluation import vector_scores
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

# The method, its setting, the measure, and the AUC on one split.
Record = tuple[str, str, str, float]


def with_reverses(held: LinkSplit) -> LinkSplit:
    """The same split, with the reverse of each held-out edge listed after the non-edges."""
    return replace(held, non_edges=np.r_[held.non_edges, held.edges[:, ::-1]])


def aucs(
    edges: np.ndarray, others: np.ndarray, held: LinkSplit
) -> Iterator[tuple[str, str, float]]:
    """Each measure, its rule and its AUC, from the scores of the pairs in `with_reverses`."""
    non_edges, reverses = np.split(others, [len(held.non_edges)])
    yield "links", "", auc(edges, non_edges)
    if not held.train.directed:
        return
    arcs = set(map(tuple, held.edges))
    one_way = [(b, a) not in arcs for a, b in held.edges]
    forward, backward = edges[one_way], reverses[one_way]
    yield "across pairs", "", auc(forward, backward)
    difference = forward - backward
    ratio = difference / np.maximum(np.abs(forward) + np.abs(backward), 1e-300)
    for rule, contrast in (("difference", difference), ("ratio", ratio)):
        yield "within a pair", rule, auc(contrast, -contrast)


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
    asked = with_reverses(held)
    pairs = [np.array(held.train.nodes, object)[rows] for rows in (asked.edges, asked.non_edges)]
    for method, graph in graphs.items():
        result = ne.fit(graph, seed, progress=False)
        yield method, "", "dimension", result.dim
        for measure, rule, value in aucs(*(ne.edge_probability(result, p) for p in pairs), held):
            if rule != "difference":  # the ratio is the odds of one way against the other
                yield method, "", measure, value
        if graph.directed:
            scores = (ne.edge_probability(result, p, one_way=True) for p in pairs)
            for measure, _, value in aucs(*scores, held):
                if measure == "across pairs":
                    yield f"{method}, one_way=True", "", measure, value


def peer_records(
    method: str, setting: str, left: np.ndarray, right: np.ndarray, held: LinkSplit
) -> Iterator[Record]:
    for score, values in vector_scores(left, with_reverses(held), right).items():
        for measure, rule, value in aucs(*values, held):
            yield method, f"{setting}, {score} {rule}".strip(), measure, value
            if (method, score) == ("graspologic", "dot"):  # its own model of a probability
                yield "graspologic, dot product", f"{setting} {rule}".strip(), measure, value


def hindsight_records(
    method: str, setting: str, left: np.ndarray, right: np.ndarray, held: LinkSplit
) -> Iterator[Record]:
    """Score the factors of a matrix, whose leading columns are the factors of a lower rank."""
    for rank in DIRECTED_RANKS if held.train.directed else TWO_MODE_RANKS:
        factors = left[:, :rank], right[:, :rank]
        yield from peer_records(f"{method} in hindsight", f"{setting}, rank {rank}", *factors, held)


def graspologic_records(splits: list[LinkSplit]) -> Iterator[Record]:
    exact = {"dim": max(DIRECTED_RANKS), "algorithm": "truncated"}
    cases = [
        (records, held, f"{form} of {weighting}", (matrix, options | settings))
        for held in splits
        for weighting, matrix in weightings(held.train).items()
        for form, options in GRASPOLOGIC.items()
        for records, settings in ((peer_records, {}), (hindsight_records, exact))
        if settings or weighting == "0/1"
    ]
    runs = measure_jobs("graspologic", [case[-1] for case in cases])
    for (records, held, setting, _), run in zip(cases, runs, strict=True):
        yield from records("graspologic", setting, *np.hsplit(run.embedding, 2), held)


def svd_records(splits: list[LinkSplit]) -> Iterator[Record]:
    for held in splits:
        second = held.train.second_mode
        for weighting, matrix in weightings(held.train).items():
            left, values, right = svds(matrix[~second][:, second], max(TWO_MODE_RANKS), rng=0)
            factors = np.empty((len(second), len(values)))
            factors[~second], factors[second] = left, right.T
            factors = (factors * np.sqrt(values))[:, np.argsort(-values)]
            yield from hindsight_records("truncated SVD", weighting, factors, factors, held)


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
    parser.add_argument("--only", choices=["netembed", "peers"], help="score one side alone")
    arguments = parser.parse_args()
    for name in arguments.graphs or DIRECTED + TWO_MODE:
        graph = load_kind(name, arguments.data)
        splits = [split(graph, seed) for seed in range(5 if graph.directed else 1)]
        records: list[Record] = []
        if arguments.only != "peers":
            for seed, held in enumerate(splits):
                records += netembed_records(held, seed)
        if arguments.only != "netembed":
            records += (graspologic_records if graph.directed else svd_records)(splits)
        table = best_settings(records).to_string(float_format="%.4f", na_rep="")
        print(f"{name}: {graph}\n{table}\n", flush=True)


if __name__ == "__main__":
    main()
