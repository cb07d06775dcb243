"""Other formats that would pass for edge lists."""

import re
from itertools import pairwise

from .layout import Layout

COMMENTED = {
    # Twice: "# node", then lines with a neighbour and perhaps a weight.
    "LGL, in which each # line names a node": (
        rb"((\s*# \S++[ \t\r]*\n)++(\s*+[^#\s]++([ \t]+[\d.eE+-]++)?[ \t\r]*\n)++){2}"
    ),
    "TGF, in which # parts the nodes from the edges": rb"[01] .*\n[12] ([^#\n].*\n)++#\s*\n\d",
}
CONVERT = "save it as GraphML or with an edge in each row"


def check_blocks(layout: Layout, start: bytes) -> None:
    """Refuse the formats in which one line gives its meaning to the lines below it."""
    for name, opening in COMMENTED.items():
        if re.match(opening, start):
            raise ValueError(
                f"This looks like {name}; {CONVERT}, or pass format='edges' if # starts a comment."
            )
    rows = [row.cells for row in layout.sample]
    heads = [i for i, cells in enumerate(rows) if len(cells) == 2 and cells[1].isdecimal()]
    if heads[:1] != [0] or len(heads) == len(rows):
        return
    counted = all(rows[at][1] == str(end - at - 1) for at, end in pairwise(heads))
    if counted and (len(heads) > 2 or any(c.startswith("{") for row in rows for c in row[1:2])):
        raise ValueError(
            "This looks like a multiline adjacency list, in which a node and its number of "
            f"neighbours head each group of lines; {CONVERT}, or pass format= if it is not one."
        )


def split_cell(cell: str, nodes: set[str]) -> list[str]:
    """The ids in a cell such as "Ann, Bo" or "['Ann', 'Bo']". Spaces part only known nodes."""
    if cell in nodes:
        return [cell]
    parts = [part.strip(" '\"") for part in re.split("[,;|]", cell.strip("[]{}"))]
    if len(parts) == 1 and parts[0] not in nodes and nodes.issuperset(parts[0].split()):
        return parts[0].split()
    return [*filter(None, parts)]


def hold_lists(cells: list[str], nodes: set[str]) -> bool:
    """Whether the cells beside distinct `nodes` list neighbours, and are not names with commas."""
    lists = [split_cell(cell, nodes) for cell in set(cells)]
    parts = [part for ids in lists if len(ids) > 1 for part in ids]
    # In a two-mode list the parts are not among the nodes, but they recur in lists of any length.
    varied = len(set(map(len, lists))) > 2 and len(parts) > max(len(set(parts)), len(cells))
    return varied or 2 * sum(part in nodes for part in parts) > max(len(parts), len(cells) / 2)
