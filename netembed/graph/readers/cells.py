"""Parse the body of a table with pandas, quickly and without altering an id."""

import io
import re
from itertools import pairwise, starmap
from typing import Any

import numpy as np
import pandas as pd

from ..threads import in_threads
from .digits import parse_digits
from .layout import Layout
from .text import decode

BLOCK = 2**21  # bytes that one thread parses at a time, few enough to stay in its cache
# Fixed-width bytes spare pandas a Python string for each cell, most of its time on text.
MAX_FIXED_WIDTH = 64
UNUSED = "S1"


class CutShort(Exception):
    """A cell may not have fitted its fixed width."""


def text_type(cells: list[str]) -> Any:
    """A type with room for cells like these."""
    width = (max((len(cell.encode()) for cell in cells), default=0) + 10) // 8 * 8
    return f"S{width}" if width <= MAX_FIXED_WIDTH else object


def parse_columns(layout: Layout, start: int, types: list[Any], filled: list[int]) -> list[Any]:
    """The columns from offset `start` on, as arrays of `types`; None for an UNUSED one.

    Raises ValueError if a row is too long, a cell is not of its type, or a `filled` one is empty.
    """
    # Once it has freed a large array, glibc keeps each block's temporaries for the next block.
    np.empty(30 * 2**20, np.uint8)
    data, cuts = layout.data, [start]
    while cuts[-1] < len(data):
        cuts.append(data.find(b"\n", cuts[-1] + BLOCK) + 1 or len(data))
    try:
        try:
            return _parse_blocks(layout, types, filled, cuts)
        except pd.errors.ParserError:
            if len(cuts) == 2 or data.find(b'"', start) < 0:
                raise
        # A cut within a quoted cell of several lines leaves its block with an open quote.
        return _parse_blocks(layout, types, filled, [start, len(data)])
    except CutShort:
        fixed = [isinstance(kind, str) and kind != UNUSED for kind in types]
        wider = object if f"S{MAX_FIXED_WIDTH}" in types else f"S{MAX_FIXED_WIDTH}"
        types = [wider if is_fixed else kind for kind, is_fixed in zip(types, fixed, strict=True)]
        return parse_columns(layout, start, types, filled)


def _parse_blocks(layout: Layout, types: list[Any], filled: list[int], cuts: list[int]) -> list:
    """Fresh memory is slow, so a block with a row on each line goes straight to its place."""
    text, spans = np.frombuffer(layout.data, np.uint8), [*starmap(slice, pairwise(cuts))]
    n_lines = in_threads(lambda span: np.count_nonzero(text[span][:-1] == ord("\n")) + 1, spans)
    rows = np.cumsum(np.r_[0, n_lines])
    used = {i: np.int32 if t is np.int64 else t for i, t in enumerate(types) if t != UNUSED}
    columns = {i: np.empty(rows[-1], kind) for i, kind in used.items()}

    def parse(at: int) -> list[Any]:
        block = _parse_block(layout, types, filled, spans[at])
        for i, column in columns.items():
            place = column[rows[at] : rows[at + 1]]
            if (place.shape, place.dtype) == (block[i].shape, block[i].dtype):
                place[:], block[i] = block[i], place
        return block

    blocks = in_threads(parse, range(len(spans)))
    for i, column in columns.items():
        if any(block[i].base is not column for block in blocks):
            columns[i] = np.concatenate([block[i] for block in blocks])
    return [columns.get(i) for i in range(len(types))]


def _parse_block(layout: Layout, types: list[Any], filled: list[int], span: slice) -> list[Any]:
    numeric = all(kind in (np.int64, np.float64, UNUSED) for kind in types)
    if numeric and (columns := parse_digits(layout.data, span, layout.separator, types)):
        return columns
    block = decode(layout.data, span.start, span.stop)
    columns = _parse_with_pandas(block, layout.separator, types, filled)
    return [
        cells.astype(np.int32) if kind is np.int64 and cells.max(initial=0) < 2**31 else cells
        for cells, kind in zip(columns, types, strict=True)
    ]


def _parse_with_pandas(
    block: str, separator: str, types: list[Any], filled: list[int]
) -> list[Any]:
    try:
        return _read(block, separator, types, filled)
    except ValueError:
        # Spreadsheets pad rows, and whole empty ones, with separators.
        pad = f"[ \t{separator}]"
        tidy = re.sub(f'(?<!{pad}){pad}++$|^(?:""{pad}*)+$', "", block, flags=re.MULTILINE)
        return _read(tidy, separator, types, filled)


def read_rows(text: str, separator: str, width: int, **keywords: Any) -> pd.DataFrame:
    """Rows of at most `width` cells."""
    # pandas takes the width from the first row, so that one is ours.
    data = (separator.join("0" * width) + "\n" + text).encode()
    return pd.read_csv(
        io.BytesIO(data),
        sep=r"\s+" if separator == " " else separator,
        header=None,
        skipinitialspace=" " in text,
        low_memory=False,
        **keywords,
    ).iloc[1:]


def _read(block: str, separator: str, types: list[Any], filled: list[int]) -> list[Any]:
    # Integers are inferred, not imposed, or pandas would make one of "1e3".
    imposed = {i: kind for i, kind in enumerate(types) if kind is not np.int64}
    frame = read_rows(block, separator, len(types), dtype=imposed, na_filter=False)
    columns = [frame[i].to_numpy() for i in range(len(types))]
    for i, (cells, kind) in enumerate(zip(columns, types, strict=True)):
        if kind is np.int64 and (cells.dtype != kind or cells.min(initial=0) < 0):
            raise ValueError("An id is not a plain integer.")
        if isinstance(kind, str):
            cells = columns[i] = np.ascontiguousarray(cells, kind)
            if kind != UNUSED and cells.view(np.uint8)[cells.itemsize - 1 :: cells.itemsize].any():
                raise CutShort
        if i in filled and cells.dtype.kind in "SO" and not cells.astype(bool).all():
            raise ValueError("A cell is empty.")
    if np.int64 in types and _has_padded_integer(block, separator):
        raise ValueError("An id may not be a plain integer.")
    return columns


def _has_padded_integer(block: str, separator: str) -> bool:
    """Whether a cell starts like 01 or +1, which as an id is not 1."""
    text = np.frombuffer(f"\n{block}\n".encode(), np.uint8)
    before, first, second = text[:-2], text[1:-1], text[2:]
    padded = (first == ord("0")) & (second - np.uint8(ord("0")) < 10) | (first == ord("+"))
    return bool((padded & ((before <= ord('"')) | (before == ord(separator)))).any())


def factorize(cells: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """A code for each cell, and the distinct cells in order of appearance."""
    if cells.dtype.kind == "S":
        parts = cells.view(np.uint64).reshape(len(cells), -1)
        hashes = parts[:, 0].copy()
        for part in parts.T[1:]:
            hashes *= np.uint64(0x9E3779B97F4A7C15)
            hashes ^= hashes >> np.uint64(29)
            hashes += part
        codes, distinct = pd.factorize(hashes, size_hint=min(len(cells), 2**16))
        example = np.empty(len(distinct), np.intp)
        example[codes] = np.arange(len(codes))
        if np.array_equal(parts[example].take(codes, axis=0), parts):  # no two share a hash
            return codes, [cell.decode() for cell in cells[example].tolist()]
        cells = np.array([cell.decode() for cell in cells.tolist()], object)
    codes, distinct = pd.factorize(cells)
    return codes, distinct.tolist()
