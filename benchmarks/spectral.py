"""Compare the spectral embeddings with graspologic's, for agreement and for time."""

from functools import partial
from itertools import islice, product
from operator import attrgetter

import numpy as np
import scipy.sparse as sp

import netembed as ne
from benchmarks.peers import measure_jobs
from benchmarks.protocol import argument_parser, load, timed

GRAPHS = {
    "davis": {},  # bipartite, taken as one set
    "drosophila-left": {"directed": True, "weighted": True},
    "polblogs-directed": {"directed": True},
    "cora": {},
    "blogcatalog": {},
    "pubmed": {},
}
# Our options, and graspologic's.
FORMS = {
    "adjacency": ({"method": "adjacency"}, {"method": "adjacency"}),
    "normalised": ({"method": "laplacian"}, {"method": "laplacian", "form": "DAD"}),
    "regularised": (
        {"method": "laplacian", "form": "regularised"},
        {"method": "laplacian", "form": "R-DAD"},
    ),
}
DIM = 16
REPEATS = 3


def gram_error(rows: np.ndarray, reference: np.ndarray) -> float:
    """‖XXᵀ − YYᵀ‖ / ‖YYᵀ‖, which no rotation changes, without an n by n array."""
    ours, theirs = np.split(np.linalg.qr(np.c_[rows, reference], "r"), [rows.shape[1]], axis=1)
    gram = theirs @ theirs.T
    return float(np.linalg.norm(ours @ ours.T - gram) / np.linalg.norm(gram))


def peer_jobs(matrix: sp.csr_array, options: dict) -> list[tuple[sp.csr_array, dict]]:
    """The reference answer, then repeats of each timed setting."""
    exact = {"dim": DIM, "algorithm": "truncated"}
    reference = exact | {"algorithm": "full"} if matrix.shape[0] < 2000 else exact
    timings = [setting for setting in ({}, exact, {"dim": DIM}) for _ in range(REPEATS)]
    return [(matrix, options | setting) for setting in (reference, *timings)]


def best_time(matrix: sp.csr_array, **options: object) -> tuple[ne.Embedding, float]:
    runs = [timed(partial(ne.embed, matrix, **options)) for _ in range(REPEATS)]
    return runs[0][0], min(run[1] for run in runs)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--graphs", nargs="+", choices=GRAPHS, default=GRAPHS)
    arguments = parser.parse_args()
    graphs = {name: load(name, arguments.data, **GRAPHS[name])[0] for name in arguments.graphs}
    matrices = {name: graph.adjacency for name, graph in graphs.items()}
    cases = list(product(matrices, FORMS))
    jobs = [job for name, form in cases for job in peer_jobs(matrices[name], FORMS[form][1])]
    runs = iter(measure_jobs("graspologic", jobs))
    print(f"Pairs are netembed / graspologic. Times are the best of {REPEATS}, in milliseconds.\n")
    print(
        "| Graph | Matrix | Own columns | Time | Exact: error | Time | Randomised: error | Time |"
    )
    print("|---" * 8 + "|")
    for name, form in cases:
        reference, cells = next(runs).embedding, []
        for options in ({}, {"dim": DIM}, {"dim": DIM, "solver": "randomised"}):
            peer = min(islice(runs, REPEATS), key=attrgetter("seconds"))
            ours, seconds = best_time(matrices[name], **FORMS[form][0], **options)
            pair = ours.embedding, peer.embedding
            found = (f"{gram_error(x, reference):.0e}" if options else x.shape[1] for x in pair)
            cells += ["{} / {}".format(*found), f"{1e3 * seconds:.0f} / {1e3 * peer.seconds:.0f}"]
        print(f"| {name} | {form} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
