"""Graphs whose nodes and edges carry attributes, as in GML, GraphML, GEXF and Pajek."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..adapters.edges import weigh_by_attribute
from ..adapters.networkx_graphs import take_bipartite_attribute
from ..links import Links
from ..messages import count, some
from ..options import FileOptions
from .values import typed_ids


@dataclass
class Attributed:
    """Nodes by their id in the file, and edges as (source, target, is an arc, attributes)."""

    directed: bool
    nodes: dict[Hashable, dict[str, Any]] = field(default_factory=dict)
    edges: list[tuple[Hashable, Hashable, bool, dict[str, Any]]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def links(self, options: FileOptions, label: str = "id", weight: float | None = None) -> Links:
        """`label` and `weight` are the format's defaults for node names and missing weights."""
        row_of = {node: row for row, node in enumerate(self.nodes)}
        ends = [row_of.setdefault(end, len(row_of)) for edge in self.edges for end in edge[:2]]
        if extra := len(row_of) - len(self.nodes):
            self.notes.append(f"Added {count(extra, 'node')} that only an edge mentions.")
        records = [self.nodes.get(node, {}) for node in row_of]
        nodes = node_names([*row_of], records, options, label, self.notes)
        source, target = np.array(ends, np.int32).reshape(-1, 2).T
        links = Links(nodes, source, target, directed=self.directed, notes=self.notes)
        if self.edges:
            links.declare_directions(np.array([edge[2] for edge in self.edges]))
        weigh_by_attribute(links, [edge[3] for edge in self.edges], options, weight)
        take_bipartite_attribute(links, [record.get("bipartite") for record in records], options)
        return links


def node_names(
    ids: list[Hashable],
    records: list[Any],
    options: FileOptions,
    default: str,
    notes: list[str],
) -> list[Hashable]:
    """The labels, if they are wanted and tell all nodes apart, and otherwise the ids."""
    label = options.label or default
    fields: Mapping[str, None] = {name: None for record in records for name in record}
    if label != "id":
        labels = [record.get(label) for record in records]
        names = typed_ids(str(name) for name in labels if name not in (None, ""))
        if len(set(names)) == len(ids):
            return names
        if options.label:
            raise ValueError(
                f"label={label!r} is missing or repeated on some nodes; "
                f"choose from {some(['id', *fields], 20)}."
            )
        if names:
            notes.append("Some labels are missing or repeated, so the nodes go by their ids.")
    elif not options.label and (unused := [f for f in fields if f.lower() in ("label", "name")]):
        notes.append(f"The nodes go by their ids; label={unused[0]!r} uses that attribute instead.")
    names = typed_ids(map(str, ids))
    return names if len(set(names)) == len(ids) else ids
