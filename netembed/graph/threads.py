"""Share out work during which NumPy or pandas releases the interpreter's lock."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
CHUNK = 2**17  # array entries at a time, few enough that temporaries stay in the cache


def in_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    items = list(items)
    if len(items) < 2:
        return [function(item) for item in items]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        return list(pool.map(function, items))


def in_chunks(function: Callable[[slice], Result], length: int) -> list[Result]:
    return in_threads(function, (slice(i, min(i + CHUNK, length)) for i in range(0, length, CHUNK)))
