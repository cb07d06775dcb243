"""Placing new nodes, against fitting the whole graph again.

A tenth of the nodes are left out, and then added from half of their edges. Their other edges are
ranked against as many of their non-edges. The refit and the first `embed_new` both include their
compilation, unless JAX has a cache of it; "again" is a second call.
"""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

import netembed as ne
from benchmarks.protocol import argument_parser, load, timed
from netembed.graph.core import Graph
from netembed.graph.ids import id_array
from netembed.graph.merging import pattern
from netembed.inference.links import edge_rows, is_linked


def measure(graph: Graph, seed: int = 0) -> dict[str, float]:
    rng, n, ids = np.random.default_rng(seed), graph.n_nodes, id_array(graph.nodes)
    new = rng.permutation(n) < n // 10
    edges = rng.permutation(edge_rows(graph))
    edges = np.where(new[edges[:, :1]], edges, edges[:, ::-1])
    old_edges, touching = edges[~new[edges[:, 0]]], edges[new[edges[:, 0]]]
    # Each new node shows every other one of its edges, so at least one.
    touching = touching[np.argsort(touching[:, 0], kind="stable")]
    rank = np.arange(len(touching)) - np.searchsorted(touching[:, 0], touching[:, 0])
    shown, hidden = touching[rank % 2 == 0], touching[rank % 2 == 1]
    others = np.column_stack([hidden[:, 0], rng.integers(n, size=len(hidden))])
    others = others[~is_linked(graph, others) & (others[:, 0] != others[:, 1])]

    def auc(result: ne.Result) -> float:
        scores = (ne.edge_probability(result, ids[rows]) for rows in (hidden, others))
        return ne.evaluation.link_metrics(*scores)["auc"]

    whole = replace(graph, adjacency=pattern(*np.r_[old_edges, shown].T, n, directed=False))
    old = Graph(ids[~new].tolist(), sp.csr_array(whole.adjacency[~new][:, ~new]))
    refit, refit_wall, refit_cpu = timed(lambda: ne.fit(whole, seed, progress=False))
    base = ne.fit(old, seed, progress=False)
    added, wall, cpu = timed(lambda: ne.embed_new(base, ids[shown], nodes=ids[new]))
    _, warm, _ = timed(lambda: ne.embed_new(base, ids[shown], nodes=ids[new]))
    return {
        "added AUC": auc(added.result),
        "refit AUC": auc(refit),
        "added s": wall,
        "again s": warm,
        "refit s": refit_wall,
        "time ratio": wall / refit_wall,
        "CPU ratio": cpu / refit_cpu,
    }


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("graph", nargs="?", default="cora")
    options = parser.parse_args()
    figures = measure(load(options.graph, options.data)[0])
    print(options.graph, *(f"{name} {value:.3f}" for name, value in figures.items()), sep="  ")


if __name__ == "__main__":
    main()
