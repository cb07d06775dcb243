"""Tell an edge table's header, and any title above it, from its edges."""

import re
from collections.abc import Hashable

from ..columns import ENDS, are_edge_titles, is_number, named_ends
from ..messages import count, some
from ..options import FileOptions
from ..weights import plain_name
from .layout import Layout, Row, words

MAX_TITLE_ROWS = 20


def split_header(layout: Layout, options: FileOptions) -> tuple[list[Hashable], list[Row]]:
    """The columns' names, or their positions if they have none, and the first rows of edges."""
    rows = layout.sample
    at = None if options.header is False else _header_position(layout, options)
    if at is None:
        first = rows[0].cells[:2]
        names = None if options.header is False else _commented_header(layout)
        if not names and options.header is None and not any(map(is_number, first)):
            layout.notes.append(f"Took {some(first)} as an edge; header=True if they are titles.")
        return names or [*range(layout.width)], rows
    names = [rows[at].cells[0].lstrip("#% "), *rows[at].cells[1:]]
    if at:
        layout.notes.append(f"Skipped {count(at, 'line')} above the header.")
    if not _are_usual_ends(rows[at].cells):
        layout.notes.append(f"Took {some(names)} as the header; header=False if it is an edge.")
    if options.header and at + 1 < len(rows):
        names += range(len(names), len(rows[at + 1].cells))
    return names, rows[at + 1 :]


def _header_position(layout: Layout, options: FileOptions) -> int | None:
    rows = layout.sample
    asked = {plain_name(n) for n in (options.source, options.target) if isinstance(n, str)}
    for at, row in enumerate(rows[:MAX_TITLE_ROWS]):
        sure = _are_usual_ends(row.cells) or asked and asked <= set(map(plain_name, row.cells))
        above = [title for title in rows[:at] if _could_be_edge(title, rows[at - 1], row)]
        if sure and above:
            raise ValueError(
                f"Line {row.line} looks like a header, but line {above[0].line} above it looks "
                "like an edge. Start a title with #, or pass header=False if both are edges."
            )
        if sure or not above and _reads_as_names(row.cells, rows[at + 1 :], layout.width):
            return at
    if options.header:
        return next((at for at, row in enumerate(rows) if len(row.cells) > 1), 0)
    return None


def _could_be_edge(row: Row, last_above: Row, header: Row) -> bool:
    """A title has another number of cells than the header, or a blank line below it."""
    if all(map(is_number, row.cells[:2])) and len(row.cells) > 1:
        return True
    return sum(map(bool, row.cells)) == len(header.cells) and last_above.line + 1 == header.line


def _are_usual_ends(cells: list[str]) -> bool:
    plain = set(map(plain_name, cells))
    return any(first in plain and second in plain for first, second in ENDS if len(first) > 2)


def _reads_as_names(cells: list[str], below: list[Row], width: int) -> bool:
    """Whether these are words over numbers, or words for nodes that do not recur as ids."""
    if len(cells) < max(width, 2):
        return False
    if not cells[0] or cells == [*map(str, range(len(cells)))][:3] and _has_text_ids(below):
        return True  # as pandas writes an index column, or columns without names
    if any(map(is_number, cells)):
        return False
    body = [row.cells for row in below if row.cells != cells]
    ids = {re.sub(r"\d+", "0", cell) for row in body for cell in row[:2]}
    if any(re.sub(r"\d+", "0", cell) in ids for cell in cells[:2]):
        return False
    for i in range(len(cells)):
        column = [row[i] for row in body if i < len(row) and row[i]]
        if column and sum(map(is_number, column)) > 0.9 * len(column) and cells[i]:
            return True
    return are_edge_titles(cells)


def _has_text_ids(rows: list[Row]) -> bool:
    return bool(rows) and not any(is_number(cell) for row in rows for cell in row.cells[:2])


def _commented_header(layout: Layout) -> list[Hashable] | None:
    """Names in a comment, such as SNAP's "# FromNodeId  ToNodeId"."""
    for comment in reversed(layout.comments[:100]):
        line = comment.lstrip("#% \t")
        for cells in (line.split(layout.separator), words(line.replace(",", " "))):
            if len(cells) == layout.width and (0, 1) in named_ends(cells):
                return [cell.strip() for cell in cells]
    return None
