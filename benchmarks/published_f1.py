"""Reproduce OpenNE's micro-F1 on wiki and CogDL's on ppi, with each method's defaults."""

from functools import partial

import netembed as ne
from benchmarks.protocol import argument_parser, load, micro_f1, timed

LABELLED = {"wiki": 0.5, "ppi": 0.9}
# From OpenNE's README, whose LINE is of the second order, and CogDL's of February 2021.
PUBLISHED = {
    "deepwalk": {"wiki": 65.8, "ppi": 22.59},
    "node2vec": {"wiki": 65.5, "ppi": 22.97},
    "line": {"wiki": 66.1, "ppi": 23.20},
    "sdne": {"wiki": 64.3, "ppi": 20.14},
    "dngr": {"ppi": 16.45},
}


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--methods", nargs="+", choices=PUBLISHED, default=PUBLISHED)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print("| Graph | Method | Published | Micro-F1 | On unit rows | CPU seconds |")
    print("|---" * 6 + "|")
    for name, labelled in LABELLED.items():
        graph, classes = load(name, arguments.data, whole=True)
        for method in arguments.methods:
            published = PUBLISHED[method]
            if name not in published:
                continue
            result, _, cpu = timed(partial(ne.embed, graph, method, 128, arguments.seed))
            score = partial(micro_f1, result.embedding, classes, labelled=labelled, repeats=10)
            raw, unit = 100 * score(unit_length=False), 100 * score()
            cells = f"{published[name]:.1f} | {raw:.1f} | {unit:.1f} | {cpu:.0f}"
            print(f"| {name} | {method} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
