"""One pass of the chains: the warm-up, in which dimensions are dropped, and then the draws."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import jax
import numpy as np

from netembed.graph.core import Graph
from netembed.model.config import Config
from netembed.model.network import Network
from netembed.sampler.kernel import RUNAWAY, State
from netembed.sampler.selection import fewest_dimensions, select_dimension

from .chains import Chains, stack, unstack
from .diagnostics import diagnose
from .draws import Aligned, Draws, Stored
from .narrowing import NARROW, can_narrow, narrowed
from .plan import Plan
from .result import History, Result
from .rounds import Report
from .sharding import ShardedChains
from .start import spectral_start

# The weight of a round's G_j and I_j against those of the rounds before it.
FRESH = 0.5
# The share of the planned warm-up that the chains need in order to settle after a drop.
SETTLING = 0.1
# A dimension may be a trace of the start, which fades slowly. It is in doubt under the first
# multiple of the threshold, and under the second if another is `DWARFED` times as strong.
CLEAR, DWARFED = (1.1, 1.6), 3.0
DRAWS_PER_ROUND = 3
# Convergence is judged each time that the draws have grown by this factor.
GROWTH = 1.2


class Snapshot(NamedTuple):
    """All that a run needs in order to go on."""

    states: State
    dim: Any
    evidence: np.ndarray
    history: History
    draws: Stored | None


class Run:
    """A fit in progress, which `advance` moves on by one round of steps."""

    def __init__(
        self,
        graph: Graph,
        network: Network,
        config: Config,
        plan: Plan,
        seed: int,
        fixed_dim: int | None,
        mesh: Any = None,
    ) -> None:
        self.graph, self.config, self.plan, self.fixed_dim = graph, config, plan, fixed_dim
        self.rng, self.padded_size = np.random.default_rng(seed), len(network.present)
        arguments = (
            network,
            config,
            self.rng.integers(2**32, size=(plan.chains, 2), dtype=np.uint32),
        )
        self.chains = Chains(*arguments) if mesh is None else ShardedChains(*arguments, mesh)
        self.dim, self.narrows = config.max_dim, can_narrow(graph.n_nodes, config)
        self.evidence = np.zeros((2, self.dim))  # G_j and I_j, smoothed over the rounds
        self.history: list[History] = []
        self.draws, self.done = Draws(graph.n_nodes), False

    @property
    def steps(self) -> int:
        return int(self.history[-1].step) if self.history else 0

    @property
    def warm(self) -> bool:
        """Whether the planned warm-up is over, and the dimension has stopped changing."""
        if len(self.draws) or self.steps >= self.plan.most_warmup:
            return True
        wider = [int(row.step) for row in self.history if row.dim > self.dim]
        settled = self.steps - max(wider, default=0) >= SETTLING * self.plan.warmup
        return self.steps >= self.plan.warmup and settled and self._dimension_is_clear()

    def _dimension_is_clear(self) -> bool:
        if self.fixed_dim is not None or not self.dim:
            return True
        information, needed = self.evidence[1, : self.dim], self.config.min_information
        doubtful = np.clip(information.max() / DWARFED, *np.multiply(CLEAR, needed))
        return information.min() > doubtful and self._next_dimension(0) == self.dim

    def begin(self) -> None:
        self.chains.compile_ahead(self.dim)
        start = None
        if self.config.start == "spectral":
            start = spectral_start(self.graph, self.dim, self.rng, self.plan.start_rounds)
            start = start._replace(
                z=np.pad(start.z, ((0, self.padded_size - len(start.z)), (0, 0)))
            )
        if self.narrows:
            self.chains.compile_ahead(NARROW)
        self.chains.begin(start, self.plan.warmup)

    def advance(self) -> None:
        if self.warm:
            self._draw()
        else:
            self._warm_up()

    def _warm_up(self) -> None:
        steps = self.plan.round_steps(self.steps)
        keep, fresh = self._next_dimension(steps), FRESH if self.history else 1
        self.chains.advance(steps)
        latest = self._record(self.chains.arrange(keep), steps)
        # A dropped axis keeps the figures that it was dropped for.
        self.evidence[:, :keep] += fresh * (latest - self.evidence)[:, :keep]
        if self.narrows and keep <= NARROW < self.dim:
            self._narrow(keep)
        self.dim = keep

    def _narrow(self, keep: int) -> None:
        states = unstack(self.chains.fetch(lambda state: state))
        self.chains.restore(stack([narrowed(state, self.config) for state in states]))
        # This gives the step for θ its curvature again.
        self.chains.arrange(keep)

    def _draw(self) -> None:
        plan = self.plan.within_memory(self.dim)
        count = min(DRAWS_PER_ROUND, self._next_judgement(len(self.draws) + 1) - len(self.draws))
        for number in range(count):
            self.chains.advance(plan.thin)
            if number == 0:
                report = self.chains.arrange(self.dim)
                self._record(report, count * plan.thin)
            latent, params = self.chains.fetch(lambda state: (state.latent, state.params))
            self.draws.add(latent, params, report.relevance, self.dim, plan.most_draws)
        self._judge()

    def _next_judgement(self, draws: int) -> int:
        plan = self.plan.within_memory(self.dim)
        due = plan.least_draws
        while due < draws:
            due = math.ceil(GROWTH * due)
        return min(due, plan.most_draws)

    def _judge(self) -> None:
        """Stop once the chains agree and have drawn enough, or when the plan gives up on that."""
        count = len(self.draws)
        self.done = count == self.plan.within_memory(self.dim).most_draws
        if not self.done and count == self._next_judgement(count):
            found = diagnose(self._result(self.draws.unaligned()))
            self.done = found.converged and found.ess >= self.plan.ess

    def _record(self, report: Report, steps: int) -> np.ndarray:
        """Add a round to the history, and return its G_j and I_j."""
        self._check(report, steps)
        information, squares = np.diagonal(report.relevance, axis1=2, axis2=3).mean(axis=1).clip(0)
        latest = np.stack([np.sqrt(squares), information])
        latest = np.pad(latest, ((0, 0), (0, self.config.max_dim - len(squares))))
        row = (self.steps + steps, self.dim, *latest, report.temperature.mean())
        self.history.append(History(*map(np.asarray, row)))
        return latest

    def _next_dimension(self, steps: int) -> int:
        wanted, warmup = self.fixed_dim, self.plan.warmup
        if self.steps > self.plan.most_warmup - SETTLING * warmup:
            return self.dim
        if wanted is None and self.history:
            # The smoothed evidence lags behind a dimension that is gaining.
            latest = self.history[-1].importance, self.history[-1].information
            importance, information = np.maximum(self.evidence, latest)[:, : self.dim]
            wanted = select_dimension(importance, information, self.config)
        floor = fewest_dimensions(self.config.max_dim, (self.steps + steps) / warmup, self.dim)
        return min(self.dim, max(self.dim if wanted is None else wanted, floor))

    def _check(self, report: Report, steps: int) -> None:
        first, last = self.steps + min(steps, 1), self.steps + steps
        finite = all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(report))
        limit = RUNAWAY * max(float(self.config.at("temperature", last)), 1)
        if finite and report.temperature.max() < limit:
            return
        size, rate = (float(self.config.at(name, last)) for name in ("step_size", "learning_rate"))
        raise FloatingPointError(
            f"The chain diverged between iterations {first} and {last}. Usually a step is too "
            f"long for the posterior's curvature: lower the Config's step_size={size:g}, or else "
            f"its learning_rate={rate:g}, to a tenth or less."
        )

    def snapshot(self) -> Snapshot:
        states = self.chains.fetch(lambda state: state)
        draws = self.draws.stored() if len(self.draws) else None
        return Snapshot(states, self.dim, self.evidence, stack(self.history), draws)

    def restore(self, snapshot: Snapshot) -> None:
        self.chains.restore(snapshot.states)
        self.dim, self.evidence = int(snapshot.dim), snapshot.evidence
        self.history = unstack(snapshot.history)
        if snapshot.draws is not None:
            self.draws.extend(snapshot.draws, self.plan.within_memory(self.dim).most_draws)
            self._judge()

    def result(self) -> Result:
        # The last draws came after the last report, which would have shown a divergence.
        self._check(self.chains.arrange(self.dim), 0)
        return self._result(self.draws.aligned(self.config.adaptive))

    def _result(self, aligned: Aligned) -> Result:
        plan = self.plan.within_memory(self.dim)
        warmup = self.steps - len(self.draws) * plan.thin
        used: dict[str, Any] = {"chains": plan.chains, "warmup": warmup, "thin": plan.thin}
        importance, information = self.evidence[:, self.dim :]
        return Result(
            self.graph,
            replace(self.config, draws=len(self.draws), **used),
            aligned.z,
            aligned.offsets,
            aligned.params,
            np.r_[aligned.importance, importance],
            np.r_[aligned.information, information],
            stack(self.history),
        )
