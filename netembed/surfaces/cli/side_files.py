"""Ids as a user types them, and the small tables by id that go with a graph."""

__lazy_modules__ = ["pandas"]

import re
import unicodedata
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from itertools import dropwhile
from pathlib import Path
from typing import Any

import pandas as pd

from netembed.graph.core import Graph
from netembed.graph.messages import count, some
from netembed.graph.options import FileOptions
from netembed.graph.readers.layout import Row, find_layout
from netembed.graph.readers.text import decode, load, to_utf8
from netembed.graph.readers.values import INTEGER, MISSING, numbers

from .printing import show_notes

# Similar ids are looked for in graphs of up to this many nodes.
SUGGEST_UP_TO = 20_000
TITLES = ("id", "node", "nodes", "name")
NUMBER_LIKE = re.compile(r"[-+−]?[.,]?\d[\d.,' ]*(e[-+]?\d+)?", re.IGNORECASE)
# Among categories, "none" and "-" may well be answers.
GAPS = ("", "na", "n/a", "#n/a", "nan")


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


def read_nodes(path: Path, graph: Graph, encoding: str | None) -> list[Hashable]:
    """One id from each line, of the type that the graph's ids have."""
    known = _by_text(graph)
    with _named(path):
        lines = unicodedata.normalize("NFC", decode(to_utf8(load(path), encoding))).splitlines()
    texts = [line if line in known else _unquoted(line) for line in map(str.strip, lines) if line]
    if texts and texts[0] not in known and texts[0].lower() in TITLES:
        del texts[0]
    numbered = all(isinstance(node, int) for node in graph.nodes)
    return [
        known.get(text, int(text) if numbered and INTEGER.fullmatch(text) else text)
        for text in texts
    ]


def read_pairs(path: Path, graph: Graph, encoding: str | None) -> list[tuple[Hashable, Hashable]]:
    with _named(path):
        rows = _two_columns(path, encoding, _by_text(graph), "two ids")
        ends = find_nodes((cell for row in rows for cell in row), graph)
    return list(zip(ends[::2], ends[1::2], strict=True))


def read_labels(path: Path, graph: Graph, encoding: str | None) -> dict[Hashable, list[str]]:
    """The classes in the second column. A node with several rows has several classes."""
    known = _by_text(graph)
    with _named(path):
        rows = _two_columns(path, encoding, known, "an id and a class")
    _note_strays(path, [name for name, _ in rows], known)
    labels: dict[Hashable, list[str]] = {}
    for name, label in rows:
        if label and name in known:
            labels.setdefault(known[name], []).append(label)
    return labels


def read_attributes(
    path: Path, graph: Graph, encoding: str | None, decimal: str | None
) -> pd.DataFrame:
    """A table by id, whose header is its first row of more than one cell."""
    known = _by_text(graph)
    with _named(path):
        rows = list(dropwhile(lambda row: len(row.cells) < 2, _rows(path, encoding)))
        titles = rows.pop(0).cells if rows else [""]
        for line, cells in rows:
            if len(cells) > len(titles):
                raise ValueError(f"Line {line} has more cells than the header: name every column.")
        place = next((i for i, title in enumerate(titles) if title.lower() in ("id", "node")), 0)
        if titles[place] in known:
            raise ValueError("The first row is a node's: add a header, such as id,age,town.")
        grid = [row.cells + [""] * (len(titles) - len(row.cells)) for row in rows]
        names = [row.pop(place) for row in grid]
        if titles.pop(place).lower() not in TITLES:
            show_notes([f"{path.name}: took the first column as the ids, as none is called id."])
        if not any(name in known for name in names):
            raise ValueError(f"No row has a node: put ids such as {some(known, 3)} first.")
        _note_strays(path, names, known)
        grid = [row for name, row in zip(names, grid, strict=True) if name in known]
        columns = zip(titles, zip(*grid, strict=True), strict=True)
        table = pd.DataFrame(dict(enumerate(_values(*column, decimal) for column in columns)))
    ids = pd.Index([known[name] for name in names if name in known], tupleize_cols=False)
    return table.set_axis(ids).set_axis(titles, axis=1)


def _values(title: str, cells: Sequence[str], decimal: str | None) -> Any:
    """Numbers if most cells are numbers, so that one slip does not make a quantity a category."""
    filled = [cell for cell in cells if cell.lower() not in MISSING]
    if 2 * sum(bool(NUMBER_LIKE.fullmatch(cell)) for cell in filled) <= len(filled):
        return [None if cell.lower() in GAPS else cell for cell in cells]
    try:
        return numbers(cells, decimal, lambda _: f"The column {title!r}")
    except ValueError as error:
        # Its other remedy is for weights.
        raise ValueError(re.sub(", or pass weight=.*", ".", str(error))) from None


def _note_strays(path: Path, names: list[str], known: Collection[str]) -> None:
    if strays := [name for name in names if name not in known]:
        left_out = f"left out {count(len(strays), 'row')} whose id is not in the graph"
        show_notes([f"{path.name}: {left_out}: {some(strays)}."])


def _rows(path: Path, encoding: str | None) -> list[Row]:
    options = FileOptions(encoding=encoding)
    return [
        Row(row.line, [unicodedata.normalize("NFC", cell) for cell in row.cells])
        for row in find_layout(to_utf8(load(path), encoding), options).rows()
    ]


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


def _two_columns(
    path: Path, encoding: str | None, known: Collection[str], wanted: str
) -> list[tuple[str, str]]:
    """The rows from the first that starts with an id. Those above it are a title and a header."""
    rows = _rows(path, encoding)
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
