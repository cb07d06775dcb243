"""Two small real graphs with known groups. SOURCES.md, beside this file, credits their authors."""

from collections.abc import Hashable
from dataclasses import replace
from importlib.resources import files

from ..adapters import as_graph
from ..core import Graph

NAMES = ("karate", "dolphins")


def karate() -> Graph:
    """Zachary's karate club: members 0 to 33 and their 78 friendships."""
    return _graph("karate")


def dolphins() -> Graph:
    """Lusseau's 62 named dolphins of Doubtful Sound and their 159 associations."""
    return _graph("dolphins")


def labels(name: str) -> dict[Hashable, Hashable]:
    """The group that each node of "karate" or "dolphins" joined when the community split."""
    if name not in NAMES:
        raise ValueError(f"There is no bundled graph called {name!r}; choose from {NAMES}.")
    return dict(_pairs(f"{name}-labels.tsv"))


def _graph(name: str) -> Graph:
    return replace(as_graph(_pairs(f"{name}-edges.tsv")), notes=())


def _pairs(file: str) -> list[tuple[Hashable, Hashable]]:
    lines = (files(__name__) / file).read_text(encoding="utf-8").splitlines()
    rows = [[int(cell) if cell.isdigit() else cell for cell in line.split("\t")] for line in lines]
    return [(first, second) for first, second in rows]
