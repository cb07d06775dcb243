"""Share out work during which NumPy or pandas releases the interpreter's lock."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

CHUNK = 2**17  # array entries at a time, few enough that temporaries stay in the cache


def count_cores() -> int:
    """Those that this process may use, which under Slurm or taskset are not all the machine's."""
    return getattr(os, "process_cpu_count", os.cpu_count)() or 1


def in_threads[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item]
) -> list[Result]:
    items = list(items)
    if len(items) < 2:
        return [function(item) for item in items]
    workers = min(count_cores(), 8)
    # Neighbouring items fill the same fresh pages of memory, so they go to the same thread.
    size = -(-len(items) // (16 * workers))
    runs = [items[start : start + size] for start in range(0, len(items), size)]
    with ThreadPoolExecutor(workers) as pool:
        return list(chain.from_iterable(pool.map(lambda run: [*map(function, run)], runs)))


def chunks(length: int, scale: int = 1) -> list[slice]:
    size = scale * CHUNK
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def in_chunks[Result](function: Callable[[slice], Result], length: int) -> list[Result]:
    return in_threads(function, chunks(length))
