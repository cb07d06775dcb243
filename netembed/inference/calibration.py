"""Whether probabilities come true as often as they say."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from netembed.fitting.result import Result
from netembed.toolbox.checks import check_counts
from netembed.toolbox.splits import LinkSplit
from netembed.toolbox.two_steps import TwoSteps

from .draws import check_result
from .estimate import mean_probability
from .pair_sample import is_linked, sample_pairs

# A sum over all pairs takes this many times the sample that sets the level of the probabilities.
SAMPLES = 6
# Edge probabilities span orders of magnitude, and so do their bins.
LINK_BINS = np.array([0, 1e-5, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.2, 0.4, 0.7, 1])


def calibration(probabilities: ArrayLike, outcomes: ArrayLike, bins: int = 10) -> pd.DataFrame:
    """For equal bins of probability: the mean `predicted`, the share `observed` and the `count`."""
    check_counts(bins=bins)
    said, happened = np.ravel(probabilities).astype(float), np.ravel(outcomes)
    if len(said) != len(happened) or not len(said):
        raise ValueError(
            f"There are {len(said)} probabilities and {len(happened)} outcomes: give one of each "
            "for every case."
        )
    if not ((said >= 0) & (said <= 1)).all() or not np.isin(happened, (0, 1)).all():
        raise ValueError("Give probabilities from 0 to 1, and outcomes that are true or false.")
    cases = pd.DataFrame({"predicted": said, "observed": happened.astype(float)})
    by_bin = cases.groupby(np.minimum(said * bins, bins - 1).astype(int))
    return by_bin.mean().assign(count=by_bin.size()).reset_index(drop=True)


def calibration_error(probabilities: ArrayLike, outcomes: ArrayLike, bins: int = 10) -> float:
    """The expected calibration error: the mean gap in `calibration`, weighted by the counts."""
    table = calibration(probabilities, outcomes, bins)
    return float(np.average(abs(table["predicted"] - table["observed"]), weights=table["count"]))


def expected_edges(result: Result) -> float:
    """The sum of the edge probabilities over all known pairs, to set beside the edge count.

    Beyond 200 nodes it is estimated from a sample of the pairs.
    """
    check_result(result, "expected_edges")
    rows, weights = _all_pairs(result)
    return float(mean_probability(result, rows) @ weights)


def reliability(result: Result, split: LinkSplit) -> pd.DataFrame:
    """For bins of edge probability, the `predicted` one beside that `observed` on held-out edges.

    The fit is that of `split.train`. Of its non-edges with odds o, a share of o h / t should be
    held-out edges, where h edges were held out and t kept; `observed` is the probability that the
    real share implies, and `count` is the held-out edges behind it. The edges must have been held
    out evenly, so split with `keep_connected=False`.
    """
    check_result(result, "reliability")
    check_split(result, split)
    graph = result.graph
    if graph.unknown is not None and graph.unknown[tuple(split.edges.T)].any():
        raise ValueError("The held-out edges must count as non-edges: split without mark_unknown.")

    def tally(rows: np.ndarray, weights: Any = 1.0) -> list[np.ndarray]:
        """For each bin, the number of pairs and the sum of their odds."""
        values = mean_probability(result, rows)
        place, odds = (
            np.searchsorted(LINK_BINS[1:-1], values),
            values / np.maximum(1 - values, 1e-6),
        )
        return [np.bincount(place, weights * w, len(LINK_BINS) - 1) for w in (values > 0, odds)]

    rows, weights = _all_pairs(result)
    pairs, odds = tally(rows, weights * ~is_linked(graph, rows))
    found, used = tally(split.edges)[0], pairs > 0
    implied = found * graph.n_edges / len(split.edges)
    return pd.DataFrame(
        {
            "predicted": odds[used] / (odds + pairs)[used],
            "observed": implied[used] / (implied + pairs)[used],
            "count": found[used].astype(int),
        }
    )


def check_split(fitted: Any, split: LinkSplit) -> None:
    if getattr(fitted, "nodes", None) != split.train.nodes:
        raise ValueError("This is not a fit or embedding of the split's nodes: fit split.train.")
    if isinstance(fitted, Result) and is_linked(fitted.graph, split.edges).any():
        raise ValueError("The fit has seen the held-out edges: fit split.train instead.")


def _all_pairs(result: Result) -> tuple[np.ndarray, np.ndarray]:
    """Rows that stand for each known pair or arc once, and their weights."""
    # Another seed than that of the level, which its own sample would confirm exactly.
    rows, weights = sample_pairs(result, TwoSteps(result.graph), SAMPLES, seed=1)
    return rows, weights / (1 if result.graph.directed else 2)
