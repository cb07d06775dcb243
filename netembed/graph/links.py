"""The unchecked form that every adapter and reader produces."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .ids import NodeIndex
from .threads import in_threads

MAX_NODES = 100_000_000


@dataclass
class Links:
    """An input's records as they were listed, with their repeats, loops and odd weights.

    The arrays may be the caller's own: replace them, and write into them only if `own`.

    Attributes:
        nodes: The ids.
        source: Each record's first node, as a position in `nodes`.
        target: Each record's second node.
        weight: Each record's weight, NaN where it is missing; None if the input has no weights.
        binary: Whether the weights only say present, absent or missing, as in a 0/1 matrix.
        directed: What the input says of itself; None if it is silent.
        second_mode: True for the second set's nodes, if the input has two sets.
        two_way: In an input that mixes arcs and edges, True for the edges.
        unknown: (k, 2) positions of the pairs that were not observed.
        notes: What has been merged, left out or assumed so far.
        own: Whether nothing else refers to the records' arrays.
    """

    nodes: list[Hashable]
    source: np.ndarray
    target: np.ndarray
    weight: np.ndarray | None = None
    binary: bool = False
    directed: bool | None = None
    second_mode: np.ndarray | None = None
    two_way: np.ndarray | None = None
    unknown: np.ndarray = field(default_factory=lambda: np.empty((0, 2), np.int32))
    notes: list[str] = field(default_factory=list)
    own: bool = False

    def keep(self, records: np.ndarray | slice) -> None:
        """Keep only the records that a mask, a slice or a list of positions selects."""
        columns: list[Any] = [self.weight, self.source, self.target, self.two_way]  # widest first
        kept: list[Any] = in_threads(
            lambda column: column if column is None else column[records], columns
        )
        self.weight, self.source, self.target, self.two_way = kept

    def drop(self, mask: np.ndarray) -> None:
        """Remove some records. The last ones may take their places, which spares a copy."""
        if not self.own:
            self.keep(~mask)
            return
        size = len(mask) - np.count_nonzero(mask)
        gaps, last = np.flatnonzero(mask[:size]), size + np.flatnonzero(~mask[size:])
        for column in self.weight, self.source, self.target, self.two_way:
            if column is not None:
                column[gaps] = column[last]
        self.keep(slice(size))

    def renumber(self, nodes: list[Hashable]) -> None:
        """Follow a list that has all the present nodes. Any others join the first mode."""
        row = NodeIndex(nodes).rows(self.nodes)
        if self.second_mode is not None:
            self.second_mode = np.isin(np.arange(len(nodes)), row[self.second_mode])
        self.nodes, self.unknown = nodes, row[self.unknown]
        self.source, self.target = row[self.source], row[self.target]

    def declare_directions(self, is_arc: np.ndarray) -> None:
        """Take the direction from an input that states it record by record."""
        self.directed = bool(is_arc.any())
        self.two_way = ~is_arc if self.directed and not is_arc.all() else None

    def name_first(self, mask: np.ndarray) -> str:
        """The ids of the first record that a mask selects, for a message."""
        record = int(mask.argmax())
        return repr((self.nodes[self.source[record]], self.nodes[self.target[record]]))


def check_size(n_nodes: int) -> None:
    """Refuse a claimed size before anything of that size is allocated."""
    if not 0 <= n_nodes <= MAX_NODES:
        raise ValueError(
            f"The input claims {n_nodes:,} nodes and the limit is {MAX_NODES:,}. "
            "Correct its stated size, or give just its edges as a list of pairs."
        )
