"""CSV in which no text becomes a formula, and from which every id comes back as it was.

Text is quoted and numbers are not. Text that a spreadsheet would run starts with an apostrophe,
and so does text that has one already.
"""

import io
import os
import re
from numbers import Number
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from netembed.graph.ids import id_array
from netembed.graph.messages import some

from ..tables import id_index

# The columns that hold ids or labels.
NAME_COLUMNS = ("node", "source", "target", "neighbour", "group")
INTEGER = r"(?:0|-?[1-9][0-9]*)"
RISKY = re.compile(rf"(?!{INTEGER}\Z)(?:['\t\r\n]|\s*[-=+@－＝＋＠])")
ROWS_AT_ONCE = 10_000


def write_csv(rows: pd.DataFrame, path: Path) -> None:
    if any(rows.index.names) or not pd.api.types.is_integer_dtype(rows.index):
        _check_distinct(rows.index)
        rows = rows.reset_index()
    names = [name if re.fullmatch(r"\w+", name) else _cell(name) for name in map(str, rows.columns)]
    columns = [column.to_numpy() for _, column in rows.items()]
    columns = [
        column if column.dtype.kind in "biuf" else np.array([*map(_cell, column)], object)
        for column in columns
    ]
    texts = (text for column in columns if column.dtype == object for text in column)
    # Excel reads UTF-8 only after a byte order mark, which plain ASCII is better off without.
    plain = all(map(str.isascii, names)) and all(map(str.isascii, texts))
    with path.open("w", encoding="utf-8" if plain else "utf-8-sig", newline="") as file:
        file.write(",".join(names) + "\n")
        for start in range(0, len(rows), ROWS_AT_ONCE):
            parts = (column[start : start + ROWS_AT_ONCE] for column in columns)
            cells = (part if part.dtype == object else number_texts(part) for part in parts)
            file.writelines(",".join(row) + "\n" for row in zip(*cells, strict=True))


def read_table(path: str | os.PathLike[str]) -> pd.DataFrame:
    """Read a CSV file that netembed wrote, with each integer or text id exactly as it was.

    A column "node" becomes the index. Ids of other types, such as tuples, come back as their text.
    """
    text = Path(path).read_bytes().decode("utf-8-sig")
    # pandas forgets which cells were quoted, so text that looks like an integer is marked first.
    text = re.sub(rf'(?<![^,\n])"({INTEGER})"(?![^,\r\n])', r"'\1", text)
    rows = pd.read_csv(
        io.StringIO(text, newline=""),
        dtype=dict.fromkeys(NAME_COLUMNS, object),
        keep_default_na=False,
        na_values={name: [] for name in NAME_COLUMNS},
    )
    for name, column in rows.items():
        if not pd.api.types.is_numeric_dtype(column):
            values = id_array(map(_value, column))
            rows[name] = pd.Series(values, dtype=values.dtype)
    return rows.set_index(id_index(rows.pop("node").tolist())) if "node" in rows else rows


def number_texts(values: np.ndarray) -> list[str]:
    """The shortest text that gives each number back in its own precision."""
    return values.astype(str).tolist()


def _cell(value: Any) -> str:
    if value is None or value is pd.NA:
        return ""
    if isinstance(value, Number):
        return str(value)
    text = str(value)
    return '"' + ("'" if RISKY.match(text) else "") + text.replace('"', '""') + '"'


def _value(cell: str) -> Any:
    return int(cell) if re.fullmatch(INTEGER, cell) else cell.removeprefix("'")


def _check_distinct(index: pd.Index) -> None:
    others = [node for node in index if not isinstance(node, str | int)] * (index.dtype == object)
    if clashes := set(map(str, others)).intersection(index):
        raise ValueError(f"CSV would write two ids as {some(clashes, 3)}: rename one of them.")
