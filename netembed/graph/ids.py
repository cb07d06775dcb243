"""Translate between node ids and row numbers."""

__lazy_modules__ = ["pandas"]

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property, partial
from itertools import repeat
from typing import Any, cast

import numpy as np
import pandas as pd

from .messages import count, some
from .threads import chunks, in_chunks, in_threads


class NodeIndex:
    """Finds the rows of ids in any list of distinct ids, such as an embedding's `nodes`.

    Ids are compared as dictionary keys are, so 1, "1" and "01" are three nodes.
    """

    def __init__(self, nodes: Sequence[Hashable]) -> None:
        self.nodes = nodes

    def find(self, ids: Iterable[Hashable]) -> np.ndarray:
        """The row of each id, or -1 where there is no such node."""
        ids = id_array(ids)
        if ids.dtype.kind == "i" and self._integer_rows is not None:
            table = self._integer_rows
            return table[np.where((ids >= 0) & (ids < len(table)), ids, np.intp(-1))]
        return np.fromiter(map(self._row_of.get, ids.tolist(), repeat(-1)), np.intp, len(ids))

    def rows(self, ids: Iterable[Hashable]) -> np.ndarray:
        """The row of each id. An id that is not a node is an error."""
        ids = id_array(ids)
        rows = self.find(ids)
        if (rows < 0).any():
            absent = dict.fromkeys(ids[rows < 0].tolist())
            raise ValueError(
                f"The graph has no node {some(absent)} ({count(len(absent), 'unknown id')}). "
                f"Give ids, not positions, with the type they have there: {some(self.nodes, 3)}"
            )
        return rows

    def pair_rows(self, pairs: Any) -> np.ndarray:
        """(m, 2) rows for a list of pairs, an (m, 2) array or a two-column table of ids."""
        return self.rows(interleave(*pair_columns(pairs))).reshape(-1, 2)

    @cached_property
    def _row_of(self) -> dict[Hashable, int]:
        return dict(zip(self.nodes, range(len(self.nodes)), strict=True))

    @cached_property
    def _integer_rows(self) -> np.ndarray | None:
        """Rows by id, with -1 at the end, where the ids are small enough to index an array."""
        ids = id_array(self.nodes)
        if not (size := _table_size(ids)):
            return None
        table = np.full(size + 1, -1, np.intp)
        table[ids] = np.arange(len(ids))
        return table


def id_array(ids: Any) -> np.ndarray:
    """Ids as a flat array: integers where that is exact, otherwise the objects themselves."""
    if isinstance(ids, str | bytes) or not isinstance(ids, Iterable):
        raise TypeError(f"Expected a list of ids, not {ids!r}; for one node write [{ids!r}].")
    if hasattr(ids, "__array__"):
        array = np.asarray(ids)
        if array.ndim != 1:
            raise ValueError(f"Expected a flat list of ids, not an array of shape {array.shape}.")
        if array.dtype.kind in "iu" and np.can_cast(array.dtype, np.int64):
            return array if array.dtype.kind == "i" else array.astype(np.int64)
        # tolist() would turn dates into integers, where iterating over a table's column does not.
        ids = list(ids) if array.dtype.kind in "mM" else array.tolist()
    nodes: list[Any] = list(ids)
    types = set(map(type, nodes))
    if any(issubclass(kind, np.number | np.str_) for kind in types):
        nodes = [node.item() if isinstance(node, np.number | np.str_) else node for node in nodes]
        types = set(map(type, nodes))
    if types <= {int} and max(map(abs, cast(list[int], nodes)), default=0) < 2**63:
        return np.array(nodes, np.int64)
    return np.fromiter(nodes, object, len(nodes))


def pair_columns(pairs: Any) -> tuple[np.ndarray, np.ndarray]:
    """The first and the second ids of some pairs."""
    remedy = "Give pairs of ids: [(a, b), ...], an (m, 2) array or a table of two columns."
    if hasattr(pairs, "shape") and len(pairs) > 0 and len(pairs.shape) > 1:
        if tuple(pairs.shape[1:]) != (2,):
            raise ValueError(f"The pairs have shape {tuple(pairs.shape)}. {remedy}")
        cells = pairs.iloc if hasattr(pairs, "iloc") else np.asarray(pairs)
        return id_array(cells[:, 0]), id_array(cells[:, 1])
    pairs = list(pairs) if not hasattr(pairs, "shape") or len(pairs) else []
    for pair in pairs:
        if isinstance(pair, str | bytes) or not hasattr(pair, "__len__") or len(pair) != 2:
            raise ValueError(f"{some([pair])} is not a pair. {remedy}")
    return id_array([a for a, _ in pairs]), id_array([b for _, b in pairs])


def interleave(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """first[0], second[0], first[1], ...: the ids of some pairs in reading order."""
    return np.stack([first, second], axis=1).ravel()


def number_ids(*columns: np.ndarray) -> tuple[list[Hashable], list[np.ndarray]]:
    """The distinct ids in equally long columns, and each column as rows.

    Integers come in ascending order; any other ids in the order in which they first appear.
    """
    sizes = in_threads(partial(_table_size, columns=len(columns)), columns)
    if all(sizes):
        seen = np.logical_or.reduce(in_threads(partial(_marked, max(sizes)), columns))
        used: Any = np.flatnonzero(seen).tolist()
        if seen.all():
            return used, list(columns)
        row_of = np.cumsum(seen, dtype=np.int32) - 1
        return used, [_looked_up(row_of, column) for column in columns]

    ids = np.stack(columns, axis=1)
    rows, nodes = pd.factorize(ids.ravel(), sort=ids.dtype.kind == "i", use_na_sentinel=False)
    return nodes.tolist(), list(rows.astype(np.int32).reshape(ids.shape).T)


def _marked(size: int, positions: np.ndarray) -> np.ndarray:
    marks = np.zeros(size, bool)
    for part in chunks(len(positions)):
        marks[positions[part].astype(np.intp)] = True
    return marks


def _looked_up(table: np.ndarray, positions: np.ndarray) -> np.ndarray:
    found = np.empty(len(positions), table.dtype)
    in_chunks(lambda part: table.take(positions[part], out=found[part], mode="clip"), len(found))
    return found


def distinct_ids(ids: Iterable[Hashable], origin: str) -> list[Hashable]:
    """A declared list of ids as plain Python values, refusing repeats."""
    nodes = id_array(ids).tolist()
    if len(set(nodes)) < len(nodes):
        repeated = (node for node, times in Counter(nodes).items() if times > 1)
        raise ValueError(f"{some(repeated)} is repeated in {origin}; give each node its own id.")
    return nodes


def _table_size(ids: np.ndarray, columns: int = 1) -> int:
    """The length of an array indexed by these ids, or 0 if a hash table would be smaller."""
    if ids.dtype.kind != "i" or not len(ids) or ids.min() < 0:
        return 0
    size = int(ids.max()) + 1
    return size if size <= 4 * columns * len(ids) + 1000 else 0
