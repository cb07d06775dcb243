"""Compare the default sampler with NUTS on the same posterior, with θ fixed.

python -m benchmarks.nuts [--cases karate dolphins ...] [--longer 3]

Both start from one fit, and sample for a set time on one core. The figures are over the fit's
watched pairs, edges and non-edges alike. Speed leaves out compiling and warm-up, for both.
"""

import argparse
import os
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from typing import Any, NamedTuple

import jax
import numpy as np
from numpyro.diagnostics import effective_sample_size
from numpyro.infer import NUTS
from numpyro.infer.mcmc import MCMCKernel
from numpyro.infer.util import log_density
from scipy.special import expit

import netembed as ne
from netembed.fitting.diagnostics import r_hat_and_ess
from netembed.graph.generators import planted

# Each case's seconds of NUTS, and its recipe if it is planted. The longest starts first.
CASES: dict[str, tuple[float, Any]] = {
    "distance-1000": (36, partial(planted, "distance", 1000, 3, 16)),
    "dense-300": (12, partial(planted, "blocks", 300, 2, 60)),
    "hubs-300": (12, partial(planted, "distance", 300, 3, 12, spread=1.0)),
    "two-mode-200": (6, partial(planted, "distance", 200, 2, 10, two_mode=True)),
    "directed-100": (4, partial(planted, "distance", 100, 2, 8, directed=True)),
    "dolphins": (2, None),
    "karate": (2, None),
}
# These are run again with the sampled pairs that only larger graphs get by default.
ALSO_SAMPLED, PARTNERS = ("dense-300", "hubs-300"), 32
CHAINS, WARMUP, BLOCK, MAX_DRAWS = 2, 40, 10, 2000
# Our sampler gets this share of NUTS's time.
OUR_SHARE = 0.2
TOLERANCE, STANDARD_ERRORS = 0.1, 3
COLUMNS = (
    *("Graph", "Dim", "NUTS draws", "NUTS R-hat", "Divergent"),
    *("Mean ratio", "Error", "Agree", "SD ratio", "Error", "Agree", "ESS/s", "NUTS ESS/s", "Ratio"),
)


class Sample(NamedTuple):
    result: ne.Result
    seconds: float
    divergent: int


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


def sample(model: ne.bayes.GraphModel, kernel: MCMCKernel, seconds: float) -> Sample:
    """Warm each chain up, and then advance them in turn until the processor time is spent."""

    @jax.jit
    def advance(state: Any) -> tuple[Any, Any]:
        def step(state: Any, _: None) -> tuple[Any, Any]:
            state = kernel.sample(state, (), {})
            return state, (state.z, state.diverging)

        return jax.lax.scan(step, state, length=BLOCK)

    begin = jax.jit(lambda key: kernel.init(key, WARMUP, model.start, (), {}))
    states = list(map(begin, jax.random.split(jax.random.key(0), CHAINS)))
    for _ in range(WARMUP // BLOCK):
        states = [jax.block_until_ready(advance(state))[0] for state in states]
    blocks, began = [], time.process_time()
    while (spent := time.process_time() - began) < seconds and len(blocks) * BLOCK < MAX_DRAWS:
        states, draws = zip(*map(advance, states), strict=True)
        blocks.append(jax.tree.map(lambda *chains: np.stack(chains), *draws))
    sites, diverging = jax.tree.map(lambda *parts: np.concatenate(parts, axis=1), *blocks)
    return Sample(model.to_result(sites), spent, int(diverging.sum()))


def compare(name: str, longer: float) -> list[str]:
    seconds, recipe = CASES[name]
    fit = ne.fit(recipe().graph if recipe else getattr(ne.datasets, name)(), progress=False)
    model = ne.bayes.GraphModel(fit)
    # A warm-up this short could not learn the scales. They change NUTS's speed, not its answer.
    variances = [draws.var(axis=(0, 1)).ravel() for draws in (fit.offsets, fit.draws)]
    nuts = NUTS(
        # Given the model itself, NumPyro would first compile each of its parts to try the start.
        potential_fn=lambda sites: -log_density(model, (), {}, sites)[0],
        step_size=0.1,
        inverse_mass_matrix=np.concatenate(variances),
        adapt_mass_matrix=False,
        max_tree_depth=(5, 10),
    )
    exact, models = sample(model, nuts, longer * seconds), {name: model}
    if name in ALSO_SAMPLED:
        sampled = replace(fit, config=replace(fit.config, partners=PARTNERS))
        models[f"{name}, sampled pairs"] = ne.bayes.GraphModel(sampled)
    return [
        row(title, sample(model, ne.bayes.SGHMC(model), OUR_SHARE * longer * seconds), exact)
        for title, model in models.items()
    ]


def row(title: str, ours: Sample, exact: Sample) -> str:
    """The "Error" of a ratio is the median pair's Monte Carlo standard error."""
    draws, r_hat = np.prod(exact.result.draws.shape[:2]), exact.result.diagnostics.r_hat
    cells = [title, ours.result.dim, f"{draws:,}", f"{r_hat:.2f}", exact.divergent]
    estimates = [moments(expit(run.result.diagnostics.log_odds)) for run in (ours, exact)]
    for our_moment, moment in zip(*estimates, strict=True):
        ratio, share = agreement(our_moment, moment)
        error = np.median(np.hypot(our_moment.error, moment.error) / moment.value)
        cells += [f"{ratio:.3f}", f"{error:.1%}", f"{share:.1%}"]
    rates = [typical_ess(run.result) / run.seconds for run in (ours, exact)]
    cells += [f"{rates[0]:,.1f}", f"{rates[1]:,.1f}", f"{rates[0] / rates[1]:.1f}"]
    return f"| {' | '.join(map(str, cells))} |"


def take_core(cores: Any) -> None:
    """Keep a worker on one core, where threads that wait add nothing to its processor time."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, [cores.get()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--longer", type=float, default=1, help="a factor for the sampling time")
    arguments = parser.parse_args()
    context = get_context("spawn")
    cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else [0]
    free = context.Queue()
    for core in cores:
        free.put(core)
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|", flush=True)
    with ProcessPoolExecutor(len(cores), context, take_core, (free,)) as pool:
        for rows in pool.map(partial(compare, longer=arguments.longer), arguments.cases):
            print(*rows, sep="\n", flush=True)


if __name__ == "__main__":
    main()
