"""Wall time from a sparse matrix to a result, beside the peers. Run it on an idle machine.

netembed runs in a new process with no compilation cache: once cold, and then again warm.
"""

from pathlib import Path

import numpy as np

from netembed.graph.core import Graph
from netembed.graph.generators import planted
from netembed.toolbox.splits import LinkSplit

from . import protocol
from .isolated import Measured, fit_in_new_process, start_server
from .peers import measure_peer

# The fewest nodes at which the goal is a tenth of PecanPy's time.
PLANTED_NODES = 10_000


def time_fit(held: LinkSplit, effort: str, runs: int) -> Measured:
    pairs = np.concatenate([held.edges, held.non_edges])
    return fit_in_new_process(held.train.adjacency, pairs, effort, runs)


def describe_fit(fit: Measured, held: LinkSplit) -> str:
    score = protocol.auc(*np.split(fit.probability, [len(held.edges)]))
    return (
        f"{' then '.join(f'{wall:.1f}' for wall in fit.seconds)} s, {fit.gigabytes:.1f} GB, "
        f"dim {fit.dim}, AUC {score:.4f}, R-hat {fit.r_hat:.2f} ({fit.r_hat_high:.2f}), "
        f"ESS {fit.ess:.0f}"
    )


def load(name: str, data: Path) -> Graph:
    """A public graph, or for "planted-60" one with that mean degree."""
    if (degree := name.removeprefix("planted-")).isdigit():
        return planted("distance", PLANTED_NODES, 5, int(degree), seed=101, spread=0.5).graph
    return protocol.load(name, data)[0]


def main() -> None:
    parser = protocol.argument_parser(__doc__)
    parser.add_argument("graphs", nargs="*", default=["pubmed"])
    parser.add_argument("--peers", nargs="*", default=["pecanpy", "prone", "cleora"])
    parser.add_argument("--efforts", nargs="*", default=["standard", "quick"])
    parser.add_argument("--cold-only", action="store_true")
    options = parser.parse_args()
    start_server()
    for name in options.graphs:
        held = protocol.split(load(name, options.data))
        for effort in options.efforts:
            fit = time_fit(held, effort, 1 if options.cold_only else 2)
            print(f"{name}, netembed {effort}: {describe_fit(fit, held)}", flush=True)
        for peer in options.peers:
            run = measure_peer(peer, held.train.adjacency)
            score = protocol.peer_auc(run.embedding, held)
            print(f"{name}, {peer}: {run.seconds:.1f} s, AUC {score:.4f}", flush=True)


if __name__ == "__main__":
    main()
