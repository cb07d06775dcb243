"""How long the chains run, and how many draws are kept."""

from dataclasses import dataclass, replace

import numpy as np

from netembed.graph.options import check_choice
from netembed.model.config import Config
from netembed.model.network import Network
from netembed.model.outputs import count_offsets

# Steps of warm-up and of sampling on a large graph.
EFFORTS = {
    "quick": (150, 40),
    "standard": (450, 240),
    "thorough": (2000, 1200),
}
# Below this many pairs a step, compiling takes longer than running, so the chains run longer.
SMALL, MOST_LONGER = 3e5, 6.0
# Above this mean degree the gradient's noise slows the chains, so they draw for longer.
DENSE, MOST_DENSER = 60, 3.0
ROUND_STEPS, MIN_ROUNDS, MAX_ROUNDS = 10, 20, 100
MIN_DRAWS, MAX_DRAWS = 10, 100


@dataclass(frozen=True)
class Plan:
    """A fit runs in rounds of steps, with the axes put in order after each."""

    chains: int
    warmup_rounds: tuple[int, ...]  # the number of steps in each
    draws: int
    thin: int
    bytes_per_draw: tuple[int, int]  # over all chains: for each dimension, and besides
    max_bytes: float

    @property
    def warmup(self) -> int:
        return sum(self.warmup_rounds)

    @property
    def steps(self) -> int:
        return self.warmup + self.draws * self.thin

    def draws_that_fit(self, dim: int) -> float:
        return self.max_bytes / (self.bytes_per_draw[0] * dim + self.bytes_per_draw[1])

    def within_memory(self, dim: int) -> "Plan":
        """The same steps, thinned until the draws fit in the budget."""
        draws = int(min(self.draws, max(self.draws_that_fit(dim), 2)))
        return replace(self, draws=draws, thin=self.draws * self.thin // draws)


def make_plan(network: Network, config: Config, effort: str, dim: int | None) -> Plan:
    check_choice("effort", str(effort), EFFORTS)
    n = len(network.present)
    # A listed pair costs about as much as four of the others.
    work = n * network.n_partners + 4 * len(network.strata.size)
    longer = 1.0 if effort == "quick" else float(np.clip(SMALL / work, 1, MOST_LONGER))
    warmup, sampling = (int(longer * steps) for steps in EFFORTS[effort])
    if effort != "quick":
        density = np.clip(network.n_listed / network.present.sum() / DENSE, 1, MOST_DENSER)
        sampling = max(sampling, int(density * EFFORTS[effort][1]))
    warmup = config.warmup or warmup
    rounds = int(np.clip(warmup // ROUND_STEPS, min(warmup, MIN_ROUNDS), MAX_ROUNDS))
    chains = config.chains or (4 if effort == "thorough" else 2)
    draws = config.draws or int(np.clip(sampling // 8, MIN_DRAWS, MAX_DRAWS))
    units = 0 if config.output == "tied" else (config.hidden or (config.max_dim,))[-1] + 1
    column = 4 * chains * int(network.present.sum())
    plan = Plan(
        chains,
        tuple(np.diff(np.linspace(0, warmup, rounds + 1).astype(int)).tolist()),
        draws,
        config.thin or max(sampling // draws, 1),
        (column, column * (count_offsets(network, config) + units)),
        config.max_draws_gb * 1e9,
    )
    widest = config.max_dim if dim is None else dim
    if config.draws and draws > plan.draws_that_fit(widest):
        needed = config.max_draws_gb * draws / plan.draws_that_fit(widest)
        raise ValueError(
            f"{chains * draws:,} draws of up to {widest} dimensions would take {needed:,.3g} GB, "
            f"over max_draws_gb={config.max_draws_gb:g}: raise that, or keep fewer draws and "
            "raise thin."
        )
    return plan
