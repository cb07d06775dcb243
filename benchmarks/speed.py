"""Wall time from a sparse matrix to a result, beside the peers. Run it on an idle machine.

netembed runs in a new process with no compilation cache: once cold, and then again warm.
"""

import os
import resource
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import netembed as ne
from netembed.graph.generators import planted_sparse
from netembed.inference.estimate import mean_probability
from netembed.toolbox.splits import LinkSplit

from . import protocol
from .peers import measure_peer


def time_fit(held: LinkSplit, effort: str, runs: int) -> str:
    fit, seconds = ne.fit, []
    for _ in range(runs):
        result, wall, _ = protocol.timed(
            lambda: fit(held.train.adjacency, effort=effort, progress=False)
        )
        seconds.append(f"{wall:.1f}")
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    score = protocol.link_auc(lambda rows: mean_probability(result, rows), held)
    return (
        f"{' then '.join(seconds)} s, {memory:.1f} GB, dim {result.dim}, AUC {score:.4f}, "
        f"R-hat {result.diagnostics.r_hat:.2f}, ESS {result.diagnostics.ess:.0f}"
    )


def main() -> None:
    parser = protocol.argument_parser(__doc__)
    parser.add_argument("graphs", nargs="*", default=["pubmed"], help="names, or numbers of nodes")
    parser.add_argument("--peers", nargs="*", default=["pecanpy", "prone", "cleora"])
    parser.add_argument("--efforts", nargs="*", default=["standard", "quick"])
    parser.add_argument("--cold-only", action="store_true")
    options = parser.parse_args()
    os.environ["JAX_ENABLE_COMPILATION_CACHE"] = "false"
    for name in options.graphs:
        if name.isdigit():
            graph = planted_sparse("distance", int(name), 5, 20, spread=0.4).graph
        else:
            graph = protocol.load(name, options.data)[0]
        held = protocol.split(graph)
        for effort in options.efforts:
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                report = process.submit(time_fit, held, effort, 1 if options.cold_only else 2)
                print(f"{name}, netembed {effort}: {report.result()}", flush=True)
        for peer in options.peers:
            run = measure_peer(peer, held.train.adjacency)
            score = protocol.peer_auc(run.embedding, held)
            print(f"{name}, {peer}: {run.seconds:.1f} s, AUC {score:.4f}", flush=True)


if __name__ == "__main__":
    main()
