"""Pajek networks. NetworkX reads neither their lists nor their two-mode form."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from ..adapters.matrices import matrix_links
from ..columns import is_number
from ..links import Links, check_size
from ..options import FileOptions
from ..weights import weight_field
from .attributed import node_names
from .layout import Row, words
from .text import Buffer, lines

LINKS = ("arcs", "edges", "links", "arcslist", "edgeslist", "matrix")
NODE_VALUES = ("partition", "vector", "permutation", "cluster", "hierarchy")
# A label without quotes runs up to the coordinates, a [time] or a drawing option.
AFTER_LABEL = (
    r"-?\d*\.\d|-?\d+\s+-?[\d.]|\["
    r"|(?:[ibl]c|[xy]_fact|s_size|ellipse|box|diamond|triangle|cross|empty|house|(?:wo)?man)(?!\S)"
)
BARE_LABEL = re.compile(rf'\s*\d+\s++(?!"|\d+\s+\d)(\S++(?:[ \t]++(?!{AFTER_LABEL})\S++)*+)')
# Source, target, weight (NaN if none is given), and 1 for an arc or 0 for an edge.
Record = tuple[float, float, float, float]


@dataclass
class Section:
    keyword: str
    head: Row
    rows: list[Row] = field(default_factory=list)


def pajek_links(data: Buffer, options: FileOptions) -> Links:
    notes: list[str] = []
    vertices, *sections = _network(data, notes)
    sizes = [int(cell) for cell in vertices.head.cells[:2] if re.fullmatch("[0-9]{1,99}", cell)]
    if not sizes or sizes[-1] > sizes[0]:
        raise _broken(vertices.head, "the number of vertices")
    n, n_first = sizes[0], sizes[-1] if sizes[-1] < sizes[0] else 0
    check_size(n)
    # Pajek counts from 1, but some exporters count from 0.
    numbers = range(n) if any(row.cells[0] == "0" for row in vertices.rows) else range(1, n + 1)
    labels: list[dict[str, str]] = [{}] * n
    for row in vertices.rows:
        labels[_vertex(row, 0, numbers)] = {"label": row.cells[min(1, len(row.cells) - 1)]}
    nodes = node_names([*numbers], labels, options, "label", notes)

    records = [record for part in sections for record in _records(part, numbers, n_first, options)]
    source, target, weight, is_arc = np.array(records).reshape(-1, 4).T
    links = Links(nodes, source.astype(np.int32), target.astype(np.int32), notes=notes)
    links.declare_directions(is_arc > 0)
    if weight_field([] if np.isnan(weight).all() else ["weight"], options):
        links.weight = np.where(np.isnan(weight), 1, weight)  # Pajek's default
    if n_first:
        links.second_mode = np.arange(n) >= n_first
    if len({part.head.cells[0] for part in sections if ":" in "".join(part.head.cells[:1])}) > 1:
        notes.append("Merged the file's several relations.")
    return links


def _network(data: Buffer, notes: list[str]) -> list[Section]:
    """The *Vertices section, then those that hold links."""
    sections = [Section("", Row(0, []))]
    for number, line in enumerate(lines(data), 1):
        if match := re.match(r"\s*\*(\w+)(.*)", line):
            sections.append(Section(match[1].lower(), Row(number, words(match[2]))))
        elif (cells := words(line)) and not cells[0].startswith(("%", "#", "/*", "\x1a")):
            if sections[-1].keyword == "vertices" and (bare := BARE_LABEL.match(line)):
                cells[1] = re.sub("^'(.*)'$", r"\1", bare[1])
            sections[-1].rows.append(Row(number, cells))
    network = []
    for before, section in zip(sections, sections[1:], strict=False):
        if section.keyword in NODE_VALUES:
            notes.append(f"Did not use the *{section.keyword} at line {section.head.line}.")
        elif section.keyword in LINKS or section.keyword == "vertices":
            network += [] if before.keyword in NODE_VALUES else [section]
        elif section.keyword not in ("network", "description"):
            raise _broken(section.head, "a section such as *Arcs or *Edges")
    starts = [section for section in network if section.keyword == "vertices"]
    if len(starts) != 1 or starts[0] is not network[0]:
        raise ValueError(
            f"The file has {len(starts)} *Vertices sections for its links, and needs one before "
            "them; save each network in a file of its own."
        )
    return network


def _records(part: Section, numbers: range, n_first: int, options: FileOptions) -> Iterator[Record]:
    is_arc = part.keyword.startswith("arcs")
    if part.keyword == "matrix":
        yield from _matrix_records(part, len(numbers), n_first, options)
    elif part.keyword.endswith("list"):
        for row in part.rows:
            first, *others = (_vertex(row, i, numbers) for i in range(len(row.cells)))
            yield from ((first, other, np.nan, is_arc) for other in others)
    else:
        for row in part.rows:
            if row.cells[0].endswith(":"):  # the number of the link's relation
                del row.cells[0]
            # After the ends comes a weight, or a drawing option such as "c Blue" or a [time].
            has_weight = len(row.cells) > 2 and not re.fullmatch(r"[a-zA-Z]\w?|\[.*", row.cells[2])
            weight = _number(row, row.cells[2]) if has_weight else np.nan
            yield _vertex(row, 0, numbers), _vertex(row, 1, numbers), weight, is_arc


def _matrix_records(part: Section, n: int, n_first: int, options: FileOptions) -> Iterator[Record]:
    shape = (n_first or n, n - n_first)
    values = np.array([_number(row, cell) for row in part.rows for cell in row.cells])
    if len(values) != shape[0] * shape[1]:
        raise _broken(part.head, f"a matrix of {shape[0]} by {shape[1]} numbers below it")
    cells = matrix_links(values.reshape(shape), replace(options, two_mode=n_first > 0, weight=None))
    weights = np.where(cells.binary, np.nan, np.asarray(cells.weight))
    is_arc = np.full(len(weights), bool(cells.directed or options.directed and not n_first))
    return zip(cells.source, cells.target, weights, is_arc, strict=True)


def _vertex(row: Row, position: int, numbers: range) -> int:
    try:
        return numbers.index(abs(int(row.cells[position])))
    except (ValueError, IndexError) as error:
        raise _broken(row, f"vertex numbers from {numbers.start} to {numbers.stop - 1}") from error


def _number(row: Row, cell: str) -> float:
    if not is_number(cell) or cell.count(",") + cell.count(".") > 1:
        raise _broken(row, f"a number in place of {cell[:60]!r}")
    return float(cell.replace(",", "."))


def _broken(row: Row, expected: str) -> ValueError:
    return ValueError(f"Line {row.line} should have {expected}; correct it.")
