"""Phrases that errors and notes share."""

from collections.abc import Iterable
from itertools import islice


def some(values: Iterable[object], limit: int = 5) -> str:
    """The first few values, as a list that fits in a one-line message."""
    first = [repr(value)[:60] for value in islice(values, limit + 1)]
    return ", ".join(first[:limit]) + (", ..." if len(first) > limit else "")


def count(number: int, noun: str) -> str:
    """A number and its noun, such as "1 edge" or "1,200 edges"."""
    return f"{number:,} {noun}" + ("" if number == 1 else "s")
