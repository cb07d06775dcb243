"""Node attributes, reduced to a few uncorrelated scores that a prior can lean on."""

__lazy_modules__ = ["pandas", "sklearn.utils.extmath"]

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.utils.extmath import randomized_svd

from .ids import NodeIndex, distinct_ids
from .messages import count, some

MAX_SCORES = 64
# A standardised number is clipped here, so that one outlier cannot take a score for itself.
LIMIT = 5.0


@dataclass(frozen=True, eq=False)
class Attributes:
    """Each node's scores, and the rule that gave them, so that it can score new nodes.

    Attributes:
        scores: (n, p), of unit covariance; a row of zeros for a node with no attribute.
        columns: For each column's name, its centre and scale, or its "levels". None for a matrix.
        projection: (encoded columns, p).
        shift: (p,) what centres the scores.
    """

    scores: np.ndarray
    columns: dict[str, dict[str, Any]] | None
    projection: np.ndarray
    shift: np.ndarray

    def with_nodes(self, nodes: Sequence[Hashable], table: Any) -> "Attributes":
        """These attributes, followed by those of further nodes. `table` may be None."""
        scores = np.zeros((len(nodes), len(self.shift)), np.float32)
        if table is not None:
            encoded, described = _encode(_matched(table, nodes)[0], self.columns)
            if encoded.shape[1] != len(self.projection):
                raise ValueError(
                    f"The fit had {len(self.projection)} attribute columns and these have "
                    f"{encoded.shape[1]}: give the same ones."
                )
            scores[described] = encoded[described] @ self.projection - self.shift
        return replace(self, scores=np.concatenate([self.scores, scores]))


def score_attributes(table: Any, nodes: Sequence[Hashable]) -> tuple[Attributes, list[str]]:
    """Score a table indexed by id, or a matrix with a row for each node; also return notes."""
    table, notes = _matched(table, nodes)
    columns = None if sp.issparse(table) else {name: _rule(table[name]) for name in table}
    encoded, described = _encode(table, columns)
    known, basis = encoded[described], np.eye(min(encoded.shape[1], MAX_SCORES))
    if encoded.shape[1] > MAX_SCORES and known.nnz:
        basis = randomized_svd(known, min(MAX_SCORES, *known.shape), random_state=0)[2].T
    variances, axes = np.zeros(1), np.zeros((0, 0))
    if known.nnz:
        variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(known @ basis, rowvar=False, ddof=0)))
    varied = variances > 1e-8 * max(variances.max(), 1e-8)
    if not varied.any():
        raise ValueError("No attribute differs between the nodes: leave attributes out.")
    projection = (basis @ axes[:, varied] / np.sqrt(variances[varied])).astype(np.float32)
    blank = Attributes(projection[:0], columns, projection, (known @ projection).mean(axis=0))
    scores = np.zeros((len(nodes), projection.shape[1]), np.float32)
    scores[described] = known @ projection - blank.shift
    if unused := [name for name, rule in (columns or {}).items() if rule.get("levels") == []]:
        notes.append(f"Did not use the attributes {some(unused)}, in which no value repeats.")
    if not described.all():
        notes.append(f"There are no attributes for {count(int((~described).sum()), 'node')}.")
    return replace(blank, scores=scores), notes


def _matched(table: Any, nodes: Sequence[Hashable]) -> tuple[Any, list[str]]:
    """A DataFrame with text for column names, or a sparse matrix, with the nodes' rows in order."""
    if isinstance(table, Mapping):
        table = pd.DataFrame(list(table.values()), pd.Index(list(table), tupleize_cols=False))
    if not isinstance(table, pd.DataFrame | pd.Series):
        if np.ndim(table) not in (1, 2) or np.shape(table)[0] != len(nodes):
            raise ValueError(
                f"The attributes have shape {np.shape(table)} and no ids: give a row for each of "
                f"the {len(nodes):,} nodes in order, or a DataFrame indexed by id."
            )
        if sp.issparse(table):
            return sp.csr_array(table, dtype=float), []
        return pd.DataFrame(np.asarray(table)).infer_objects().rename(columns=str), []

    frame = pd.DataFrame(table).rename(columns=str)
    distinct_ids(frame.columns, "the attributes' columns")
    ids = distinct_ids(frame.index, "the attributes' index")
    rows = NodeIndex(ids).find(nodes)
    if (rows < 0).all():
        raise ValueError(
            f"None of the attributes' ids ({some(ids, 3)}) is a node ({some(nodes, 3)}): index "
            "the table by node id, with the same type."
        )
    notes = []
    if spare := len(ids) - int((rows >= 0).sum()):
        notes.append(
            f"Left out the attributes of {count(spare, 'id')} that the graph lacks. To place "
            "them too, add them to the graph with nodes=."
        )
    return frame.reset_index(drop=True).reindex(rows).reset_index(drop=True), notes


def _rule(column: Any) -> dict[str, Any]:
    column = column.infer_objects()
    if column.dtype.kind not in "iufM":
        seen = column.dropna().astype(str).value_counts()
        return {"levels": sorted(seen.index[seen > 1])}
    values = _numbers(column)
    values = values[~np.isnan(values)]
    if isinstance(column.dtype, pd.SparseDtype):
        # Centring would fill in the zeros.
        return {"centre": 0.0, "scale": float(np.abs(values).max(initial=0)) or 1.0}
    centre, scale = (values.mean(), values.std()) if len(values) else (0, 0)
    return {"centre": float(centre), "scale": float(scale) or 1.0}


def _numbers(column: Any) -> np.ndarray:
    try:
        values = pd.to_numeric(column).to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"The attribute {column.name!r} was a number in the fit.") from error
    if np.isinf(values).any():
        raise ValueError(f"The attribute {column.name!r} has an infinite value: make it a gap.")
    return np.where(column.isna(), np.nan, values)


def _encode(table: Any, columns: dict[str, dict[str, Any]] | None) -> tuple[Any, np.ndarray]:
    """Sparse numbers with 0 for a gap, and which rows have any value."""
    if sp.issparse(table):
        table = table.copy()
        table.data = np.nan_to_num(table.data, posinf=np.inf, neginf=np.inf)
        if np.isinf(table.data).any():
            raise ValueError("The attributes have an infinite value: make it 0.")
        table.eliminate_zeros()
        return table, np.diff(table.indptr) > 0
    if columns is None or set(table.columns) - set(columns):
        raise ValueError(
            f"The fit had no attribute {some(set(table.columns) - set(columns or ()))}: give "
            "attributes in the form that it had."
        )
    table, blocks = table.reindex(columns=list(columns)), [sp.csc_array((len(table), 0))]
    for name, rule in columns.items():
        if "levels" in rule:
            level = pd.Index(rule["levels"]).get_indexer(table[name].astype(str))
            rows = np.flatnonzero((level >= 0) & table[name].notna())
            shape = (len(table), len(rule["levels"]))
            blocks.append(sp.csc_array((np.ones(len(rows)), (rows, level[rows])), shape))
        else:
            standard = np.nan_to_num((_numbers(table[name]) - rule["centre"]) / rule["scale"])
            blocks.append(sp.csc_array(standard.clip(-LIMIT, LIMIT)[:, None]))
    return sp.hstack(blocks, format="csr"), table.notna().to_numpy(bool).any(axis=1)
