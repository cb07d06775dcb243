"""Write the saved fit that later releases must still read, and the answers it must give.

It is directed and weighted, with an unknown pair and mixed ids, to hold every part of the format.
"""

import json
from itertools import permutations
from pathlib import Path

import netembed as ne

IDS = [7, "7", "São Paulo", 10**22, ("a", 1), 2.5]
ARCS = [(0, 1, 2), (1, 0, 3), (1, 2, 1), (2, 0, 5), (2, 3, 1), (3, 4, 8), (4, 5, 2), (5, 3, 4)]

if __name__ == "__main__":
    arcs = [(IDS[a], IDS[b], weight) for a, b, weight in ARCS]
    graph = ne.as_graph(arcs, directed=True, unknown=[(7, 2.5)], nodes=IDS)
    result = ne.fit(graph, dim=2, config=ne.Config(max_dim=2, draws=4), progress=False)
    pairs = list(permutations(IDS, 2))
    answers = {
        "edge_probability": ne.edge_probability(result, pairs).tolist(),
        "expected_weight": ne.expected_weight(result, pairs).tolist(),
    }
    ne.save(result, Path(__file__).with_name("version_1.npz"))
    Path(__file__).with_name("version_1.json").write_text(json.dumps(answers) + "\n")
