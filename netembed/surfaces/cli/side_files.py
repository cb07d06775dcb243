"""Ids as a user types them, and the small tables by id that go with a graph."""

import re
import unicodedata
from collections.abc import Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path

from netembed.graph.core import Graph
from netembed.graph.messages import count, some
from netembed.graph.options import FileOptions
from netembed.graph.readers.layout import find_layout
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
    with _named(path):
        lines = unicodedata.normalize("NFC", decode(to_utf8(load(path), None))).splitlines()
    texts = [line if line in known else _unquoted(line) for line in map(str.strip, lines) if line]
    if texts and texts[0] not in known and texts[0].lower() in TITLES:
        del texts[0]
    numbered = all(isinstance(node, int) for node in graph.nodes)
    return [
        known.get(text, int(text) if numbered and re.fullmatch(r"0|-?[1-9]\d*", text) else text)
        for text in texts
    ]


def read_pairs(path: Path, graph: Graph) -> list[tuple[Hashable, Hashable]]:
    with _named(path):
        rows = _two_columns(path, _by_text(graph), "two ids")
        ends = find_nodes((cell for row in rows for cell in row), graph)
    return list(zip(ends[::2], ends[1::2], strict=True))


def read_labels(path: Path, graph: Graph) -> dict[Hashable, list[str]]:
    """The classes in the second column. A node with several rows has several classes."""
    known = _by_text(graph)
    with _named(path):
        rows = _two_columns(path, known, "an id and a class")
    if strays := [name for name, _ in rows if name not in known]:
        left_out = f"left out {count(len(strays), 'row')} whose id is not in the graph"
        show_notes([f"{path.name}: {left_out}: {some(strays)}."])
    labels: dict[Hashable, list[str]] = {}
    for name, label in rows:
        if label and name in known:
            labels.setdefault(known[name], []).append(label)
    return labels


def _by_text(graph: Graph) -> dict[str, Hashable]:
    return {str(node): node for node in graph.nodes}


def _unquoted(line: str) -> str:
    return line[1:-1].replace('""', '"') if re.fullmatch('".*"', line) else line


@contextmanager
def _named(path: Path) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from None


def _two_columns(path: Path, known: Collection[str], wanted: str) -> list[tuple[str, str]]:
    """The rows from the first that starts with an id. Those above it are a title and a header."""
    rows = [
        (row.line, [unicodedata.normalize("NFC", cell) for cell in row.cells])
        for row in find_layout(to_utf8(load(path), None), FileOptions()).rows()
    ]
    first = next((place for place, (_, cells) in enumerate(rows) if cells[0] in known), None)
    if first is None:
        raise ValueError(f"No row starts with a node: put ids such as {some(known, 3)} first.")
    for line, cells in rows[first:]:
        if len(cells) > 2:
            raise ValueError(f"Line {line} has {len(cells)} cells: keep only {wanted}.")
    if first:
        above = some(cells[0] for _, cells in rows[:first])
        show_notes([f"{path.name}: skipped {count(first, 'row')} above the first id: {above}."])
    return [(cells[0], "".join(cells[1:])) for _, cells in rows[first:]]
