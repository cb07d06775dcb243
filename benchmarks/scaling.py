"""Time, memory, dimension and coverage as planted graphs grow tenfold. Run it on an idle machine.

The graphs have 5 dimensions, a mean degree of 20, and three hubs that each link to a tenth of all
the nodes.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp

from netembed.graph.generators import Planted, planted_sparse

from .isolated import fit_in_new_process, start_server
from .peers import measure_peer

HUBS, PAIRS = 3, 4000


def with_hubs(truth: Planted, rng: np.random.Generator) -> Planted:
    """The same truth for the same pairs, with the hubs as the last nodes."""
    n = truth.graph.n_nodes
    spokes = sp.csr_array(rng.random((HUBS, n)) < 0.1).astype(truth.graph.adjacency.dtype)
    adjacency = sp.block_array([[truth.graph.adjacency, spokes.T], [spokes, None]], format="csr")
    return replace(
        truth, graph=replace(truth.graph, nodes=list(range(n + HUBS)), adjacency=adjacency)
    )


def measure(n: int, seed: int, peers: list[str]) -> dict[str, float]:
    rng = np.random.default_rng(seed)
    truth = with_hubs(planted_sparse("distance", n, 5, 20, seed, spread=0.4), rng)
    pairs = rng.choice(n, (PAIRS, 2), replace=False)
    fit, true = fit_in_new_process(truth.graph.adjacency, pairs), truth.probability(pairs)
    row = {"edges": truth.graph.n_edges, "netembed": fit.seconds[0], "GB": fit.gigabytes}
    row |= {"dim": fit.dim, "coverage": np.mean((fit.low <= true) & (true <= fit.high))}
    row |= {"R-hat": fit.r_hat, "ESS": fit.ess}
    print(n, row, flush=True)
    return row | {peer: measure_peer(peer, truth.graph.adjacency).seconds for peer in peers}


def plot(table: pd.DataFrame, methods: list[str], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.5, 3.2), layout="constrained")
    time, memory = figure.subplots(1, 2)
    for method in methods:
        time.loglog(table["edges"], table[method], "o-", label=method.replace("prone", "ProNE"))
    memory.semilogx(table["edges"], table["GB"], "o-")
    time.set(xlabel="Edges", ylabel="Seconds, compiling included")
    memory.set(xlabel="Edges", ylabel="netembed's peak memory, GB", ylim=0)
    time.legend(frameon=False)
    for axes in (time, memory):
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nodes", nargs="*", type=int, default=[10**4, 10**5, 10**6])
    parser.add_argument("--peers", nargs="*", default=["prone"])
    parser.add_argument("--seed", type=int, default=101)
    parser.add_argument("--plot", type=Path, default=Path("docs/images/scaling.png"))
    options = parser.parse_args()
    start_server()
    rows = [measure(n, options.seed, options.peers) for n in options.nodes]
    table = pd.DataFrame(rows, options.nodes)
    print(table.round(3).to_string())
    plot(table, ["netembed", *options.peers], options.plot)


if __name__ == "__main__":
    main()
