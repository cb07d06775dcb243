"""Whether the chains agree, judged on quantities that rotating z does not change."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import logit

from netembed.graph.core import Graph
from netembed.graph.messages import count

if TYPE_CHECKING:
    from .result import Result

# Up to this many edges are watched, and as many random pairs.
WATCHED = 500
# Split R-hat needs two draws in each half of a chain.
MIN_DRAWS = 4
# The chains disagree if the median pair's R-hat passes the first, or one pair in twenty the second.
# Short chains that agree scatter well above 1, so a limit on the largest R-hat would always fire.
TYPICAL_LIMIT, HIGH_LIMIT = 1.1, 1.5


@dataclass(frozen=True, eq=False, repr=False)
class Diagnostics:
    """Split R-hat and effective sample size of the log odds of some edges and non-edges.

    Attributes:
        rows: (m, 2) row numbers of the pairs.
        linked: (m,) True for the edges among them.
        log_odds: (chain, draw, m) their traces.
        pair_r_hat: (m,) each pair's split R-hat; NaN if a chain has under four draws.
        pair_ess: (m,) each pair's effective sample size over all chains; likewise.
    """

    rows: np.ndarray
    linked: np.ndarray
    log_odds: np.ndarray
    pair_r_hat: np.ndarray
    pair_ess: np.ndarray

    @property
    def r_hat(self) -> float:
        """The median pair's R-hat. It is near 1 if the chains agree."""
        return float(np.median(self.pair_r_hat))

    @property
    def r_hat_high(self) -> float:
        """The R-hat that one pair in twenty exceeds."""
        return float(np.quantile(self.pair_r_hat, 0.95, method="nearest"))

    @property
    def ess(self) -> float:
        """The median pair's effective sample size."""
        return float(np.median(self.pair_ess))

    @property
    def ess_low(self) -> float:
        """The effective sample size that one pair in twenty falls short of."""
        return float(np.quantile(self.pair_ess, 0.05, method="nearest"))

    @property
    def converged(self) -> bool:
        """Whether the chains agree. It is False if there are too few draws to tell."""
        return self.r_hat <= TYPICAL_LIMIT and self.r_hat_high <= HIGH_LIMIT

    @property
    def verdict(self) -> str:
        """What the figures mean for a user, in plain words."""
        chains, draws = self.log_odds.shape[:2]
        if draws < MIN_DRAWS:
            return f"With {count(draws, 'draw')} a chain, convergence cannot be judged."
        subject = "The chains" if chains > 1 else "The two halves of the only chain"
        if self.converged:
            return f"{subject} agree."
        extent = "most" if self.r_hat > TYPICAL_LIMIT else "some"
        return (
            f"{subject} disagree on {extent} pairs, so probabilities and intervals may change "
            "with the seed. A longer fit (a higher effort) should help."
        )

    def __repr__(self) -> str:
        if self.log_odds.shape[1] < MIN_DRAWS:
            return self.verdict
        return (
            f"R-hat {self.r_hat:.2f} (95% of pairs under {self.r_hat_high:.2f}), effective sample "
            f"size {self.ess:,.0f}. {self.verdict}"
        )


def diagnose(result: "Result") -> Diagnostics:
    """The work behind `Result.diagnostics`. It does not grow with the graph."""
    from .predict import probability_draws

    rows, linked = watched_pairs(result.graph)
    log_odds = as_log_odds(probability_draws(result, rows))
    return Diagnostics(rows, linked, log_odds, *r_hat_and_ess(log_odds))


def watched_pairs(graph: Graph, each: int = WATCHED) -> tuple[np.ndarray, np.ndarray]:
    """The rows of up to `each` edges and about as many non-edges, and which are the edges."""
    rng, links = np.random.default_rng(0), graph.adjacency
    places = rng.choice(links.nnz, min(each, links.nnz), replace=False)
    sources = np.searchsorted(links.indptr, places, side="right") - 1
    edges = np.column_stack([sources, links.indices[places]])
    if graph.second_mode is None:
        ends = [rng.integers(graph.n_nodes, size=len(edges)) for _ in range(2)]
    else:
        modes = (graph.second_mode, ~graph.second_mode)
        ends = [rng.choice(np.flatnonzero(mode), len(edges)) for mode in modes]
    rows = np.concatenate([edges, np.column_stack(ends)[ends[0] != ends[1]]])
    rows = np.unique(rows if graph.directed else np.sort(rows, axis=1), axis=0)
    return rows, links[rows[:, 0], rows[:, 1]] != 0


def as_log_odds(probabilities: np.ndarray) -> np.ndarray:
    """Finite log odds, even where single precision has rounded a probability to 0 or 1."""
    single = np.finfo(np.float32)
    return logit(np.clip(probabilities, float(single.tiny), 1 - float(single.eps)))


def r_hat_and_ess(traces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Split R-hat and effective sample size of each column of (chain, draw, m) traces."""
    chains, draws, m = traces.shape
    if draws < MIN_DRAWS:
        return np.full(m, np.nan), np.full(m, np.nan)
    # A quantity that never moves, such as a pair that is certain, has no Monte Carlo error.
    moving = np.ptp(traces, axis=(0, 1)) > 0
    r_hat, ess = np.ones(m), np.full(m, float(chains * draws))
    traces, half = traces[..., moving].astype(float), draws // 2
    within, total = _variances(np.concatenate([traces[:, :half], traces[:, -half:]]))
    with np.errstate(divide="ignore", invalid="ignore"):
        r_hat[moving] = np.sqrt(total / within)
        estimate = chains * draws / _autocorrelation_time(traces)
    # On short chains the estimate can be negative or far above the number of draws.
    ess[moving] = np.where(estimate > 0, np.minimum(estimate, chains * draws), chains * draws)
    return r_hat, ess


def _variances(traces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The variance within a chain, and the posterior's, which adds that between the chains."""
    plain = traces.var(axis=1).mean(axis=0)
    if len(traces) == 1:
        return plain, plain
    return traces.var(axis=1, ddof=1).mean(axis=0), plain + traces.mean(axis=1).var(axis=0, ddof=1)


def _autocorrelation_time(traces: np.ndarray) -> np.ndarray:
    """Geyer's initial monotone estimate. NumPyro has one, but takes long to import."""
    draws, (within, total) = traces.shape[1], _variances(traces)
    waves = np.fft.rfft(traces - traces.mean(axis=1, keepdims=True), 2 * draws, axis=1)
    covariance = np.fft.irfft(np.mean(np.abs(waves) ** 2, axis=0), axis=0)[:draws] / draws
    correlation = 1 - (within - covariance) / total
    correlation[0] = 1
    first, *later = correlation[:-1:2] + correlation[1::2]
    return 2 * (first + np.minimum.accumulate(np.maximum(later, 0)).sum(axis=0)) - 1
