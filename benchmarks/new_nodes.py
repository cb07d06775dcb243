"""Placing new nodes, against fitting the whole graph again.

A tenth of the nodes are left out, and then added from half of their edges. Their other edges are
ranked against as many of their non-edges. Each row is another choice of the nodes. The first
row's refit includes its compilation, unless JAX has a cache of it, and is then repeated warm.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
import scipy.sparse as sp

import netembed as ne
from benchmarks.protocol import argument_parser, load, timed
from netembed.graph.core import Graph
from netembed.graph.ids import id_array
from netembed.graph.merging import pattern
from netembed.inference.links import edge_rows
from netembed.inference.pair_sample import is_linked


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
    refit, cold, _ = timed(lambda: ne.fit(whole, seed, progress=False))
    warm = timed(lambda: ne.fit(whole, seed, progress=False))[1] if seed == 0 else np.nan
    base = ne.fit(old, seed, progress=False)
    added, seconds, _ = timed(lambda: ne.embed_new(base, ids[shown], nodes=ids[new]))
    return {
        "added AUC": auc(added.result),
        "refit AUC": auc(refit),
        "added s": seconds,
        "refit s": cold,
        "warm refit s": warm,
    }


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("graph", nargs="?", default="cora")
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    graph = load(options.graph, options.data)[0]
    table = pd.DataFrame(measure(graph, seed) for seed in range(options.seeds))
    gap = table["refit AUC"] - table["added AUC"]
    print(table.round(3).to_string())
    print(f"The gap in AUC is {gap.mean():.3f} on average, and at most {gap.max():.3f}")


if __name__ == "__main__":
    main()
