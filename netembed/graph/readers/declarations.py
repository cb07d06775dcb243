"""What the comments of KONECT, Network Repository and SNAP files say about their graph."""

import re
from collections.abc import Hashable
from dataclasses import dataclass

from ..links import Links, check_size
from ..messages import count

DIRECTED = {"asym": True, "directed": True, "sym": False, "undirected": False}
KIND = re.compile(
    r"[%#]+\s*(a?sym|bip|bipartite|(?:un)?directed)\b[ \t,]*"
    r"(?:((?:un|pos|multi|multipos)?weighted|(?:multi)?signed|positive|dynamic)"
    r"|(?:node )?graph|network|$)",
    re.IGNORECASE,
)


@dataclass
class Declared:
    """None where the file is silent. `size` counts edges, first nodes and second nodes."""

    directed: bool | None = None
    weighted: bool | None = None
    two_mode: bool = False
    size: tuple[int, ...] | None = None


def read_declarations(comments: list[str]) -> Declared:
    declared = Declared()
    for comment in comments[:20]:
        if match := re.search(r"Nodes: *(\d{1,99})\s+Edges:", comment):
            check_size(int(match[1]))
        elif match := re.fullmatch(r"%\s*(\d{1,99})\s+(\d{1,99})\s+(\d{1,99})\s*", comment):
            declared.size = tuple(map(int, match.groups()))
            check_size(max(declared.size[1:]))
        elif (match := KIND.match(comment)) and declared.directed is None:
            structure = match[1].lower()
            declared.directed = DIRECTED.get(structure, False)
            declared.two_mode = structure.startswith("bip") and comment.startswith("%")
            if match[2]:
                declared.weighted = match[2].lower() != "unweighted"
    if declared.directed is None:
        declared.size = None  # without KONECT's first line, three numbers could be anything
    return declared


def add_declared_nodes(links: Links, declared: Declared) -> None:
    """KONECT numbers its nodes from 1, so a number that no edge has is an isolated node."""
    if declared.size is None:
        return
    n_edges, *sizes = declared.size
    if len(links.source) < n_edges:
        links.notes.append(
            f"The file declares {count(n_edges, 'edge')} but lists {len(links.source):,}."
        )
    if links.second_mode is None and len(links.nodes) < max(sizes):
        numbers: range | list[Hashable] = range(1, max(sizes) + 1)
        if all(isinstance(node, int) and node in numbers for node in links.nodes):
            links.renumber(list(numbers))
    elif links.second_mode is not None and len(links.nodes) < sum(sizes):
        sides = zip(("source", "target"), sizes, strict=True)
        numbers = [(side, i + 1) for side, size in sides for i in range(size)]
        if set(numbers).issuperset(links.nodes):
            links.renumber(numbers)
            links.second_mode[sizes[0] :] = True
