"""Compare the default sampler with NUTS on the same posterior, with θ fixed.

python -m benchmarks.nuts [--cases karate dolphins ...] [--draws 500]

Both start from one fit and run their chains one after the other. The figures are over the fit's
watched pairs, edges and non-edges alike. Speed leaves out compiling and warm-up, for both.
"""

import argparse
import time
from collections.abc import Callable
from typing import NamedTuple

import jax
import numpy as np
from numpyro.diagnostics import effective_sample_size
from numpyro.infer import NUTS, init_to_value
from numpyro.infer.mcmc import MCMCKernel
from scipy.special import expit

import netembed as ne
from netembed.fitting.diagnostics import r_hat_and_ess
from netembed.graph.generators import planted

CASES: dict[str, Callable[[], ne.Graph]] = {
    "karate": ne.datasets.karate,
    "dolphins": ne.datasets.dolphins,
    "directed-100": lambda: planted("distance", 100, 2, 8, directed=True).graph,
    "two-mode-200": lambda: planted("distance", 200, 2, 10, two_mode=True).graph,
    "hubs-300": lambda: planted("distance", 300, 3, 12, spread=1.0).graph,
    "dense-300": lambda: planted("blocks", 300, 2, 60).graph,
    "distance-1000": lambda: planted("distance", 1000, 3, 16).graph,
}
CHAINS, WARMUP = 2, 100
# Ours takes this many times as many draws as NUTS, since they cost so little.
MORE_DRAWS = 4
TOLERANCE, STANDARD_ERRORS = 0.1, 3


class Estimate(NamedTuple):
    """A value for each pair, and its Monte Carlo standard error."""

    value: np.ndarray
    error: np.ndarray


def moments(traces: np.ndarray) -> tuple[Estimate, Estimate]:
    """The mean and the standard deviation of (chain, draw, m) traces."""

    def average(values: np.ndarray) -> Estimate:
        error = values.std(axis=(0, 1)) / np.sqrt(r_hat_and_ess(values)[1])
        return Estimate(values.mean(axis=(0, 1)), error)

    mean = average(traces)
    variance = average((traces - mean.value) ** 2)
    spread = np.sqrt(variance.value)
    return mean, Estimate(spread, variance.error / (2 * spread))


def agreement(ours: Estimate, exact: Estimate) -> tuple[float, float]:
    """The median ratio, and the share of pairs within Monte Carlo error or the tolerance."""
    error = STANDARD_ERRORS * np.hypot(ours.error, exact.error)
    close = np.abs(ours.value - exact.value) <= np.maximum(error, TOLERANCE * exact.value)
    return float(np.median(ours.value / exact.value)), float(close.mean())


def typical_ess(result: ne.Result) -> float:
    """Not capped at the number of draws as a result's own is, since NUTS can exceed that."""
    return float(np.median(effective_sample_size(result.diagnostics.log_odds)))


def sample(model: ne.bayes.GraphModel, kernel: MCMCKernel, draws: int) -> tuple[ne.Result, float]:
    """The draws as a result, and the seconds that they took."""
    keys = jax.random.split(jax.random.key(0), CHAINS)

    @jax.jit
    def run(state: NamedTuple, count: int) -> tuple[NamedTuple, dict[str, jax.Array]]:
        def record(index: int, carry: tuple) -> tuple:
            state = kernel.sample(carry[0], (), {})
            return state, jax.tree.map(lambda a, b: a.at[index].set(b), carry[1], state.z)

        store = jax.tree.map(lambda site: jax.numpy.zeros((draws, *site.shape)), state.z)
        return jax.lax.fori_loop(0, count, record, (state, store))

    chains, seconds = [], 0.0
    for key in keys:
        state, _ = jax.block_until_ready(run(kernel.init(key, WARMUP, None, (), {}), WARMUP))
        began = time.perf_counter()
        chains.append(jax.block_until_ready(run(state, draws))[1])
        seconds += time.perf_counter() - began
    return model.to_result(jax.tree.map(lambda *sites: np.stack(sites), *chains)), seconds


def compare(name: str, draws: int) -> str:
    model = ne.bayes.GraphModel(ne.fit(CASES[name](), progress=False))
    # Shallow trees save time in the warm-up alone.
    nuts = NUTS(model, init_strategy=init_to_value(values=model.start), max_tree_depth=(6, 10))
    exact, exact_seconds = sample(model, nuts, draws)
    ours, our_seconds = sample(model, ne.bayes.SGHMC(model), MORE_DRAWS * draws)
    estimates = [moments(expit(result.diagnostics.log_odds)) for result in (ours, exact)]
    cells = [name, str(ours.dim)]
    for ratio, share in map(agreement, *estimates):
        cells += [f"{ratio:.3f}", f"{share:.1%}"]
    rates = typical_ess(ours) / our_seconds, typical_ess(exact) / exact_seconds
    cells += [f"{rates[0]:,.1f}", f"{rates[1]:,.1f}", f"{rates[0] / rates[1]:.1f}"]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--draws", type=int, default=500, help="NUTS draws in each chain")
    arguments = parser.parse_args()
    print("| Graph | Dim | Mean ratio | Agree | SD ratio | Agree | ESS/s | NUTS ESS/s | Ratio |")
    print("|---" * 9 + "|")
    for name in arguments.cases:
        print(compare(name, arguments.draws), flush=True)


if __name__ == "__main__":
    main()
