"""Refusals that the methods share."""

from collections.abc import Iterable
from numbers import Integral, Real

from netembed.graph.core import Graph

MAX_GB = 4.0


def check_counts(**values: object) -> None:
    for name, value in values.items():
        if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
            raise ValueError(f"{name}={value!r} is not a count: use a whole number from 1 up.")


def check_positive(*, or_zero: bool = False, **values: object) -> None:
    for name, value in values.items():
        number = float(value) if isinstance(value, Real) else -1.0
        if not (0 < number < float("inf") or or_zero and number == 0):
            bound = "of at least 0" if or_zero else "above 0"
            raise ValueError(f"{name}={value!r} is out of range: use a finite number {bound}.")


def check_share(**values: float) -> None:
    for name, value in values.items():
        if not isinstance(value, Real) or not 0 <= value < 1:
            raise ValueError(f"{name}={value!r} is out of range: use a number in [0, 1).")


def check_widths(hidden: int | Iterable[int]) -> tuple[int, ...]:
    """Return the widths of some hidden layers, given as one number or several."""
    widths = tuple(hidden) if isinstance(hidden, Iterable) else (hidden,)
    for width in widths:
        check_counts(hidden=width)
    return widths


def check_dim(dim: int | None, most: int) -> None:
    if dim is not None and dim > most:
        raise ValueError(f"dim={dim} is more than this input allows: the maximum is {most}.")


def check_edges(graph: Graph) -> None:
    if not graph.n_edges:
        raise ValueError(
            "The graph has no edges, so there is nothing to embed. Loops and zero weights do not "
            "count; check the graph's notes for what was left out."
        )


def check_undirected(graph: Graph, method: str) -> None:
    if graph.directed:
        raise ValueError(
            f"{method} cannot use direction: pass as_graph(graph, directed=False), "
            "which adds the weights of opposite arcs."
        )


def check_dense(method: str, n: int, bytes_per_pair: int, max_gb: float) -> None:
    """Refuse a method whose n by n arrays would not fit, before it allocates them."""
    need = f"{method} needs dense {n:,} by {n:,} arrays of about"
    check_memory(need, n * n * bytes_per_pair, max_gb)


def check_memory(need: str, size: float, max_gb: float) -> None:
    """Refuse `size` bytes if over the limit, in a message that begins with `need`."""
    check_positive(max_gb=max_gb)
    if size > max_gb * 1e9:
        gigabytes = f"{size / 1e9:,.0f}" if size > 1e11 else f"{size / 1e9:.3g}"
        raise ValueError(
            f"{need} {gigabytes} GB, over the limit of {max_gb:g} GB: raise max_gb, "
            "or use a sparse method such as node2vec or adjacency."
        )


def check_seed(seed: object) -> None:
    if not isinstance(seed, Integral) or not 0 <= int(seed) < 2**32:
        raise ValueError(f"seed={seed!r} is not a seed: use a whole number from 0 to 2**32 - 1.")
