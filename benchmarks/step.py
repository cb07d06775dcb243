"""Time the public `step` under jit, vmap and scan, with compilation timed on its own."""

import argparse
from collections.abc import Callable
from functools import partial
from typing import Any

import jax

import netembed as ne
from benchmarks.protocol import timed
from netembed.core import Network, State, prepare
from netembed.graph.generators import planted_sparse

DEGREE = 10
REPEATS = 3


def measure(function: Callable, keys: list, state: State, network: Network) -> tuple[float, float]:
    """Seconds to trace and compile, and the best time to pass the state through once per key."""
    compiled, compiling, _ = timed(
        lambda: jax.jit(function).lower(keys[0], state, network).compile()
    )

    def run() -> None:
        moved = state
        for key in keys:
            moved, _ = compiled(key, moved, network)
        jax.block_until_ready(moved)

    return compiling, min(timed(run)[1] for _ in range(REPEATS))


def scanned(step: Callable) -> Callable:
    def many_steps(keys: Any, state: State, network: Network) -> Any:
        return jax.lax.scan(lambda state, key: step(key, state, network), state, keys)

    return many_steps


def report(n: int, config: ne.Config, steps: int, chains: int) -> None:
    graph = planted_sparse("distance", n, 3, DEGREE, spread=0.5).graph
    network = jax.device_put(prepare(graph, config))
    init, step = partial(ne.init, network=network, config=config), partial(ne.step, config=config)
    batched = jax.vmap(step, in_axes=(0, 0, None))
    keys = jax.random.split(jax.random.key(0), (steps, chains))
    one, several = jax.jit(init)(keys[0, 0]), jax.jit(jax.vmap(init))(keys[0])
    modes = {
        "jit": (1, step, list(keys[:, 0]), one),
        "scan": (1, scanned(step), [keys[:, 0]], one),
        "vmap": (chains, batched, list(keys), several),
        "vmap and scan": (chains, scanned(batched), [keys], several),
    }
    for mode, (count, *arguments) in modes.items():
        compiling, running = measure(*arguments, network)
        print(
            f"| {n:,} | {graph.n_edges:,} | {mode} | {count} | {compiling:.1f} "
            f"| {1e3 * running / steps:.2f} | {1e6 * running / (steps * count * n):.2f} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, nargs="+", default=[1_000, 10_000, 100_000])
    parser.add_argument("--steps", type=int, default=30)
    parser.add_argument("--chains", type=int, default=2)
    parser.add_argument("--published", action="store_true", help="use Config.published()")
    arguments = parser.parse_args()
    # A hit in the persistent cache would pass for a fast compilation.
    jax.config.update("jax_enable_compilation_cache", False)
    config = ne.Config.published() if arguments.published else ne.Config()
    print(
        f"JAX {jax.__version__} on {jax.devices()[0].device_kind}, {config.max_dim} dimensions, "
        f"best of {REPEATS} runs of {arguments.steps} steps.\n"
    )
    print("| Nodes | Edges | Under | Chains | Compile (s) | Step (ms) | Per node and chain (µs) |")
    print("|---" * 7 + "|")
    for n in arguments.nodes:
        report(n, config, arguments.steps, arguments.chains)


if __name__ == "__main__":
    main()
