"""One pass of the chains: the warm-up, in which dimensions are dropped, and then the draws."""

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
from .draws import Draws, Stored
from .plan import Plan
from .result import History, Result
from .rounds import Report
from .sharding import ShardedChains
from .start import spectral_start

# The weight of a round's G_j and I_j against those of the rounds before it.
FRESH = 0.5
# After this share of the warm-up, the chains could not settle from another drop.
LAST_DROP = 0.9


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
        self.dim = config.max_dim
        self.evidence = np.zeros((2, self.dim))  # G_j and I_j, smoothed over the rounds
        self.history: list[History] = []
        self.draws = Draws(graph.n_nodes)

    @property
    def steps(self) -> int:
        return int(self.history[-1].step) if self.history else 0

    @property
    def warm(self) -> bool:
        return self.steps >= self.plan.warmup

    @property
    def done(self) -> bool:
        return self.warm and len(self.draws) == self.plan.within_memory(self.dim).draws

    def begin(self) -> None:
        start = None
        if self.config.start == "spectral":
            start = spectral_start(self.graph, self.dim, self.rng)
            start = start._replace(
                z=np.pad(start.z, ((0, self.padded_size - len(start.z)), (0, 0)))
            )
        self.chains.begin(start, self.plan.warmup)

    def advance(self) -> None:
        drawing, plan = self.warm, self.plan.within_memory(self.dim)
        steps = plan.thin if drawing else plan.warmup_rounds[len(self.history)]
        keep = self.dim if drawing else self._next_dimension(steps)
        report = self.chains.advance(steps, keep)
        self._check(report, steps)
        information, squares = np.diagonal(report.relevance, axis1=2, axis2=3).mean(axis=1).clip(0)
        latest = np.stack([np.sqrt(squares), information])
        if drawing:
            latent, params = self.chains.fetch(lambda state: (state.latent, state.params))
            self.draws.add(latent, params, report.relevance, self.dim, plan.draws)
        else:
            # A dropped axis keeps the figures that it was dropped for.
            fresh = FRESH if self.history else 1
            self.evidence[:, :keep] += fresh * (latest - self.evidence)[:, :keep]
        row = (self.steps + steps, self.dim, *latest, report.temperature.mean())
        self.history.append(History(*map(np.asarray, row)))
        self.dim = keep

    def _next_dimension(self, steps: int) -> int:
        wanted, warmup = self.fixed_dim, self.plan.warmup
        if self.steps > LAST_DROP * warmup:
            return self.dim
        if wanted is None:
            importance, information = self.evidence[:, : self.dim]
            # Before the first round there is no evidence against any dimension.
            passed = select_dimension(importance, information, self.config)
            wanted = passed if self.history else self.dim
        floor = fewest_dimensions(self.config.max_dim, (self.steps + steps) / warmup)
        return min(self.dim, max(wanted, floor))

    def _check(self, report: Report, steps: int) -> None:
        first, last = self.steps + 1, self.steps + steps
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
            self.draws.extend(snapshot.draws, self.plan.within_memory(self.dim).draws)

    def result(self) -> Result:
        plan, aligned = self.plan.within_memory(self.dim), self.draws.aligned(self.config.adaptive)
        used = {name: getattr(plan, name) for name in ("chains", "warmup", "draws", "thin")}
        importance, information = self.evidence[:, self.dim :]
        return Result(
            self.graph,
            replace(self.config, **used),
            aligned.z,
            aligned.offsets,
            aligned.params,
            np.r_[aligned.importance, importance],
            np.r_[aligned.information, information],
            stack(self.history),
        )
