"""A quick path for blocks in which every row is the same arrangement of unsigned numbers.

Building the graph takes about as long as pandas takes to parse such a file, so large ones are
parsed here, eight digits at a time. Anything irregular is left to pandas.
"""

import re
from itertools import pairwise
from typing import Any

import numpy as np

MAX_DIGITS = 15  # exact in a float
LEAST = np.array([0, 0, *(10**power for power in range(1, MAX_DIGITS))])
# For a run of k digits that ends a little-endian word: the bits that hold their values.
DIGIT_BITS = np.array([0x0F0F0F0F0F0F0F0F >> 8 * (8 - k) << 8 * (8 - k) for k in range(9)])
PADDING = 16


def parse_digits(block: str, separator: str, types: list[Any]) -> list[Any] | None:
    """The int64 and float64 columns of `types`, with None for the others; or None if irregular."""
    first = block[: block.find("\n") + 1]
    gap = "[ \t]+" if separator == " " else f"[{separator}] ?"
    cells = [r"(\d+)" if kind is np.int64 else r"(\d+)(?:\.\d+)?" for kind in types]
    model = re.fullmatch(gap.join(cells) + " ?\n", first, re.ASCII)
    if model is None or not block.endswith("\n"):
        return None
    data = b"0" * PADDING + block.encode()
    text = np.frombuffer(data, np.uint8, offset=PADDING)
    marks = re.sub(r"\d", "", first).encode()
    ends: np.ndarray = np.flatnonzero(text - np.uint8(ord("0")) > 9)
    if text.take(ends).tobytes() != marks * (len(ends) // len(marks)):
        return None
    ends = ends.reshape(-1, len(marks)).T
    lengths = [stop - start for start, stop in pairwise([np.r_[-1, ends[-1, :-1]], *ends])]
    for run_lengths in lengths:
        run_lengths -= 1
        least, most = (1, MAX_DIGITS) if run_lengths[0] else (0, 0)
        if run_lengths.min() < least or run_lengths.max() > most:
            return None

    words = np.ndarray(len(data) - 7, "<i8", data, strides=(1,))
    columns: list[Any] = []
    for group, kind in enumerate(types, 1):
        run = len(re.sub(r"\d", "", first[: model.end(group)]))
        value = _value(words, ends[run], lengths[run]) if kind in (np.int64, np.float64) else None
        if value is not None and kind is np.int64 and (value < LEAST.take(lengths[run])).any():
            return None  # an id such as 01
        if value is not None and kind is np.float64 and marks[run] == ord("."):
            if (lengths[run] + lengths[run + 1]).max() > MAX_DIGITS:
                return None
            scale = (10 ** np.arange(MAX_DIGITS)).take(lengths[run + 1])
            value = (value * scale + _value(words, ends[run + 1], lengths[run + 1])) / scale
        columns.append(None if value is None else value.astype(kind, copy=False))
    return columns


def _value(words: np.ndarray, ends: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The numbers whose digits stop before `ends`."""
    value = words[PADDING - 8 :][ends]
    value &= DIGIT_BITS.take(lengths, mode="clip")
    # Join neighbouring digits, then pairs, then fours.
    for digits, keep in (1, 0x00FF00FF00FF00FF), (2, 0x0000FFFF0000FFFF), (4, 0xFFFFFFFF):
        value *= (10**digits << 8 * digits) + 1
        value >>= 8 * digits
        value &= keep
    if lengths.max() > 8:
        value += 10**8 * _value(words, np.maximum(ends - 8, 0), lengths - 8)
    return value
