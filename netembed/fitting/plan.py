"""How long the chains warm up, and when they have drawn enough."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from netembed.graph.options import check_choice
from netembed.model.config import Config
from netembed.model.network import PER_RUN, Network
from netembed.model.outputs import count_offsets
from netembed.sampler.kernel import TINY

from .narrowing import LARGE, NARROW


class Effort(NamedTuple):
    """What is asked of the chains. A tuple holds a figure for each amount of `WORK`."""

    chains: int
    start_rounds: int
    warmup: tuple[int, ...]
    ess: tuple[int, ...] | None  # the effective sample size that ends the fit, if any does


# The pairs that one step reads. On a small graph compiling takes longer than running, so it is
# given more. On a large one, so many edges soon settle the decoder.
WORK = (1e5, 2.8e5, 5e5, 2.8e6, 1.3e7)
EFFORTS = {
    "quick": Effort(2, 3, (130, 130, 130, 130, 43), None),
    "standard": Effort(2, 6, (1080, 540, 270, 270, 90), (144, 106, 24, 24, 8)),
    "thorough": Effort(4, 12, (4000, 4000, 2000, 2000, 667), (800, 800, 200, 200, 67)),
}
# The share that is left at each amount of the patience, a round's draws and a quick fit's draws.
HASTE = (1, 1, 1, 1, 1 / 3)
# The chains give up at this multiple of the fewest draws that could be enough, or sooner if large.
PATIENCE = 4
# The gradient's noise slows the chains. Above the first mean degree a dimension in doubt is given
# longer, and above the second the draws are further apart, each by up to the last factor.
DENSE, DENSER, MOST_SLOWED = 60, 100, 3.0
# Above this mean degree a graph is crossed in fewer steps. Its start and its warm-up are cut, down
# to these shares.
SPARSE, BRISKEST_START, BRISKEST_WARMUP = 16, 0.5, (1, 1, 0.72, 0.72, 1)
# The steps by which the warm-up may go on while the dimension is in doubt.
MORE_WARMUP = 150
# A round has the first number of steps, or up to the second once there are enough rounds.
ROUND_STEPS, MIN_ROUNDS, ENOUGH_ROUNDS, MAX_ROUNDS = (10, 15), 8, 13, 50
# The draws grow by a factor in this range before they are judged again, or by the last if there
# were enough of them but the chains disagreed.
GROWTH, DISAGREED = (1.05, 1.6), 1.2
THIN, QUICK_THIN, MIN_DRAWS, ROUND_DRAWS = 8, 4, 10, 6
# The most candidate dimensions that a fit raises its own ceiling to.
MAX_CEILING = 64


@dataclass(frozen=True)
class Plan:
    """A fit runs in rounds of steps, with the axes put in order after each."""

    chains: int
    start_rounds: int  # of the spectral start's filter
    warmup: int
    most_warmup: int
    most_rounds: int  # of the planned warm-up
    ess: float
    least_draws: int
    most_draws: int
    thin: int
    round_draws: int
    bytes_per_draw: tuple[int, int]  # over all chains: for each dimension, and besides
    max_bytes: float

    def round_steps(self, done: int) -> int:
        """The length of the warm-up's next round, after so many steps."""
        most, fewest = (self.warmup // steps for steps in ROUND_STEPS)
        rounds = np.clip(np.clip(ENOUGH_ROUNDS, fewest, most), MIN_ROUNDS, self.most_rounds)
        end = self.warmup if done < self.warmup else self.most_warmup
        return min(math.ceil(self.warmup / rounds), end - done)

    @property
    def most_steps(self) -> int:
        return self.most_warmup + self.most_draws * self.thin

    def next_judgement(self, draws: int, ess: float) -> int:
        """The count of draws that should be enough, when so many with this `ess` were not."""
        growth = np.clip(self.ess / ess, *GROWTH) if ess < self.ess else DISAGREED
        return min(math.ceil(growth * draws), self.most_draws)

    def draws_that_fit(self, dim: int) -> float:
        return self.max_bytes / (self.bytes_per_draw[0] * dim + self.bytes_per_draw[1])

    def within_memory(self, dim: int) -> "Plan":
        """The same steps, thinned until the draws fit in the budget."""
        most = int(min(self.most_draws, max(self.draws_that_fit(dim), 2)))
        least, thin = min(self.least_draws, most), self.most_draws * self.thin // most
        return replace(self, least_draws=least, most_draws=most, thin=thin)


def candidates_for(effort: str, n_nodes: int, config: Config) -> tuple[Config, int]:
    """The settings to start from, and the most candidate dimensions to go up to."""
    if effort != "quick" or n_nodes < LARGE or config != Config():
        return config, MAX_CEILING
    # Lighter non-edges make a quieter gradient, with which a short run gets further.
    return replace(config, max_dim=NARROW, non_edge_weight=15.0), NARROW


def make_plan(network: Network, config: Config, effort: str, dim: int | None) -> Plan:
    check_choice("effort", str(effort), EFFORTS)
    asked, n = EFFORTS[effort], int(network.n_present)
    degree = max(int(network.n_listed), 1) / n
    # A listed pair costs about as much as three of the others.
    work = len(network.present) * network.n_partners + 3 * PER_RUN * len(network.runs.size)
    chains = config.chains or asked.chains
    # A large graph's warm-up is short already: any less, and the link's shape may not settle.
    brisk = min(math.sqrt(SPARSE / degree), 1) if n < LARGE else 1
    share = max(brisk, _by_work(work, BRISKEST_WARMUP))
    warmup = config.warmup or round(share * _by_work(work, asked.warmup))

    ess, haste = _by_work(work, asked.ess) if asked.ess else 0, _by_work(work, HASTE)
    longer, sparser = np.clip(degree / np.array([DENSE, DENSER]), 1, MOST_SLOWED)
    thin = config.thin or (int(sparser * THIN) if ess else QUICK_THIN)
    least = max(math.ceil(ess / chains), MIN_DRAWS) if ess else math.ceil(haste * MIN_DRAWS)
    most = max(least, int(PATIENCE * haste * ess / chains))

    units = 0 if config.output == "tied" else (config.hidden or (config.max_dim,))[-1] + 1
    column = 4 * chains * n
    plan = Plan(
        chains,
        round(asked.start_rounds * max(brisk, BRISKEST_START)),
        warmup,
        warmup + round(longer * MORE_WARMUP) if ess and not config.warmup else warmup,
        # A tiny graph's axes drift quickly, and cost little to put in order.
        2 * MAX_ROUNDS if n <= TINY else MAX_ROUNDS,
        ess,
        config.draws or least,
        config.draws or most,
        thin,
        round(haste * ROUND_DRAWS),
        (column, column * (count_offsets(network, config) + units)),
        config.max_draws_gb * 1e9,
    )
    widest = config.max_dim if dim is None else dim
    if config.draws and config.draws > plan.draws_that_fit(widest):
        needed = config.max_draws_gb * config.draws / plan.draws_that_fit(widest)
        raise ValueError(
            f"{chains * config.draws:,} draws of up to {widest} dimensions would take "
            f"{needed:,.3g} GB, over max_draws_gb={config.max_draws_gb:g}: raise that, or keep "
            "fewer draws and raise thin."
        )
    return plan


def _by_work(work: int, values: tuple[float, ...]) -> float:
    # Rounding keeps a whole figure whole.
    return round(math.exp(np.interp(math.log(work), np.log(WORK), np.log(values))), 6)
