"""Thinning a fit's draws, and intervals from them."""

from dataclasses import replace
from numbers import Real
from typing import Any

import jax
import numpy as np

from netembed.fitting.result import Result


def check_result(result: Any, needed_by: str) -> None:
    if not isinstance(result, Result):
        raise ValueError(
            f"{needed_by} needs posterior draws, which this {type(result).__name__} does not "
            "have: pass the result of netembed.fit."
        )


def check_level(level: Any) -> None:
    if not isinstance(level, Real) or not 0 < float(level) < 1:
        raise ValueError(f"level={level!r} is not a probability: use a number such as 0.9.")


def count_draws(result: Result) -> int:
    """The number of draws in all chains together."""
    return result.draws.shape[0] * result.draws.shape[1]


def pooled(values: np.ndarray) -> np.ndarray:
    """A (chain, draw, ...) array as (draw, ...)."""
    return values.reshape(values.shape[0] * values.shape[1], *values.shape[2:])


def spaced(count: int, size: int) -> np.ndarray:
    """At most `count` evenly spaced positions among `size`."""
    count = min(count, size)
    return ((np.arange(count) + 0.5) * size / count).astype(int)


def spaced_draws(result: Result, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The chains and the places in them of at most `count` draws, spread evenly."""
    return np.divmod(spaced(count, count_draws(result)), result.draws.shape[1])


def select_draws(result: Result, which: Any) -> Result:
    """The fit with only the given pooled draws, as one chain."""
    chain, draw = np.divmod(which, result.draws.shape[1])
    z, offsets, params = jax.tree.map(
        lambda leaf: leaf[chain, draw][None], (result.draws, result.offsets, result.params)
    )
    return replace(result, draws=z, offsets=offsets, params=params)


def thinned(result: Result, count: int) -> Result:
    """The fit with at most `count` draws, spread evenly over its chains."""
    total = count_draws(result)
    return result if count >= total else select_draws(result, spaced(count, total))


def interval(values: np.ndarray, level: float) -> tuple[np.ndarray, np.ndarray]:
    """The central interval over the first axis.

    A further draw falls below the k-th of m with probability k / (m + 1). These quantiles follow
    that rule, where NumPy's default ones cover only 86% for 90% with 40 draws.
    """
    low, high = np.quantile(values, [(1 - level) / 2, (1 + level) / 2], axis=0, method="weibull")
    return low, high
