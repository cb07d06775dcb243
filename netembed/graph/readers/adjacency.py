"""Adjacency lists, and adjacency matrices written out in full."""

import re
from collections import Counter
from collections.abc import Hashable

import numpy as np

from ..adapters.edges import neighbour_links
from ..adapters.matrices import check_square, labelled_matrix_links, matrix_links
from ..columns import are_edge_titles, is_number, named_ends
from ..links import Links
from ..messages import count, some
from ..options import FileOptions
from .cells import read_rows
from .declarations import read_declarations
from .layout import Layout, Row
from .lookalikes import hold_lists, split_cell
from .text import decode
from .values import MISSING, numbers, typed_ids, without_float_ids

WEIGHTED_NEIGHBOUR = re.compile(r"([^:,]+)[:,][\d.]+")
TITLES = "(?i)neighbou?r|adjacen|friend|connection|link|target"


def is_adjacency_list(layout: Layout) -> bool:
    """One row for each node, and more row lengths than a few broken lines would explain."""
    if all(re.search(r"^\d+: |:$", row.cells[0]) for row in layout.sample):
        return True
    if _has_colons(layout) and len({len(row.cells) for row in layout.sample}) > 1:
        return True
    rows = [_listed_nodes(row) for row in layout.sample]
    firsts = {nodes[0] for nodes in rows if nodes}
    widths = Counter(map(len, rows))
    varied = len(widths) > 3 and max(widths.values()) < 0.8 * len(rows)
    listed = {node for nodes in rows for node in nodes[2:]}
    of_nodes = bool(listed & firsts) or all(map(str.isdigit, listed | firsts))
    return varied and of_nodes and len(firsts) == len(rows) and not named_ends(rows[0])


def _has_colons(layout: Layout) -> bool:
    """Whether every row starts like "Ann: Bo"."""
    return all(re.search(": |:$", row.cells[0]) for row in layout.sample)


def _listed_nodes(row: Row, colons: bool = False) -> list[str]:
    """Numbers may stand between several kinds of separator, as in "1: 2, 3"."""
    if re.fullmatch(r"[0-9 \t,;:\[\]]+", line := " ".join(row.cells)):
        return re.findall("[0-9]+", line)
    head = row.cells[0].removesuffix(":")
    cells = [*(head.split(": ", 1) if colons else [head]), *row.cells[1:]]
    return [cell for cell in cells if cell not in ("", ":", "->", "--", "=>")]


def adjacency_list_links(layout: Layout, options: FileOptions) -> Links:
    colons = _has_colons(layout)
    rows = list(filter(None, (_listed_nodes(row, colons) for row in layout.rows())))
    firsts = {nodes[0] for nodes in rows}
    for row in layout.sample:
        pairs = [WEIGHTED_NEIGHBOUR.fullmatch(cell) for cell in row.cells[1:]]
        if len(pairs) > 1 and all(pair and pair[1] in firsts for pair in pairs):
            raise ValueError(
                f"Line {row.line} gives neighbours with weights, such as {row.cells[1]!r}; "
                "save the graph with an edge and its weight in each row."
            )
    if hold_lists([cell for nodes in rows[:200] for cell in nodes[1:]], firsts):
        rows = [[a, *(b for cell in rest for b in split_cell(cell, firsts))] for a, *rest in rows]
    if options.header or options.header is None and _has_titles(rows, layout):
        layout.notes.append(f"Took {some(rows.pop(0))} as the header.")
    cells = [node for nodes in rows for node in nodes]
    ids = iter(typed_ids(without_float_ids(cells, layout.notes)))
    neighbours: dict[Hashable, list[Hashable]] = {}
    for nodes in rows:
        neighbours.setdefault(next(ids), []).extend(next(ids) for _ in nodes[1:])
    links = neighbour_links(neighbours, options)
    links.notes = [*layout.notes, "Took each row as a node and its neighbours.", *links.notes]
    links.directed = read_declarations(layout.comments).directed
    return links


def _has_titles(rows: list[list[str]], layout: Layout) -> bool:
    """Whether the first row is words that occur nowhere else. Above names, that is ambiguous."""
    below = {node for nodes in rows[1:] for node in nodes}
    if not below or len(rows[0]) < 2 or any(is_number(x) or x in below for x in rows[0]):
        return False
    if all(map(is_number, below)) or are_edge_titles(rows[0]) or re.match(TITLES, rows[0][1]):
        return True
    raise ValueError(
        f"Line {layout.sample[0].line} may be a header, as {some(rows[0])} occur nowhere else; "
        "pass header=True if it is, or header=False if it lists nodes."
    )


def _below_title(layout: Layout) -> list[Row]:
    least = max(layout.width - 1, 2)
    top = next((i for i, row in enumerate(layout.sample) if len(row.cells) >= least), 0)
    return layout.sample[top:]


def _is_value(cell: str) -> bool:
    return is_number(cell) or cell.lower() in (*MISSING, "true", "false")


