"""Threads for work that is made of many small matrix products."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from netembed.graph.threads import in_threads

# The limit is the whole process's, so the last thread to leave is the one that lifts it.
_lock, _limit, _holders = threading.Lock(), ExitStack(), 0


@contextmanager
def serial_blas() -> Iterator[None]:
    """Between small products BLAS's own threads spin, and take the cores from the real work."""
    global _holders
    with _lock:
        if not _holders:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()


def in_parallel(function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
    """`in_threads`, with one BLAS thread in each."""
    if len(items) < 2:
        return list(map(function, items))
    _keep_scratch_memory()
    with serial_blas():
        return in_threads(function, items)


@cache
def _keep_scratch_memory() -> None:
    """glibc hands back freed memory beyond twice the largest block that it has seen freed.

    Until it has seen a large one, each item's temporaries are fresh pages, which doubles the time.
    """
    np.empty(2**24, np.uint8)


@cache
def _controller() -> ThreadpoolController:
    # SciPy has a BLAS of its own, which is found only once it is loaded.
    import scipy.linalg  # noqa: F401

    return ThreadpoolController()
