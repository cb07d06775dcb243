"""The automatic k and the membership probabilities of planted groups that are hard to detect."""

import argparse

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

import netembed as ne


def measure(n: int, k: int, degree: float, signal: float, seed: int) -> dict[str, float]:
    """`signal` is the multiple of the Kesten-Stigum threshold."""
    rng = np.random.default_rng([seed, k])
    truth, strength = rng.integers(k, size=n), np.sqrt(signal / degree)
    chance = degree / n * (1 + strength * (k * (truth[:, None] == truth) - 1))
    links = np.triu(rng.random((n, n)) < chance, 1)
    result = ne.fit(links | links.T, seed, progress=False)
    row = {"k": k, "chosen k": ne.cluster(result).k, "dim": result.dim}
    for name, refine in (("", True), (", unrefined", False)):
        groups = ne.cluster(result, k, refine=refine)
        names = linear_sum_assignment(-groups.probabilities.T @ np.eye(k)[truth])[1]
        right = names[groups.labels] == truth
        error = ne.evaluation.calibration_error(groups.probabilities.max(axis=1), right)
        row |= {f"accuracy{name}": right.mean(), f"error{name}": error}
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"nodes": 1000, "degree": 10.0, "signal": 2.0, "seeds": 3}.items():
        parser.add_argument(f"--{name}", type=type(default), default=default)
    options = parser.parse_args()
    table = pd.DataFrame(
        measure(options.nodes, k, options.degree, options.signal, seed)
        for k in range(2, 9)
        for seed in range(options.seeds)
    )
    print(table.round(3).to_string(index=False))
    print(f"k is right in {np.mean(table['k'] == table['chosen k']):.0%} of cases")


if __name__ == "__main__":
    main()
