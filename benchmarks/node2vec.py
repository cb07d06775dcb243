"""Time node2vec against PecanPy at the same walk settings, and compare their micro-F1."""

from functools import partial

import jax

import netembed as ne
from benchmarks.peers import measure_peer
from benchmarks.protocol import argument_parser, load, micro_f1, split, timed

SETTINGS = {"dim": 128, "walks": 10, "length": 80, "window": 10}


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("graphs", nargs="*", default=["pubmed", "blogcatalog"])
    parser.add_argument("-p", type=float, default=1.0)
    parser.add_argument("-q", type=float, default=1.0)
    arguments = parser.parse_args()
    settings = SETTINGS | {"p": arguments.p, "q": arguments.q}
    jax.config.update("jax_enable_compilation_cache", False)
    print("Pairs are netembed / PecanPy. Both times include compilation.\n")
    print("| Graph | Micro-F1 | Wall seconds | Ratio | CPU seconds |\n" + "|---" * 5 + "|")
    for name in arguments.graphs:
        graph, classes = load(name, arguments.data)
        matrix = split(graph).train.adjacency
        jax.clear_caches()
        ours, wall, cpu = timed(partial(ne.embed, matrix, "node2vec", **settings))
        peer = measure_peer("pecanpy", matrix, **settings)
        scores = (100 * micro_f1(run.embedding, classes) for run in (ours, peer))
        print(
            f"| {name} | {'{:.1f} / {:.1f}'.format(*scores)} | {wall:.1f} / {peer.seconds:.1f} "
            f"| {wall / peer.seconds:.2f} | {cpu:.0f} / {peer.cpu_seconds:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
