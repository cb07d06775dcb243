"""Answers on standard output, and progress and notes on standard error."""

__lazy_modules__ = ["pandas"]

import json
import sys
from argparse import Namespace
from collections.abc import Iterable
from typing import Any

import pandas as pd


def progress(args: Namespace, message: str) -> None:
    if not args.quiet:
        print(message, file=sys.stderr, flush=True)


def shows_bar(args: Namespace) -> bool:
    """A bar redraws its line, which only clutters a log."""
    return not args.quiet and sys.stderr.isatty()


def show_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print("note:", printable(note), file=sys.stderr, flush=True)


def answer(args: Namespace, facts: dict[str, Any], *lines: str) -> None:
    """Print the facts as one JSON object, or else the lines."""
    if args.json:
        print(json.dumps(_plain(facts), indent=2, allow_nan=False))
    else:
        encoding = sys.stdout.encoding or "utf-8"
        print("\n".join(lines).encode(encoding, "backslashreplace").decode(encoding))


def as_text(rows: pd.DataFrame) -> str:
    """A table in aligned columns, with text to the left and numbers to the right."""
    columns = []
    for name, column in rows.items():
        cells = [str(name), *map(_cell, column.tolist())]
        align = str.rjust if column.dtype.kind in "iuf" else str.ljust
        width = max(map(len, cells))
        columns.append([align(cell, width) for cell in cells])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def printable(value: Any) -> str:
    """Text that cannot steer a terminal."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in str(value))


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return "-" if value != value else f"{value:.1e}" if 0 < value < 1e-3 else f"{value:.3f}"
    return "-" if _is_missing(value) else printable(value)


def _is_missing(value: Any) -> bool:
    return type(value).__name__ == "NAType"


def _plain(value: Any) -> Any:
    """What JSON can hold: tables become lists of rows, and NaN becomes null."""
    if hasattr(value, "columns"):
        value = value.to_dict("records")
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, float):
        return value if abs(value) < float("inf") else None
    return value if value is None or isinstance(value, int | str) else str(value)
