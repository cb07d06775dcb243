"""What the questions cost and how well they are answered, on one fit of each graph.

"sums" gives the summed probability over the edge count. "seeds" gives the ARI of `cluster` on whole
graphs for ten seeds. "times" gives each function's seconds beside the fit's. "reliability" plots
held-out reliability.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import netembed as ne
from benchmarks.protocol import CORE_GRAPHS, argument_parser, load, split, timed
from netembed import evaluation
from netembed.graph.core import Graph
from netembed.graph.ids import id_array
from netembed.inference.comparison import count_groups

DEFAULT_GRAPHS = {
    "sums": CORE_GRAPHS,
    "seeds": ["karate", "dolphins", "football"],
    "times": ["cora", "com-dblp"],
    "reliability": ["polblogs", "email-eu-core", "cora", "ca-grqc"],
}


def summed(result: ne.Result) -> dict[str, float]:
    return {"sum/edges": evaluation.expected_edges(result) / result.graph.n_edges}


def ari_over_seeds(graph: Graph, classes: np.ndarray | None) -> pd.Series:
    if classes is None:
        raise ValueError("The graph has no labels to compare the groups with.")
    fits = (ne.fit(graph, seed, progress=False) for seed in range(10))
    values = [evaluation.ari(ne.cluster(fit, count_groups(classes)), classes) for fit in fits]
    return pd.Series(values).agg(["min", "median", "max"])


def times(result: ne.Result) -> dict[str, float]:
    rng, ids = np.random.default_rng(0), id_array(result.nodes)
    pairs, known = rng.choice(ids, (10_000, 2)), rng.permutation(len(ids))[: len(ids) // 10]
    values = pd.Series(result.embedding[known].sum(axis=1), ids[known])
    # A hundredth as many new nodes, each with the neighbours of an old one.
    new, old = result.graph.adjacency[known[::10]].nonzero()
    edges = [(f"new {i}", node) for i, node in zip(new, ids[old], strict=True)]
    calls: dict[str, Callable[[], object]] = {
        "edge_interval": lambda: ne.edge_interval(result, pairs),
        "missing_links": lambda: ne.missing_links(result, top=100),
        "missing_links of a node": lambda: ne.missing_links(result, ids[0]),
        "surprising_links": lambda: ne.surprising_links(result, top=100),
        "nearest": lambda: ne.nearest(result, ids[0]),
        "cluster, k=8": lambda: ne.cluster(result, 8),
        "cluster": lambda: ne.cluster(result),
        "features": lambda: ne.features(result),
        "classify": lambda: ne.classify(result, values.rank(pct=True) // 0.126),
        "regress": lambda: ne.regress(result, values),
        "credible_regions": lambda: ne.credible_regions(result),
        "posterior": lambda: ne.posterior(result, lambda z: np.linalg.norm(z, axis=1)),
        "simulate, up to 40,000 nodes": lambda: ne.simulate(result, nodes=ids[:40_000]),
        "check_fit": lambda: ne.check_fit(result),
        "embed_new": lambda: ne.embed_new(result, edges),
        "align": lambda: ne.align(result, result),
        "expected_edges": lambda: evaluation.expected_edges(result),
    }
    return {name: timed(call)[1] for name, call in calls.items()}


def plot_reliability(graphs: dict[str, Graph], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5, 4.5), layout="constrained")
    axes = figure.subplots()
    for name, graph in graphs.items():
        held = evaluation.split_links(graph, keep_connected=False)
        table = evaluation.reliability(ne.fit(held.train, progress=False), held)
        print(name, table, sep="\n")
        ne.plot.reliability(table.query("count >= 5"), label=name, ax=axes)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("what", choices=DEFAULT_GRAPHS)
    parser.add_argument("graphs", nargs="*")
    parser.add_argument("--plot", type=Path, default=Path("docs/images/reliability.png"))
    options = parser.parse_args()
    names, rows = options.graphs or DEFAULT_GRAPHS[options.what], {}
    if options.what == "reliability":
        plot_reliability({name: load(name, options.data)[0] for name in names}, options.plot)
        return
    timing = options.what == "times"
    for name in names:
        graph, classes = load(name, options.data)
        if options.what == "seeds":
            rows[name] = ari_over_seeds(graph, classes).to_dict()
            continue
        result, seconds, _ = timed(lambda graph=graph: ne.fit(split(graph).train, progress=False))
        rows[name] = {"fit": seconds, **times(result)} if timing else summed(result)
    print((pd.DataFrame(rows) if timing else pd.DataFrame(rows).T).round(3).to_string())


if __name__ == "__main__":
    main()
