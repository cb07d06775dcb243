"""Results as pandas tables."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from netembed.graph.ids import NodeIndex, id_array
from netembed.inference.labels import known_values

LEADERS = 5


def table(source: Any, groups: Any = None, *, sd: bool = False) -> pd.DataFrame:
    """A table with the ids as its index and the coordinates as the columns z1, z2, and so on.

    Args:
        source: What `fit`, `embed` or `embed_new` returned.
        groups: Adds the column "group", and "probability" if the groups are from `cluster`. They
            may also be a mapping from ids to labels, or one label for each row.
        sd: Adds each coordinate's posterior standard deviation, as sd1, sd2, and so on.
    """
    check_embedded(source)
    columns = {f"z{axis + 1}": values for axis, values in enumerate(source.embedding.T)}
    if sd:
        if not hasattr(source, "draws"):
            raise ValueError("sd=True needs posterior draws: pass the result of fit.")
        # One axis at a time, since NumPy copies the array that it is given.
        for axis in range(source.embedding.shape[1]):
            columns[f"sd{axis + 1}"] = source.draws[..., axis].std(axis=(0, 1), ddof=1)
    if groups is not None:
        columns["group"] = labels_for(source.nodes, groups)
        if hasattr(groups, "probabilities") and hasattr(groups, "nodes"):
            rows = NodeIndex(groups.nodes).rows(source.nodes)
            columns["probability"] = groups.probabilities.max(axis=1)[rows]
    return pd.DataFrame(columns, id_index(source.nodes))


def check_embedded(source: Any) -> None:
    if not (hasattr(source, "nodes") and hasattr(source, "embedding")):
        raise ValueError(
            f"This {type(source).__name__} has no embedding: pass the result of fit or embed."
        )


def id_index(nodes: Sequence[Hashable]) -> pd.Index:
    """The ids as they are: no tuple becomes two levels, and no integer a float."""
    ids = id_array(nodes)
    return pd.Index(ids, ids.dtype, name="node", tupleize_cols=False)


def labels_for(nodes: Sequence[Hashable], groups: Any) -> np.ndarray:
    """Each node's label. Groups that come with ids are matched by id, and None marks a gap."""
    if hasattr(groups, "labels") and hasattr(groups, "nodes"):
        return np.asarray(groups.labels)[NodeIndex(groups.nodes).rows(nodes)]
    rows, values = known_values(nodes, getattr(groups, "labels", groups))
    labels = np.full(len(nodes), None)
    labels[rows] = values
    return id_array(labels)


def group_codes(labels: np.ndarray) -> tuple[np.ndarray, list[Any]]:
    """Labels as numbers from 0, with -1 for a gap or the label -1, and each number's label."""
    codes, names = pd.factorize(pd.Series(labels, dtype=object).mask(labels == -1), sort=True)
    return codes, names.tolist()


def group_table(result: Any, groups: Any) -> pd.DataFrame:
    """For each group: its number of `nodes`, their mean `probability` and its best-linked ids."""
    by_degree = np.argsort(-result.graph.degree, kind="stable")
    members = groups.table().iloc[by_degree].groupby("group")
    leaders = members["node"].apply(lambda ids: ids.head(LEADERS).tolist())
    return pd.DataFrame(
        {"nodes": members.size(), "probability": members["probability"].mean(), "leaders": leaders}
    )
