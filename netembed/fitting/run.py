"""One pass of the chains: the warm-up, in which dimensions are dropped, and then the draws."""

from dataclasses import replace
from typing import Any, NamedTuple

import jax
import numpy as np

from netembed.graph.core import Graph
from netembed.model.config import Config
from netembed.model.network import Network
from netembed.model.regions import in_regions, order_by_cell, with_lottery_rows
from netembed.sampler.kernel import RUNAWAY, State

from .chains import Chains, stack, unstack
from .diagnostics import diagnose
from .draws import Aligned, Draws, Stored
from .narrowing import NARROW, can_narrow, narrowed
from .plan import Plan
from .result import History, Result
from .rounds import Report
from .sharding import ShardedChains
from .start import spectral_start, start_signs
from .warmup import Warmup, count_steps


class Snapshot(NamedTuple):
    """All that a run needs in order to go on."""

    states: State
    dim: Any
    due: Any
    evidence: np.ndarray
    by_cell: np.ndarray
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
        self.graph, self.config, self.plan = graph, config, plan
        self.rng, self.network = np.random.default_rng(seed), network
        self.by_cell = np.arange(graph.n_nodes)  # near nodes together, once there is a start
        arguments = (
            with_lottery_rows(network),
            config,
            self.rng.integers(2**32, size=(plan.chains, 2), dtype=np.uint32),
        )
        self.chains = Chains(*arguments) if mesh is None else ShardedChains(*arguments, mesh)
        self.warmup = Warmup(config, plan, fixed_dim)
        self.narrows = can_narrow(graph.n_nodes, config)
        self.history: list[History] = []
        self.draws = Draws(self.by_cell)
        self.due = 0  # the count of draws at which they are next judged

    @property
    def steps(self) -> int:
        return count_steps(self.history)

    @property
    def dim(self) -> int:
        return self.warmup.dim

    @property
    def warm(self) -> bool:
        return len(self.draws) > 0 or self.warmup.is_over(self.history)

    @property
    def done(self) -> bool:
        return 0 < self.due == len(self.draws)

    def begin(self) -> None:
        self.chains.compile_ahead(self.dim)
        start = None
        if self.config.start == "spectral":
            start = spectral_start(self.graph, self.dim, self.rng, self.plan.start_rounds)
            numbers = self._renumber(order_by_cell(start_signs(self.graph, start)))
            z = np.zeros((len(self.network.present), self.dim), np.float32)
            z[numbers] = start.z
            start = start._replace(z=z)
        if self.narrows:
            self.chains.compile_ahead(NARROW)
        self.chains.begin(start, self.plan.warmup)

    def _renumber(self, by_cell: np.ndarray) -> np.ndarray:
        network, numbers = in_regions(self.network, by_cell)
        self.chains.use_network(network)
        self.network, self.by_cell, self.draws = self.chains.network, by_cell, Draws(numbers)
        return numbers

    def advance(self) -> None:
        if self.warm:
            self._draw()
        else:
            self._warm_up()

    def _warm_up(self) -> None:
        steps = self.plan.round_steps(self.steps)
        keep = self.warmup.next_dimension(self.history, steps)
        self._record(self.chains.arrange(keep, after=steps), steps)
        if self.narrows and keep <= NARROW < self.dim:
            self._narrow(keep)
        self.warmup.after_round(self.history, keep)

    def _narrow(self, keep: int) -> None:
        states = unstack(self.chains.fetch(lambda state: state))
        self.chains.restore(stack([narrowed(state, self.config) for state in states]))
        # This gives the step for θ its curvature again.
        self.chains.arrange(keep)

    def _draw(self) -> None:
        plan = self.plan.within_memory(self.dim)
        self.due = self.due or plan.least_draws
        count = min(plan.round_draws, self.due - len(self.draws))
        report = self.chains.arrange(self.dim, after=plan.thin)
        self._record(report, count * plan.thin)
        for number in range(count):
            if number:
                self.chains.advance(plan.thin)
            latent, params = self.chains.fetch(lambda state: (state.latent, state.params))
            self.draws.add(latent, params, report.relevance, self.dim, plan.most_draws)
        if len(self.draws) == self.due < plan.most_draws:
            self._judge(plan)

    def _judge(self, plan: Plan) -> None:
        """Ask for more draws, unless the chains agree and have drawn enough."""
        found = diagnose(self._result(self.draws.unaligned()))
        if not (found.converged and found.ess >= plan.ess):
            self.due = plan.next_judgement(self.due, found.ess)

    def _record(self, report: Report, steps: int) -> None:
        self._check(report, steps)
        information, squares = np.diagonal(report.relevance, axis1=2, axis2=3).mean(axis=1).clip(0)
        latest = np.stack([np.sqrt(squares), information])
        latest = np.pad(latest, ((0, 0), (0, self.config.max_dim - len(squares))))
        row = (self.steps + steps, self.dim, *latest, report.temperature.mean())
        self.history.append(History(*map(np.asarray, row)))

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
        evidence, history = self.warmup.evidence, stack(self.history)
        return Snapshot(states, self.dim, self.due, evidence, self.by_cell, history, draws)

    def restore(self, snapshot: Snapshot) -> None:
        self.chains.restore(snapshot.states)
        if self.config.start == "spectral":
            self._renumber(snapshot.by_cell)
        self.warmup.dim, self.warmup.evidence = int(snapshot.dim), snapshot.evidence
        self.history, self.due = unstack(snapshot.history), int(snapshot.due)
        if snapshot.draws is not None:
            self.draws.extend(snapshot.draws, self.plan.within_memory(self.dim).most_draws)

    def result(self) -> Result:
        # The last draws came after the last report, which would have shown a divergence.
        self._check(self.chains.arrange(self.dim), 0)
        return self._result(self.draws.aligned(self.config.adaptive))

    def _result(self, aligned: Aligned) -> Result:
        plan = self.plan.within_memory(self.dim)
        warmup = self.steps - len(self.draws) * plan.thin
        used: dict[str, Any] = {"chains": plan.chains, "warmup": warmup, "thin": plan.thin}
        importance, information = self.warmup.evidence[:, self.dim :]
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