def is_matrix(layout: Layout) -> bool:
    top, *rest = rows = [row.cells for row in _below_title(layout)]
    if not rest or read_declarations(layout.comments).weighted is not None:
        return False
    labels, width = [cells[0] for cells in rest], max(map(len, rows))
    values = [cell for cells in rest for cell in cells[1:]]
    if len(set(labels)) > 3 and top[1 : len(labels) + 1] == labels:
        return True
    if sum(map(_is_value, values)) < 0.8 * len(values) or width < 3:
        return False
    if all(map(is_number, top[1:] + labels)) and top[0] and _is_value(top[0]):
        return _is_bare_matrix(layout, rows)
    distinct = len(set(labels)) == len(labels)
    if distinct and len(labels) > 1 and set(labels) <= set(top):
        return True
    if are_edge_titles(top) or named_ends(rest[0]):
        return False
    if not top[0]:  # a corner, unless it heads the row numbers that pandas and R write
        binary = width > 3 and set(values) <= {"0", "1"}
        return width > 4 or binary or not all(map(is_number, labels))
    has_zeros = sum(cell in ("0", "0.0", "") for cell in values) > len(values) / 4
    if all(map(is_number, labels)):  # no row labels
        return width > 10 or len(rest) == len(top) and (has_zeros or width > 4)
    return distinct and (width > 4 or width > 3 and has_zeros)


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
    grid = np.nan_to_num(grid)
    return bool(not grid.diagonal().any() or (grid[:, :2] % 1).any() or (grid == grid.T).all())


def dense_links(layout: Layout, options: FileOptions) -> Links:
    """A grid of numbers, with or without a row and a column of labels."""
    rows = _below_title(layout)
    top = rows[0]
    has_header, has_labels, width = _margins([row.cells for row in rows], options.header)
    body = rows[has_header:]
    if not body:
        raise ValueError("The matrix has a header but no rows; check that it is the one you meant.")
    labels, values = _grid(layout, body[0].line, width, has_labels, options)

    if above := layout.sample.index(top):
        layout.notes.append(f"Skipped {count(above, 'line')} above the matrix.")
    if not has_header and not has_labels:
        if len(values) == width + 1 == len(set(top.cells)) + 1 and options.two_mode is None:
            raise ValueError(
                f"Line {top.line} may hold the matrix's labels; pass header=True if so, or "
                "two_mode=True if its rows and columns are two sets of nodes."
            )
        links = matrix_links(values, options)
    else:
        titles = top.cells[-values.shape[1] :] if has_header else []
        if not (labels and titles):
            check_square(values.shape, options)
        if options.two_mode is True:
            labels = labels or [*map(str, range(len(values)))]
            titles = titles or [*map(str, range(values.shape[1]))]
        ids = typed_ids((labels or titles) + (titles or labels))
        links = labelled_matrix_links(values, ids[: len(values)], ids[len(values) :], options)
    links.notes = [*layout.notes, "Took the table as an adjacency matrix.", *links.notes]
    return links


def _margins(rows: list[list[str]], header: bool | None) -> tuple[bool, bool, int]:
    """Whether a matrix has a header and a column of labels, and the number of cells in a row."""
    top, *rest = rows
    firsts = [cells[0] for cells in rest]
    no_corner = bool(rest) and len(rest[0]) > len(top)  # as R writes it
    # A bare symmetric matrix also has its first row as its first column, under a number.
    agree = top[1 : len(firsts) + 1] == firsts and bool(header or not _is_value(top[0]))
    in_both = not top[0] or no_corner or agree
    if header is None:
        header = in_both or not all(map(_is_value, top[1:]))
    has_labels = header and in_both or not all(map(_is_value, firsts))
    return header, has_labels, len(top) + (header and no_corner)


def _grid(
    layout: Layout, line: int, width: int, has_labels: bool, options: FileOptions
) -> tuple[list[str], np.ndarray]:
    text, spaced = decode(layout.data, layout.offset(line)), layout.separator == " "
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
    frame = frame.replace({r"(?i)^true$": "1", r"(?i)^false$": "0"}, regex=True)
    words = frame.select_dtypes(exclude=["number", "bool"])
    values = frame.drop(columns=words.columns).reindex(columns=frame.columns).to_numpy(float, True)
    cells = map(str, words.fillna("").to_numpy().ravel())
    parsed = numbers(cells, options.decimal, layout.where).reshape(words.shape)
    values[:, frame.columns.isin(words.columns)] = parsed
    zeros = np.nonzero(values == 0)
    if _is_half_blank(blank):
        values = np.where(blank, values.T, values)
        layout.notes.append("Took the blank triangle as the mirror of the other.")
    elif blank.any() and not options.nan_is_unknown and (zeros[0] == zeros[1]).all():
        values[blank] = 0
        layout.notes.append(f"Took {count(int(blank.sum()), 'blank cell')} as no edge.")
    return labels, values


def _is_half_blank(blank: np.ndarray) -> bool:
    """Whether one side of the diagonal is blank and the other full, as in a correlation table."""
    if not blank.shape[0] == blank.shape[1] > 2:
        return False
    below = np.tri(len(blank), k=-1, dtype=bool)
    return any(half[below].all() and not half.T[below].any() for half in (blank, blank.T))
