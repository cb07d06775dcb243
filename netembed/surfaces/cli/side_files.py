"""Ids as a user types them, and the small tables by id that go with a graph."""

import re
import unicodedata
from collections.abc import Hashable, Iterable
from difflib import get_close_matches
from pathlib import Path

from netembed.graph.core import Graph
from netembed.graph.messages import count, some
from netembed.graph.options import FileOptions
from netembed.graph.readers.layout import Row, find_layout
from netembed.graph.readers.text import decode, load, to_utf8

from .printing import show_notes

# Similar ids are looked for in graphs of up to this many nodes.
SUGGEST_UP_TO = 20_000
TITLES = ("id", "node", "nodes", "name")


def find_nodes(texts: Iterable[str], graph: Graph) -> list[Hashable]:
    """The nodes whose ids are written as these texts."""
    known, found = _by_text(graph), []
    for text in texts:
        name = text if text in known else unicodedata.normalize("NFC", text)
        if name not in known:
            close = get_close_matches(name, known) if len(known) <= SUGGEST_UP_TO else []
            hint = f"the closest are {some(close)}" if close else f"it has {some(known, 3)}"
            raise ValueError(f"The graph has no node {text!r}; {hint}.")
        found.append(known[name])
    return found


def read_nodes(path: Path, graph: Graph) -> list[Hashable]:
    """One id from each line, of the type that the graph's ids have."""
    known = _by_text(graph)
    lines = unicodedata.normalize("NFC", decode(to_utf8(load(path), None))).splitlines()
    texts = [line.strip() for line in lines if line.strip()]
    if texts and texts[0] not in known and texts[0].lower() in TITLES:
        del texts[0]
    numbered = all(isinstance(node, int) for node in graph.nodes)
    return [
        known.get(text, int(text) if numbered and re.fullmatch(r"0|-?[1-9]\d*", text) else text)
        for text in texts
    ]


def read_pairs(path: Path, graph: Graph) -> list[tuple[Hashable, Hashable]]:
    _, rows = _table(path, graph)
    ends = find_nodes((cell for row in rows for cell in row.cells[:2]), graph)
    return list(zip(ends[::2], ends[1::2], strict=True))


def read_labels(path: Path, graph: Graph) -> dict[Hashable, list[str]]:
    """The classes in the second column. A node with several rows has several classes."""
    known, labels = _by_text(graph), {}  # type: ignore[var-annotated]
    for row in _known_rows(path, _table(path, graph, 1)[1], known):
        labels.setdefault(known[row.cells[0]], []).extend(filter(None, row.cells[1:2]))
    if not any(labels.values()):
        raise ValueError(f"{path.name} has no classes: give an id and a class in each row.")
    return labels


def _by_text(graph: Graph) -> dict[str, Hashable]:
    return {str(node): node for node in graph.nodes}


def _table(path: Path, graph: Graph, width: int = 2) -> tuple[Row | None, list[Row]]:
    """The header, if any, and the rows from the first that starts with an id of the graph."""
    try:
        rows = list(find_layout(to_utf8(load(path), None), FileOptions()).rows())
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from None
    known = _by_text(graph)
    first = next((place for place, row in enumerate(rows) if row.cells[0] in known), None)
    if first is None:
        raise ValueError(
            f"No row of {path.name} starts with a node: put ids such as {some(known, 3)} first."
        )
    for row in rows[first:]:
        if len(row.cells) < width:
            raise ValueError(f"{path.name}: line {row.line} needs {count(width, 'cell')}.")
    if first:
        show_notes([f"{path.name}: took line {rows[first - 1].line} as the header."])
    return rows[first - 1] if first else None, rows[first:]


def _known_rows(path: Path, rows: list[Row], known: dict[str, Hashable]) -> list[Row]:
    if strays := [row.cells[0] for row in rows if row.cells[0] not in known]:
        left_out = f"left out {count(len(strays), 'row')} whose id is not in the graph"
        show_notes([f"{path.name}: {left_out}: {some(strays)}."])
    return [row for row in rows if row.cells[0] in known]
