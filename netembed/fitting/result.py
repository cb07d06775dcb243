"""What a fit returns."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any, NamedTuple

import numpy as np

from netembed.graph.core import Graph
from netembed.graph.messages import count
from netembed.model.config import Config

from .diagnostics import Diagnostics, diagnose


class History(NamedTuple):
    """The course of a fit, with a row for each round of steps, averaged over the chains."""

    step: np.ndarray  # (rounds,) the steps taken so far
    dim: np.ndarray  # (rounds,) the dimensions in play during the round
    importance: np.ndarray  # (rounds, candidates) G_j, and 0 once j is dropped
    information: np.ndarray  # (rounds, candidates) I_j, likewise
    temperature: np.ndarray  # (rounds,) the momentum's mean square


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A fitted graph. All arrays are NumPy's, with rows in the order of `nodes`.

    Attributes:
        graph: The graph that was fitted.
        config: The settings, with the chains, warm-up, draws and thinning that were used.
        draws: (chain, draw, n, dim) positions, aligned with each other.
        offsets: (chain, draw, n, kinds) each node's tendency to link, to send and to carry weight.
        params: θ at each draw: a pytree whose leaves begin with (chain, draw).
        importance: G_j of every candidate dimension: the kept ones in order, then the dropped ones
            as they were when dropped.
        information: I_j of the same dimensions.
        history: G_j, I_j and the temperature over the iterations.
        notes: What a user should know about this fit.
    """

    graph: Graph
    config: Config
    draws: np.ndarray
    offsets: np.ndarray
    params: dict[str, Any]
    importance: np.ndarray
    information: np.ndarray
    history: History
    notes: tuple[str, ...] = ()

    @property
    def nodes(self) -> list[Hashable]:
        return self.graph.nodes

    @property
    def dim(self) -> int:
        return self.draws.shape[-1]

    @cached_property
    def embedding(self) -> np.ndarray:
        """(n, dim): the posterior mean, with the axes in order of importance."""
        return self.draws.mean(axis=(0, 1))

    @cached_property
    def diagnostics(self) -> Diagnostics:
        """R-hat and effective sample size, and whether the chains agree."""
        return diagnose(self)

    @property
    def isolated(self) -> tuple[Hashable, ...]:
        """The ids without a link. The graph says little about where they are."""
        return tuple(self.nodes[row] for row in np.flatnonzero(self.graph.isolated))

    @property
    def importance_threshold(self) -> float:
        """The G_j that matches `config.min_information`."""
        from netembed.sampler.selection import importance_threshold

        return importance_threshold(self.importance, self.information, self.config)

    def __repr__(self) -> str:
        chains, draws = self.draws.shape[:2]
        head = (
            f"Fit of {self.graph!r}: {count(self.dim, 'dimension')} of {len(self.importance)} "
            f"candidates, {count(chains, 'chain')} of {count(draws, 'draw')}"
        )
        return "\n  ".join([head, repr(self.diagnostics), *self.graph.notes, *self.notes])

    def _repr_html_(self) -> str:
        head, *lines = (escape(line) for line in repr(self).split("\n  "))
        items = "".join(f"<li>{line}</li>" for line in lines)
        return f"<p><strong>{head}</strong></p><ul>{items}</ul>"
