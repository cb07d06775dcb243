"""What informative and useless node attributes do to link error, on planted graphs."""

import numpy as np
import pandas as pd

import netembed as ne
from netembed.graph.generators import planted

from .protocol import auc, split

NODES, SEEDS = 2000, (1, 2)
RECIPES = [("distance", 3, 8), ("dot", 2, 8), ("blocks", 3, 12)]


def tables(positions: np.ndarray, rng: np.random.Generator) -> dict[str, pd.DataFrame | None]:
    """Twenty columns of noise and a category, alone or beside the positions plus as much noise."""
    noise = pd.DataFrame(rng.normal(size=(NODES, 20))).assign(kind=rng.choice(list("abcde"), NODES))
    blurred = positions + positions.std() * rng.normal(size=positions.shape)
    blurred[rng.random(blurred.shape) < 0.1] = np.nan
    informative = noise.join(pd.DataFrame(blurred).add_prefix("hint "))
    return {"none": None, "noise": noise, "informative": informative}


def main() -> None:
    rows = []
    for seed in SEEDS:
        for kind, dim, degree in RECIPES:
            truth = planted(kind, NODES, dim, degree, seed, 0.4)
            held, rng = split(truth.graph, seed), np.random.default_rng([seed, 1])
            low = held.train.degree <= np.quantile(held.train.degree, 0.25)
            for name, table in tables(truth.positions, rng).items():
                result = ne.fit(held.train, seed, attributes=table, progress=False)
                ends = (held.edges, held.non_edges)
                scores = [ne.edge_probability(result, pairs) for pairs in ends]
                few = [s[low[pairs].any(axis=1)] for s, pairs in zip(scores, ends, strict=True)]
                rows.append((kind, name, result.dim, auc(*scores), auc(*few)))
    table = pd.DataFrame(rows, columns=["graph", "attributes", "dim", "AUC", "low-degree AUC"])
    print(table.groupby(["graph", "attributes"], sort=False).mean().round(4).to_string())


if __name__ == "__main__":
    main()
