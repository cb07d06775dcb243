"""A quick path for blocks in which every row is the same arrangement of unsigned numbers.

Building the graph takes about as long as pandas takes to parse such a file, so large ones are
parsed here. Anything irregular is left to pandas.
"""

import re
from typing import Any

import numpy as np

from .text import Buffer

MAX_DIGITS = 15  # exact in a float
POWERS = 10 ** np.arange(MAX_DIGITS + 1)


def parse_digits(data: Buffer, span: slice, separator: str, types: list[Any]) -> list[Any] | None:
    """The int64 and float64 columns of `types`, with None for the others; or None if irregular."""
    first = data[span.start : data.find(b"\n", span.start) + 1].decode("latin-1")
    gap = "[ \t]+" if separator == " " else f"[{separator}] ?"
    cells = [r"(\d+)" if kind is np.int64 else r"(\d+)(?:\.\d+)?" for kind in types]
    model = re.fullmatch(gap.join(cells) + " ?\r?\n", first, re.ASCII)
    text = np.frombuffer(data, np.uint8)[span]
    if model is None or text[-1] != ord("\n") or re.search(r"\d{16}", first):
        return None
    marks = re.sub(r"\d", "", first).encode()
    digits = text - np.uint8(ord("0"))
    is_mark = digits > 9
    ends: np.ndarray = np.flatnonzero(is_mark)
    if text.take(ends).tobytes() != marks * (len(ends) // len(marks)):
        return None
    # One row for each mark in a line: where it stands, and the number of digits before it.
    ends = np.ascontiguousarray(ends.reshape(-1, len(marks)).T, np.int32)
    lengths = np.empty_like(ends)
    np.subtract(ends[1:], ends[:-1], out=lengths[1:])
    np.subtract(ends[0], np.r_[np.int32(-1), ends[-1, :-1]], out=lengths[0])
    lengths -= 1
    shortest, longest = lengths.min(axis=1), lengths.max(axis=1)
    if longest.max() > MAX_DIGITS or ((shortest == 0) & (longest > 0)).any():
        return None

    # The two-digit number that ends at each byte, after room to step back from the first.
    digits *= (~is_mark).view(np.uint8)
    pairs = np.zeros(MAX_DIGITS + len(text), np.uint8)
    np.multiply(digits[:-1], 10, out=pairs[MAX_DIGITS + 1 :])
    pairs[MAX_DIGITS:] += digits

    def number(run: int) -> np.ndarray:
        value: np.ndarray = np.zeros(ends.shape[1], np.int32 if longest[run] < 10 else np.int64)
        end = ends[run].astype(np.intp)
        for skipped in reversed(range(0, longest[run], 2)):
            pair = pairs[MAX_DIGITS - 1 - skipped :].take(end)
            if skipped >= shortest[run]:
                pair *= (lengths[run] > skipped).view(np.uint8)
            value *= 100
            value += pair
        return value

    columns: list[Any] = [None] * len(types)
    for i, kind in enumerate(types):
        run = len(re.sub(r"\d", "", first[: model.end(i + 1)]))
        if kind is np.int64:
            columns[i] = number(run)
            tens = POWERS[1 : longest[run]].tolist()
            needed = len(columns[i]) + sum(np.count_nonzero(columns[i] >= ten) for ten in tens)
            if needed < lengths[run].sum(dtype=np.int32):
                return None  # an id such as 01
        elif kind is np.float64 and marks[run] == ord("."):
            if longest[run] + longest[run + 1] > MAX_DIGITS:
                return None
            fixed = shortest[run + 1] == longest[run + 1]
            scale = POWERS.astype(float).take(longest[run + 1] if fixed else lengths[run + 1])
            columns[i] = (number(run) * scale + number(run + 1)) / scale
        elif kind is np.float64:
            columns[i] = number(run).astype(float)
    return columns
