"""The graphs, the link split and the scores that every benchmark shares."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from netembed.graph.core import Graph
from netembed.inference.comparison import count_groups, vector_ari
from netembed.inference.evaluation import ari, link_metrics, micro_f1, vector_scores
from netembed.toolbox.graph_matrices import either_way
from netembed.toolbox.splits import LinkSplit, split_links

# The scores of classes and groups are the library's own.
__all__ = ["ari", "group_count", "micro_f1", "peer_ari"]
group_count, peer_ari = count_groups, vector_ari

DATA = Path(__file__).resolve().parents[2] / "shared" / "graphs"
CORE_GRAPHS = [
    *("polblogs", "email-eu-core", "airports-usa", "cora", "citeseer", "wiki", "ppi"),
    *("ca-grqc", "power-grid", "blogcatalog", "pubmed", "dblp-prone"),
]


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    """Return a parser that already has the `--data` option."""
    parser = argparse.ArgumentParser(description=description)
    layout = "folder with NAME/edges.tsv and NAME/labels.tsv (default: ../shared/graphs)"
    parser.add_argument("--data", type=Path, default=DATA, help=layout)
    return parser


def load(
    name: str,
    data: Path = DATA,
    *,
    whole: bool = False,
    directed: bool = False,
    weighted: bool = False,
) -> tuple[Graph, np.ndarray | None]:
    """Return a graph's largest component and its (nodes, classes) indicator matrix, if any.

    The protocol's graphs are undirected and unweighted; `whole` keeps every component.
    """
    folder = Path(data, name)
    if not (folder / "edges.tsv").exists():
        raise ValueError(f"There is no {folder / 'edges.tsv'}: name the data folder with --data.")
    edges = _read_table(folder / "edges.tsv")
    rows, nodes = pd.factorize(edges[:, :2].ravel())
    source, target = rows.astype(np.int32).reshape(-1, 2).T
    weights = edges[:, 2].astype(float) if weighted else np.ones(len(edges))
    weights[source == target] = 0
    adjacency = sp.csr_array((weights, (source, target)), shape=(len(nodes), len(nodes)))
    if not directed:
        adjacency = adjacency + adjacency.T
    adjacency.eliminate_zeros()
    if not weighted:
        adjacency.data[:] = 1
    if not whole:
        component = connected_components(adjacency, directed=False)[1]
        keep = np.flatnonzero(component == np.bincount(component).argmax())
        adjacency, nodes = adjacency[keep][:, keep], nodes[keep]
    graph = Graph(list(nodes), adjacency.sorted_indices(), directed=directed, weighted=weighted)
    return graph, _read_classes(folder / "labels.tsv", nodes)


def _read_table(path: Path) -> np.ndarray:
    return np.array([line.split("\t") for line in path.read_text("utf-8").splitlines()], object)


def _read_classes(path: Path, nodes: np.ndarray) -> np.ndarray | None:
    if not path.exists():
        return None
    table = _read_table(path)
    rows = pd.Index(nodes).get_indexer(table[:, 0])
    columns, names = pd.factorize(table[rows >= 0, 1])
    classes = np.zeros((len(nodes), len(names)), bool)
    classes[rows[rows >= 0], columns] = True
    return classes


def split(graph: Graph, seed: int = 0) -> LinkSplit:
    """Hold out 10% of the edges, keeping a spanning tree, and as many uniform non-edges."""
    return split_links(graph, 0.1, seed=seed)


def split_seeds(graph: Graph) -> range:
    """Graphs under 1,000 nodes are averaged over ten splits."""
    return range(10 if graph.n_nodes < 1000 else 1)


def auc(edge_scores: np.ndarray, non_edge_scores: np.ndarray) -> float:
    return float(link_metrics(edge_scores, non_edge_scores)["auc"])


def link_auc(score: Callable[[np.ndarray], np.ndarray], held: LinkSplit) -> float:
    """The AUC of a function from (m, 2) rows to (m,) scores."""
    return auc(score(held.edges), score(held.non_edges))


def peer_aucs(
    embedding: np.ndarray, held: LinkSplit, receivers: np.ndarray | None = None
) -> dict[str, float]:
    """The AUCs of dot product, cosine and logistic regression on the elementwise product.

    `receivers` are the vectors of a pair's second node, if they differ from its first's.
    """
    right = None if receivers is None else np.nan_to_num(receivers)
    scores = vector_scores(np.nan_to_num(embedding), held, right)
    return {name: auc(*pair) for name, pair in scores.items()}


def peer_auc(embedding: np.ndarray, held: LinkSplit, receivers: np.ndarray | None = None) -> float:
    """A peer gets the best of its three scores."""
    return max(peer_aucs(embedding, held, receivers).values())


def count_aucs(held: LinkSplit) -> dict[str, float]:
    """The AUCs of the two counts that need no embedding."""
    links = either_way(held.train.adjacency)
    degree = links.sum(axis=1)

    def resource_allocation(pairs: np.ndarray) -> np.ndarray:
        return links[pairs[:, 0]].multiply(links[pairs[:, 1]]) @ (1 / np.maximum(degree, 1))

    return {
        "resource allocation": link_auc(resource_allocation, held),
        "degree product": link_auc(lambda pairs: degree[pairs].prod(axis=1), held),
    }


def timed[Result](work: Callable[[], Result]) -> tuple[Result, float, float]:
    """Return a call's result, its wall time and its processor time, in seconds."""
    wall, cpu = time.perf_counter(), time.process_time()
    return work(), time.perf_counter() - wall, time.process_time() - cpu
