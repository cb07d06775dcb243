"""Adjacency lists, and adjacency matrices written out in full."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from ..adapters.edges import neighbour_links
from ..adapters.matrices import labelled_matrix_links, matrix_links
from ..columns import is_number, named_ends
from ..links import Links
from ..messages import count
from ..options import FileOptions
from .cells import read_rows
from .declarations import read_declarations
from .layout import Layout, Row
from .values import MISSING, numbers, typed_ids


def is_adjacency_list(layout: Layout) -> bool:
    """One row for each node, and more row lengths than a few broken lines would explain."""
    rows = [row.cells for row in layout.sample]
    if all(cells[0].endswith(":") for cells in rows):
        return True
    firsts = {cells[0] for cells in rows}
    widths = [len(cells) for cells in rows]
    varied = len(set(widths)) > 3 and widths.count(layout.width) < 0.8 * len(rows)
    recur = any(cell in firsts for cells in rows for cell in cells[2:])
    return varied and recur and len(firsts) == len(rows) and not named_ends(rows[0])


def adjacency_list_links(layout: Layout, options: FileOptions) -> Links:
    rows = [[cell for cell in row.cells if cell and cell != ":"] for row in layout.rows()]
    rows = [cells for cells in rows[bool(options.header) :] if cells]
    ids = iter(typed_ids(c for head, *rest in rows for c in (head.removesuffix(":"), *rest)))
    neighbours: dict[Hashable, list[Hashable]] = {}
    for cells in rows:
        neighbours.setdefault(next(ids), []).extend(next(ids) for _ in cells[1:])
    links = neighbour_links(neighbours, options)
    links.notes = [*layout.notes, "Took each row as a node and its neighbours.", *links.notes]
    links.directed = read_declarations(layout.comments).directed
    return links


def _below_title(layout: Layout) -> list[Row]:
    least = max(layout.width - 1, 2)
    top = next((i for i, row in enumerate(layout.sample) if len(row.cells) >= least), 0)
    return layout.sample[top:]


def _is_value(cell: str) -> bool:
    return is_number(cell) or cell.lower() in MISSING


def is_matrix(layout: Layout) -> bool:
    top, *rest = rows = [row.cells for row in _below_title(layout)]
    values = [cell for cells in rest for cell in cells[1:]]
    if not rest or not all(map(_is_value, values)):
        return False
    if read_declarations(layout.comments).weighted is not None:
        return False
    labels, width = [cells[0] for cells in rest], max(map(len, rows))
    if all(map(is_number, top + labels)):
        return _is_bare_matrix(layout, rows)
    if len(set(labels)) == len(labels) > 1 and set(labels) <= set(top):
        return len(top) > 2 or width > 2
    if named_ends(top) or width < 3:
        return False
    if not top[0]:  # a corner, unless it heads the row numbers that pandas and R write
        return width > 4 or not all(map(is_number, labels))
    no_edges = sum(cell in ("0", "0.0", "") for cell in values) > len(values) / 4
    if all(map(is_number, labels)) and not any(map(is_number, top)) and len(rest) == len(top) > 2:
        return no_edges or width > 4
    return width > 3 and len(set(labels)) == len(labels) and no_edges or width > 10


def _is_bare_matrix(layout: Layout, rows: list[list[str]]) -> bool:
    """Few rows of few numbers are edges, unless they make far more sense as a matrix."""
    width = len(rows[0])
    if width < 3 or any(len(cells) != width for cells in rows):
        return False
    if width > 10 or width > 4 and len(rows) == width:
        return True
    grid = numbers((cell for cells in rows for cell in cells), None, layout.where)
    grid = grid.reshape(-1, width)
    if np.isin(grid, (0, 1)).all():
        return len(rows) > 2
    if len(rows) != width:
        return False
    return not grid.diagonal().any() or (grid[:, :2] % 1).any() or (grid == grid.T).all()


def dense_links(layout: Layout, options: FileOptions) -> Links:
    """A grid of numbers, with or without a row and a column of labels."""
    top, *rest = rows = _below_title(layout)
    corner = not top.cells[0]
    short = bool(rest) and len(rest[0].cells) > len(top.cells)  # R leaves the corner out
    has_header = corner or short or not all(map(_is_value, top.cells))
    has_header = has_header if options.header is None else options.header
    body = rest if has_header else rows
    if not body:
        raise ValueError("The matrix has a header but no rows; check that it is the one you meant.")
    has_labels = has_header and (corner or short or body[0].cells[0] in top.cells[1:2])
    has_labels |= not all(_is_value(row.cells[0]) for row in body)
    if has_labels and not corner and not short and options.header is None:
        has_header = not all(map(_is_value, top.cells[1:])) or body[0].cells[0] == top.cells[1]
        body = rest if has_header else rows
    if has_header and len(rest) == len(top.cells) and not corner and not short:
        has_labels = not all(_is_value(row.cells[0]) for row in body)
    width = len(top.cells) + (has_header and short)
    labels, values = _grid(layout, body[0].line, width, has_labels, options)

    if above := layout.sample.index(top):
        layout.notes.append(f"Skipped {count(above, 'line')} above the matrix.")
    if not has_header and not has_labels:
        links = matrix_links(values, options)
    else:
        titles = top.cells[-values.shape[1] :] if has_header else []
        if not (labels and titles) and len(values) != values.shape[1]:
            options = replace(options, two_mode=options.two_mode or None)
            matrix_links(values, options)  # refuses, unless two modes were asked for
            labels = labels or [*map(str, range(len(values)))]
            titles = titles or [*map(str, range(values.shape[1]))]
        ids = typed_ids((labels or titles) + (titles or labels))
        links = labelled_matrix_links(values, ids[: len(values)], ids[len(values) :], options)
    links.notes = [*layout.notes, "Took the table as an adjacency matrix.", *links.notes]
    return links


def _grid(
    layout: Layout, line: int, width: int, has_labels: bool, options: FileOptions
) -> tuple[list[str], np.ndarray]:
    text, spaced = layout.text[layout.offset(line) :], layout.separator == " "
    types = str if options.decimal == "," else {0: str} if has_labels else None
    try:
        # One column more, for a separator at the end of each row.
        frame = read_rows(
            text, layout.separator, width + 1, dtype=types, keep_default_na=False, na_values=[""]
        ).dropna(how="all")
        if frame.pop(width).notna().any() or spaced and frame.isna().any(axis=None):
            raise ValueError
    except ValueError:
        row = layout.find(lambda cells: len(cells) > width or spaced and len(cells) < width, line)
        raise ValueError(
            f"Line {row.line if row else line} does not have the matrix's {width} cells; "
            "correct it, or pass format='edges' or 'adjlist' if this is no matrix."
        ) from None
    labels = frame.pop(0).fillna("").tolist() if has_labels else []
    if "" in labels:
        raise ValueError(f"Row {labels.index('') + 1} of the matrix has no label; give it one.")
    blank = frame.isna().to_numpy()
    words = frame.select_dtypes(exclude=["number", "bool"])
    values = frame.drop(columns=words.columns).reindex(columns=frame.columns).to_numpy(float, True)
    cells = words.fillna("").to_numpy().ravel()
    parsed = numbers(cells, options.decimal, layout.where).reshape(words.shape)
    values[:, frame.columns.isin(words.columns)] = parsed
    zeros = np.nonzero(values == 0)
    if blank.any() and not options.nan_is_unknown and (zeros[0] == zeros[1]).all():
        values[blank] = 0
        layout.notes.append(f"Took {count(int(blank.sum()), 'blank cell')} as no edge.")
    return labels, values
