"""pandas data frames: edge tables and labelled matrices."""

import numpy as np
import pandas as pd

from ..columns import (
    are_edge_titles,
    check_guessed_weight,
    check_one_set,
    choose_columns,
    declare_types,
)
from ..ids import id_array
from ..links import Links
from ..options import Options
from ..weights import as_weights
from .edges import checked_ids, column_links, edge_index_links
from .matrices import check_not_two_edges, check_square, labelled_matrix_links, matrix_links


def frame_links(frame: pd.DataFrame, options: Options) -> Links:
    if options.format == "edge_index":
        return edge_index_links(frame.to_numpy(), options)
    if options.format == "edges" or options.source is not None or options.target is not None:
        return _edge_links(frame, options)
    if len(frame) == frame.shape[1] - 1 > 1 and _same_labels(frame.iloc[:, 0], frame.columns[1:]):
        frame = frame.set_index(frame.columns[0])
    if options.format == "matrix" or _is_matrix(frame):
        return _matrix_links(frame, options)
    return _edge_links(frame, options)


def _same_labels(rows: pd.Index | pd.Series, columns: pd.Index) -> bool:
    """Compared as text, because read_csv turns an index into numbers but not a header."""
    return len(rows) == len(columns) and set(map(str, rows)) == set(map(str, columns))


def _is_matrix(frame: pd.DataFrame) -> bool:
    if not all(map(pd.api.types.is_numeric_dtype, frame.dtypes)):
        return False
    if _same_labels(frame.index, frame.columns):
        check_not_two_edges(frame.to_numpy())
        return True
    if are_edge_titles(list(frame.columns)):
        return False
    has_labels = frame.index.dtype.kind == "O" or frame.columns.name is not None
    return has_labels or frame.shape[1] > 4 or len(frame) == frame.shape[1] == 4


def _matrix_links(frame: pd.DataFrame, options: Options) -> Links:
    options.refuse_columns()
    values = _numbers(frame)
    rows, columns = id_array(frame.index).tolist(), id_array(frame.columns).tolist()
    if rows == list(range(len(rows))) and columns == list(range(len(columns))):
        return matrix_links(values, options)
    if _same_labels(frame.index, frame.columns):
        row_named = {str(row): row for row in rows}
        columns = [row_named[str(column)] for column in columns]
    elif isinstance(frame.index, pd.RangeIndex) and options.two_mode is not True:
        check_square(values.shape, options)
        rows = columns
    return labelled_matrix_links(values, rows, columns, options)


def _edge_links(frame: pd.DataFrame, options: Options) -> Links:
    sample = [list(map(str, cells)) for _, cells in frame.head(200).items()]
    columns = choose_columns(list(frame.columns), sample, options)
    source, target = (checked_ids(frame.iloc[:, i]) for i in (columns.source, columns.target))
    links = column_links(source, target, options)
    check_one_set(links, frame.columns[[columns.source, columns.target]].tolist(), options)
    links.notes += columns.notes
    if columns.weight is not None:
        links.weight = _numbers(frame.iloc[:, columns.weight])
    if columns.guessed:
        check_guessed_weight(links, columns.weight)
    if columns.direction is not None and options.directed is None:
        declare_types(links, *pd.factorize(frame.iloc[:, columns.direction], use_na_sentinel=False))
    return links


def _numbers(cells: pd.DataFrame | pd.Series) -> np.ndarray:
    values = cells.to_numpy()
    return as_weights(np.where(pd.isna(values), None, values) if values.dtype == object else values)
