"""Whether probabilities come true as often as they say."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from netembed.fitting.result import Result
from netembed.toolbox.checks import check_counts
from netembed.toolbox.splits import LinkSplit

from .draws import check_result, thinned
from .estimate import mean_probability, probability_tiles
from .links import edge_rows, is_linked
from .tiles import SIDE

# A sum over all pairs is exact up to this many nodes, and estimated beyond.
EXACT_NODES = 8 * SIDE
SUM_DRAWS, RELIABILITY_DRAWS = 8, 16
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

    Beyond 4,096 nodes it is estimated, from the pairs of a sample of the nodes.
    """
    check_result(result, "expected_edges")
    few = thinned(result, SUM_DRAWS)
    total = sum(float(values.sum(axis=1) @ weights) for values, weights in _all_pairs(few))
    return total - float(mean_probability(few, _unknown_rows(result)).sum())


def reliability(result: Result, split: LinkSplit) -> pd.DataFrame:
    """For bins of edge probability, the `predicted` one beside that `observed` on held-out edges.

    The fit is that of `split.train`. Of its non-edges with odds o, a share of o h / t should be
    held-out edges, where h edges were held out and t kept; `observed` is the probability that the
    real share implies, and `count` is the held-out edges behind it. The edges must have been held
    out evenly, so split with `keep_connected=False`.
    """
    check_result(result, "reliability")
    check_split(result, split)
    graph, few = result.graph, thinned(result, RELIABILITY_DRAWS)
    if graph.unknown is not None and graph.unknown[tuple(split.edges.T)].any():
        raise ValueError("The held-out edges must count as non-edges: split without mark_unknown.")

    def tally(values: np.ndarray, weights: Any = 1.0) -> np.ndarray:
        """(2, bins): the number of pairs and the sum of their odds."""
        weights = np.broadcast_to(weights, values.shape) * (values > 0)
        place = np.searchsorted(LINK_BINS[1:-1], values).ravel()
        odds = values / np.maximum(1 - values, 1e-6)
        return np.array(
            [np.bincount(place, w.ravel(), len(LINK_BINS) - 1) for w in (weights, weights * odds)]
        )

    total = sum(tally(values, weights[:, None]) for values, weights in _all_pairs(few, True))
    pairs, odds = total - tally(mean_probability(few, _unknown_rows(result)))
    found, used = tally(mean_probability(few, split.edges))[0], pairs >= 1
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


def _unknown_rows(result: Result) -> np.ndarray:
    graph = result.graph
    return np.empty((0, 2), int) if graph.unknown is None else edge_rows(graph, graph.unknown)


def _all_pairs(result: Result, skip_edges: bool = False) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Tiles of probabilities, with the number of pairs that each of a row's entries stands for."""
    graph = result.graph
    everyone, weight = np.arange(graph.n_nodes), np.ones(graph.n_nodes)
    if graph.n_nodes <= EXACT_NODES:
        tiles = probability_tiles(result, everyone)
    else:
        # Sampling in proportion to degree takes every hub, and so keeps the error small.
        size = max(EXACT_NODES**2 // graph.n_nodes, SIDE)
        order = np.argsort(graph.degree, kind="stable")
        chance = np.minimum((graph.degree + 1) * (size / (graph.degree + 1).sum()), 1)
        rows = order[np.diff(np.floor(np.cumsum(chance[order]) + 0.5), prepend=0) > 0]
        tiles = probability_tiles(result, rows, everyone)
        weight = (1 if graph.directed else 0.5) / chance
    for tile in tiles:
        values = tile.values
        if skip_edges:
            values = values * (graph.adjacency[tile.rows][:, tile.columns].toarray() == 0)
        yield values, weight[tile.rows]
