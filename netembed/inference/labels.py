"""Matching a user's classes and outcomes to the nodes."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from netembed.graph.ids import NodeIndex, distinct_ids, id_array


class Labels(NamedTuple):
    """The names of the classes, and an (n, classes) indicator with no entry in unlabelled rows."""

    classes: list[Hashable]
    member: np.ndarray


def known_values(nodes: Sequence[Hashable], values: Any) -> tuple[np.ndarray, np.ndarray]:
    """The rows that have a value, and those values.

    They come as a dict or Series by id, or as one entry for each node. None and NaN are gaps.
    """
    if isinstance(values, Mapping | pd.Series):
        rows = NodeIndex(nodes).rows(distinct_ids(values.keys(), "the index of the values"))
        values = [value for _, value in values.items()]
    elif isinstance(values, Sequence | np.ndarray | pd.Categorical) and len(values) == len(nodes):
        rows = np.arange(len(nodes))
    else:
        raise ValueError(
            f"Cannot match this {type(values).__name__} to the nodes: give a dict or Series by id, "
            f"or a list with an entry for each of the {len(nodes):,} nodes."
        )
    cells = np.fromiter(values, object, len(rows))
    known = np.flatnonzero(~pd.isna(cells))
    if not len(known):
        raise ValueError("No node has a value: give some that are not None or NaN.")
    known = known[np.argsort(rows[known])]
    return rows[known], cells[known]


def as_labels(nodes: Sequence[Hashable], labels: Any) -> Labels:
    """Read each node's class, its list or set of classes, or a row of a Boolean matrix."""
    if isinstance(labels, np.ndarray) and labels.ndim > 1:
        if labels.shape[:-1] != (len(nodes),) or not np.isin(labels, (0, 1)).all():
            raise ValueError(
                f"The labels have shape {labels.shape}: give a flat list, or a matrix of 0 and 1 "
                f"with a row for each of the {len(nodes):,} nodes and a column for each class."
            )
        return Labels(list(range(labels.shape[1])), labels.astype(bool))
    rows, cells = known_values(nodes, labels)
    lists = [cell if isinstance(cell, list | set | frozenset) else [cell] for cell in cells]
    names = id_array([name for names in lists for name in names])
    # Sorting by text works for any mix of types, and does not depend on the order of a set.
    classes = sorted(set(names.tolist()), key=None if names.dtype.kind == "i" else repr)
    member = np.zeros((len(nodes), len(classes)), bool)
    member[rows.repeat(list(map(len, lists))), NodeIndex(classes).rows(names)] = True
    return Labels(classes, member)
