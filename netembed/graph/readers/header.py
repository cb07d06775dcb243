"""Tell an edge table's header, and any title above it, from its edges."""

import re
from collections.abc import Hashable
from itertools import pairwise

from ..columns import ENDS, NOT_A_NODE, WHEN_OR_HOW, are_edge_titles, is_number, named_ends
from ..messages import count, some
from ..options import FileOptions
from ..weights import plain_name
from .layout import Layout, Row, words

MAX_TITLE_ROWS = 20
ROW_NUMBER = re.compile(rb'"\d+"')
STYLE_ROWS = 10  # with fewer, an id may well be the only one of its style


def split_header(layout: Layout, options: FileOptions) -> tuple[list[Hashable], list[Row]]:
    """The columns' names, or their positions if they have none, and the first rows of edges."""
    rows = layout.sample
    if options.header is False:
        return [*range(layout.width)], rows
    if _lacks_corner(layout):
        rows[0].cells.insert(0, "")
    at = _header_position(layout, options)
    if at is None:
        if title := _title_length(layout):
            layout.notes.append(f"Skipped {count(title, 'line')} above the edges.")
        return _commented_header(layout, options) or [*range(layout.width)], rows[title:]
    names: list[Hashable] = [rows[at].cells[0].lstrip("#% "), *rows[at].cells[1:]]
    if at:
        layout.notes.append(f"Skipped {count(at, 'line')} above the header.")
    if not _are_usual_ends(rows[at].cells):
        layout.notes.append(f"Took {some(names)} as the header; header=False if it is an edge.")
    if options.header and at + 1 < len(rows):
        names += range(len(names), len(rows[at + 1].cells))
    return names, rows[at + 1 :]


def _lacks_corner(layout: Layout) -> bool:
    """R's write.table quotes the rows' numbers, and gives their column no title."""
    top, *rest = layout.sample
    if not rest or len(top.cells) < 2 or any(len(row.cells) != len(top.cells) + 1 for row in rest):
        return False
    return bool(ROW_NUMBER.match(layout.data, layout.offset(rest[0].line)))


def _title_length(layout: Layout) -> int:
    """The number of first rows that are words, do not fit the table and end in a blank line."""
    for at, (row, below) in enumerate(pairwise(layout.sample[:MAX_TITLE_ROWS]), 1):
        if len(row.cells) == layout.width or is_number(row.cells[0]):
            break
        if below.line > row.line + 1 and len(below.cells) == layout.width:
            return at if len(row.cells) == 1 or layout.separator == " " else 0
    return 0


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
        below = rows[at + 1 :]
        groups_columns = "" in row.cells and below and named_ends(below[0].cells)
        if (
            sure
            or not (above or groups_columns)
            and _reads_as_names(row.cells, below, layout.width)
        ):
            return at
    if options.header:
        wide = (at for at, row in enumerate(rows) if len(row.cells) > 1)
        return _title_length(layout) or next(wide, 0)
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
    """Whether these are words that do not recur as ids, and are usual or unlike those below."""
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
    unlike = []
    for i, cell in enumerate(cells):
        column = [row[i] for row in body if i < len(row) and row[i]]
        if column and sum(map(is_number, column)) > 0.9 * len(column) and cell:
            return True
        unlike.append(len(column) >= STYLE_ROWS and _style(cell) not in map(_style, column))
    return unlike[0] and unlike[1] or are_edge_titles(cells)


def _style(cell: str) -> tuple[bool, ...]:
    return cell.islower(), cell.isupper(), " " in cell, any(map(str.isdigit, cell))


def _has_text_ids(rows: list[Row]) -> bool:
    return bool(rows) and not any(is_number(cell) for row in rows for cell in row.cells[:2])


def _commented_header(layout: Layout, options: FileOptions) -> list[Hashable] | None:
    """Names in a comment, such as SNAP's "# FromNodeId  ToNodeId"."""
    for comment in reversed(layout.comments[:100]):
        line = comment.lstrip("#% \t")
        for cells in (line.split(layout.separator), words(line.replace(",", " "))):
            if len(cells) == layout.width and (0, 1) in named_ends(cells):
                return [cell.strip() for cell in cells]
            last = plain_name(cells[2]) if len(cells) == layout.width == 3 else ""
            doubtful = last and (NOT_A_NODE.fullmatch(last) or WHEN_OR_HOW.fullmatch(last))
            if doubtful and options.weight is None:
                raise ValueError(
                    f"A comment seems to call column 2 (from 0) {last!r}; "
                    "pass weight=False to ignore it, or weight=2 if it is a weight."
                )
    return None
