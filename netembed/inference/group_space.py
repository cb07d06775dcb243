"""The space in which a fit's groups are sought.

Groups that are curved in z are round in a kernel space, and an average over walks pulls each node
towards its neighbours.
"""

from functools import cached_property

import numpy as np

from netembed.fitting.result import Result
from netembed.toolbox.points import unit_rows

from .closeness import Kernel, Walk, centred, principal_axes
from .group_count import MOST_IN_GRAPH, count_in_span

LANDMARKS, REACH = 128, 0.1
# A sparse graph needs long walks. They are cut short where the edges times the steps pass this.
EDGE_STEPS, STEPS = 10_000_000, (15, 60)
# As many draws are used as keep the nodes times the draws within this, between these bounds.
NODE_DRAWS, DRAWS = 1_000_000, (4, 16)


class GroupSpace:
    """A fit's kernel, averaged over walks."""

    def __init__(self, result: Result) -> None:
        self._graph, self._walk = result.graph, Walk(result.graph)
        self._steps = int(np.clip(EDGE_STEPS // result.graph.n_edges, *STEPS))
        draws = int(np.clip(NODE_DRAWS // len(result.nodes), *DRAWS))
        self._kernel = Kernel(result, LANDMARKS, REACH, draws)
        self._mean = self._smoothed(self._kernel.mean())

    @cached_property
    def least_groups(self) -> int:
        """A lower bound on the number of groups that stand out from chance."""
        axes = principal_axes(self._mean, 3 * MOST_IN_GRAPH, 0)
        return count_in_span(self._graph, self._mean @ axes)

    def points(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Unit-length rows in which to seek k groups: (n, d) of the mean, and (draw, n, d)."""
        # Half whitened, so that one large division does not hide the others.
        draws = self._kernel.projected(principal_axes(self._mean, k + 1, 0.5))
        draws = self._smoothed(draws.reshape(len(draws), -1)).reshape(draws.shape)
        draws = unit_rows(draws).swapaxes(0, 1)
        return unit_rows(draws.mean(axis=0)), draws

    def _smoothed(self, values: np.ndarray) -> np.ndarray:
        return centred(self._walk.long_total(values, self._steps))
