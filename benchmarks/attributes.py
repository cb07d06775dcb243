"""What informative and useless node attributes do to link error, on planted graphs."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import netembed as ne
from netembed.graph.generators import Planted, planted
from netembed.inference.pair_sample import is_linked

NODES, PAIRS, SEEDS = 2000, 100_000, (1, 2)
RECIPES = [("distance", 3, 8), ("dot", 2, 8), ("blocks", 3, 12)]


def tables(positions: np.ndarray, rng: np.random.Generator) -> dict[str, pd.DataFrame | None]:
    """Twenty columns of noise and a category, alone or beside the positions plus as much noise."""
    noise = pd.DataFrame(rng.normal(size=(NODES, 20))).assign(kind=rng.choice(list("abcde"), NODES))
    blurred = positions + positions.std() * rng.normal(size=positions.shape)
    blurred[rng.random(blurred.shape) < 0.1] = np.nan
    informative = noise.join(pd.DataFrame(blurred).add_prefix("hint "))
    return {"none": None, "noise": noise, "informative": informative}


def expected_auc(truth: Planted, scores: np.ndarray, pairs: np.ndarray) -> float:
    """The AUC on a fresh graph from the same truth. Low degrees leave too few edges to hold out."""
    chance = truth.probability(pairs)
    linked, weight = np.repeat([1, 0], len(pairs)), np.r_[chance, 1 - chance]
    return roc_auc_score(linked, np.tile(scores, 2), sample_weight=weight)


def main() -> None:
    rows = []
    for seed in SEEDS:
        for kind, dim, degree in RECIPES:
            truth = planted(kind, NODES, dim, degree, seed, 0.4)
            rng = np.random.default_rng([seed, 1])
            graph, pairs = truth.graph, rng.integers(NODES, size=(PAIRS, 2))
            pairs = pairs[(pairs[:, 0] != pairs[:, 1]) & ~is_linked(graph, pairs)]
            low = (graph.degree <= np.quantile(graph.degree, 0.25))[pairs].any(axis=1)
            for name, table in tables(truth.positions, rng).items():
                result = ne.fit(graph, seed, attributes=table, progress=False)
                scores = ne.edge_probability(result, pairs)
                aucs = (expected_auc(truth, scores[x], pairs[x]) for x in (slice(None), low))
                rows.append((kind, name, result.dim, *aucs))
    table = pd.DataFrame(rows, columns=["graph", "attributes", "dim", "AUC", "low-degree AUC"])
    print(table.groupby(["graph", "attributes"], sort=False).mean().round(4).to_string())


if __name__ == "__main__":
    main()
