"""Threads for work that is made of many small matrix products."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

from netembed.graph.threads import in_threads


def serial_blas() -> AbstractContextManager[Any]:
    """Between small products BLAS's own threads spin, and take the cores from the real work."""
    return _controller().limit(limits=1, user_api="blas")


def in_parallel(function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
    """`in_threads`, with one BLAS thread in each."""
    if len(items) < 2:
        return list(map(function, items))
    with serial_blas():
        return in_threads(function, items)


@cache
def _controller() -> ThreadpoolController:
    # SciPy has a BLAS of its own, which is found only once it is loaded.
    import scipy.linalg  # noqa: F401

    return ThreadpoolController()
