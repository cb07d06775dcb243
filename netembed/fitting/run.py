"""One pass of the chains: the warm-up, in which dimensions are dropped, and then the draws."""

from dataclasses import replace

import numpy as np

from netembed.graph.core import Graph
from netembed.model.config import Config
from netembed.model.knobs import K
from netembed.model.network import Network
from netembed.sampler.selection import next_dimension, select_dimension

from .chains import Chains
from .draws import Draws
from .plan import Plan
from .result import History, Result
from .start import spectral_start

# The weight of a round's G_j and I_j against those of the rounds before it.
FRESH = 0.5


class Run:
    """A fit in progress, which `advance` moves on by one round of steps."""

    def __init__(
        self, graph: Graph, network: Network, config: Config, plan: Plan, seed: int, dim: int | None
    ) -> None:
        self.graph, self.config, self.plan, self.fixed_dim = graph, config, plan, dim
        rng = np.random.default_rng(seed)
        self.chains = Chains(network, config, plan.chains, rng)
        spectral = config.start == "spectral"
        self.chains.begin(
            spectral_start(graph, config.max_dim, rng) if spectral else None, plan.warmup
        )
        self.dim = config.max_dim
        self.importance, self.information = np.zeros((2, self.dim))
        self.history: list[History] = []
        self.draws = Draws(graph.n_nodes)

    @property
    def warm(self) -> bool:
        return len(self.history) >= len(self.plan.warmup_rounds)

    @property
    def done(self) -> bool:
        return len(self.draws) == self.plan.draws

    def advance(self) -> int:
        """Run one round, and return its number of steps."""
        drawing = self.warm
        steps = self.plan.thin if drawing else self.plan.warmup_rounds[len(self.history)]
        keep = self.dim if drawing else self._next_dimension(self.chains.steps + steps)
        report = self.chains.advance(steps, keep)
        information, squares = (
            np.diagonal(matrices, axis1=1, axis2=2).mean(axis=0).clip(0)
            for matrices in report.relevance
        )
        row = (
            self.chains.steps,
            self.dim,
            np.sqrt(squares),
            information,
            report.temperature.mean(),
        )
        self.history.append(History(*map(np.asarray, row)))
        if drawing:
            self.draws.add(self.chains.states, report.relevance, self.dim, self.plan.draws)
            return steps
        # A dropped axis keeps the figures that it was dropped for.
        fresh = FRESH if len(self.history) > 1 else 1
        self.importance[:keep] += fresh * (np.sqrt(squares) - self.importance)[:keep]
        self.information[:keep] += fresh * (information - self.information)[:keep]
        self.dim = keep
        if K("v", 0) and len(self.history) % (len(self.plan.warmup_rounds) // 10) == 0:
            p = self.chains.states[0].params
            print(
                self.chains.steps,
                keep,
                {
                    k: np.round(np.asarray(v, float), 2).tolist()
                    for k, v in p.items()
                    if np.size(v) < 4 and k not in ("hidden", "units")
                },
                np.linalg.norm(p["hidden"]["Dense_0"]["kernel"], axis=1)[:keep:3].round(2),
                self.information[:keep].round(1).tolist(),
                row[-1].round(2),
            )
        if self.warm:
            self.plan = self.plan.within_memory(self.dim)
        return steps

    def _next_dimension(self, steps: int) -> int:
        wanted = self.fixed_dim
        if wanted is None:
            # Before the first round there is no evidence against any dimension.
            evidence = (self.importance[: self.dim], self.information[: self.dim], self.config)
            wanted = select_dimension(*evidence) if self.history else self.dim
        progress = steps / self.plan.warmup
        return next_dimension(self.dim, wanted, progress, len(self.plan.warmup_rounds))

    def result(self) -> Result:
        plan, aligned = self.plan, self.draws.aligned(self.config.adaptive)
        used = replace(
            self.config,
            chains=plan.chains,
            warmup=plan.warmup,
            draws=len(self.draws),
            thin=plan.thin,
        )
        return Result(
            self.graph,
            used,
            aligned.z,
            aligned.offsets,
            aligned.params,
            np.r_[aligned.importance, self.importance[self.dim :]],
            np.r_[aligned.information, self.information[self.dim :]],
            History(*map(np.array, zip(*self.history, strict=True))),
        )
