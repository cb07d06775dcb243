"""Refuse the rows of an edge list that would pass for edges: titles, counts and footnotes."""

import re
from collections.abc import Hashable
from typing import Any

import numpy as np

from ..columns import is_number
from ..links import Links
from ..messages import some
from ..options import FileOptions
from .layout import Layout, Row

# A last line with a blank one above it.
FOOTNOTE = re.compile(rb"\n[ \t\r,;]*\n([^\n]*\w[^\n]*)[\s,;]*\Z")


def check_first_row(
    links: Links, layout: Layout, first: Row, titles: list[Hashable], options: FileOptions
) -> None:
    """Without a header, the first row may be the graph's size, or titles of an unknown kind."""
    if options.header is not None or isinstance(titles[0], str):
        return
    m = len(links.source)
    if _counts_the_rest(links, first.cells):
        raise ValueError(
            f"Line {first.line} looks like the numbers of nodes and edges; "
            "pass header=True to skip it, or header=False if it is an edge."
        )
    ends = [links.nodes[column[0]] for column in (links.source, links.target)]
    is_word = any(isinstance(end, str) and re.fullmatch(r"\D{2,}", end) for end in ends)
    # pandas gives the title 0 to a column that has none.
    from_pandas = first.cells[2:] == ["0"] and not is_number(first.cells[0])
    like_titles = from_pandas or is_word and not any(map(is_number, first.cells[2:]))
    if not like_titles or not (lone := _lone(links))[0]:
        return
    if 4 * lone.sum() < m:
        raise ValueError(
            f"Line {first.line} may be a header, as {some(ends)} occur nowhere else; "
            "pass header=True if it is, or header=False if it is an edge."
        )
    layout.notes.append(f"Took {some(ends)} as an edge; header=True if they are titles.")


def _counts_the_rest(links: Links, cells: list[str]) -> bool:
    """Whether a first row such as "nodes edges" or "rows columns edges" fits the rows below."""
    m = len(links.source) - 1
    if m < 2 or len(cells) > 3 or not all(re.fullmatch("[0-9]{1,18}", cell) for cell in cells):
        return False
    *sizes, n_edges = map(int, cells)
    if m > 20 and sizes == [m]:  # a short list would often fit rarer forms by chance
        sizes, n_edges = [n_edges], m
    if n_edges != m and not (m > 20 and 2 * n_edges == m):
        return False
    ends = [links.source[1:], links.target[1:]]
    for size, rows in zip(sizes, ends if len(sizes) > 1 else [np.r_[*ends]], strict=True):
        ids: list[Any] = [links.nodes[row] for row in np.unique(rows)]
        if size < len(ids) or isinstance(ids[0], int) and size < max(ids):
            return False
    return True


def check_later_rows(
    links: Links, layout: Layout, first: Row, names: list[Hashable], titles: list[Hashable]
) -> None:
    """Refuse the header again, and a note below the table."""
    if not isinstance(links.nodes[0], str):
        return
    if isinstance(titles[0], str) and all(title in links.nodes for title in titles):
        row = layout.find(lambda cells: cells == names, first.line)
        if row:
            raise ValueError(f"Line {row.line} repeats the header; remove it, or header=False.")
    note = FOOTNOTE.search(layout.data[-1000:])
    single_spaced = len(layout.sample) > 4 and layout.sample[3].line == layout.sample[2].line + 1
    if note and single_spaced and (lone := _lone(links))[-1] and lone.sum() == 1:
        raise ValueError(
            f"The last line, {note[1].decode().strip()[:60]!r}, may be a note; start it with #, "
            "or remove the blank line above it if it is an edge."
        )


def _lone(links: Links) -> np.ndarray:
    """True for each record whose two nodes are in no other."""
    n = len(links.nodes)
    once = np.bincount(links.source, minlength=n) + np.bincount(links.target, minlength=n) == 1
    return once[links.source] & once[links.target]
