"""Placing nodes that were not in the fit."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from netembed.fitting.result import Result
from netembed.graph.adapters import as_graph
from netembed.graph.core import Graph
from netembed.graph.ids import NodeIndex, distinct_ids
from netembed.graph.messages import count, some
from netembed.model.network import weight_scale
from netembed.toolbox.checks import check_seed

from .conditional import sample_new_nodes
from .draws import check_result


@dataclass(frozen=True, eq=False, repr=False)
class NewNodes:
    """Nodes placed beside a fit's own.

    Attributes:
        nodes: The new ids; row i belongs to `nodes[i]`.
        draws: (chain, draw, new, dim) positions, each given the same draw of the fit.
        offsets: (chain, draw, new, kinds), as in a `Result`.
        unanchored: The new ids with no path to a fitted node. The edges do not say where they are.
        notes: What a user should know.
        graph: The fitted graph with the new nodes last.
        base: The fit that they were added to.
    """

    nodes: list[Hashable]
    draws: np.ndarray
    offsets: np.ndarray
    unanchored: tuple[Hashable, ...]
    notes: tuple[str, ...]
    graph: Graph
    base: Result

    @cached_property
    def embedding(self) -> np.ndarray:
        """(new, dim): the posterior mean."""
        return self.draws.mean(axis=(0, 1))

    @cached_property
    def result(self) -> Result:
        """The fit with the new nodes last, for any function that takes a fit."""
        return replace(
            self.base,
            graph=self.graph,
            draws=np.concatenate([self.base.draws, self.draws], axis=2),
            offsets=np.concatenate([self.base.offsets, self.offsets], axis=2),
            notes=(*self.base.notes, f"Added {count(len(self.nodes), 'node')} after the fit."),
        )

    def __repr__(self) -> str:
        head = f"NewNodes({count(len(self.nodes), 'node')}, dim={self.base.dim})"
        return "\n  ".join([head, *self.notes])


def embed_new(
    result: Result,
    edges: Any,
    *,
    nodes: Iterable[Hashable] | None = None,
    attributes: Any = None,
    seed: int = 0,
) -> NewNodes:
    """Draw positions for new nodes from their edges, with the fitted nodes and θ left as they are.

    Args:
        result: A fit with tied outputs, as by default.
        edges: Pairs of ids, or anything else that `as_graph` takes, with weights if the fit has
            them. A new node's other pairs count as non-edges.
        nodes: The new ids, in the order wanted. By default every id that the fit lacks is new;
            with this, any other such id is an error, and a node may have no edge.
        attributes: The new nodes' attributes, in the form that `fit` was given.
        seed: The same seed gives the same result on one machine.
    """
    check_result(result, "embed_new")
    check_seed(seed)
    if result.config.output == "free":
        raise ValueError(
            "Free output units need weights of their own for every node, so none can be added: "
            "fit the larger graph, or use the default Config."
        )
    old = result.graph
    nodes = None if nodes is None else list(nodes)
    # Nodes that attributes alone place come with no edges, and an empty graph is refused.
    bare = isinstance(edges, list | tuple) and not edges
    added = as_graph(edges, directed=old.directed, nodes=nodes if bare else None)
    new = _new_ids(old, added, nodes)
    graph, notes = _merge(old, added, new)
    if old.attributes is not None:
        graph = replace(graph, attributes=old.attributes.with_nodes(new, attributes))
    elif attributes is not None:
        raise ValueError("This fit has no attributes to compare with: pass them to fit as well.")
    parts = connected_components(graph.adjacency, directed=False)[1]
    anchored = np.isin(parts[old.n_nodes :], parts[: old.n_nodes])
    unanchored = tuple(node for node, held in zip(new, anchored, strict=True) if not held)
    if nodes is None and not anchored.any():
        raise ValueError(
            f"None of the new ids {some(new)} is linked to a fitted node. Give neighbours' ids "
            f"with the type they have in the fit: {some(old.nodes, 3)}"
        )
    if unanchored:
        notes.append(
            f"No path leads to a fitted node from {count(len(unanchored), 'new node')}, so the "
            f"edges do not place them: {some(unanchored)}"
        )
    if old.second_mode is not None:
        graph = replace(graph, second_mode=_modes(graph, old.second_mode))
    draws, offsets = sample_new_nodes(result, graph, np.random.default_rng(seed))
    return NewNodes(new, draws, offsets, unanchored, tuple(notes), graph, result)


def _new_ids(old: Graph, added: Graph, nodes: Iterable[Hashable] | None) -> list[Hashable]:
    absent = [added.nodes[row] for row in np.flatnonzero(old.index.find(added.nodes) < 0)]
    new = absent if nodes is None else distinct_ids(nodes, "nodes")
    if not new:
        raise ValueError("No id is new to the fit: give the edges of a node that it lacks.")
    if fitted := [new[row] for row in np.flatnonzero(old.index.find(new) >= 0)]:
        raise ValueError(f"The fit already has {some(fitted)}: leave that out of nodes.")
    if unknown := [absent[row] for row in np.flatnonzero(NodeIndex(new).find(absent) < 0)]:
        raise ValueError(
            f"The neighbours {some(unknown)} are neither fitted nor new: add them to nodes, or "
            "remove their edges."
        )
    return new


def _merge(old: Graph, added: Graph, new: list[Hashable]) -> tuple[Graph, list[str]]:
    """The old graph and the added edges that touch a new node, with notes."""
    n, everyone = old.n_nodes, old.nodes + new
    shape, row = (len(everyone), len(everyone)), NodeIndex(everyone).rows(added.nodes)
    notes = [note for note in added.notes if "undirected" not in note]

    def joined(before: Any, more: Any) -> sp.csr_array:
        before, more = (sp.coo_array(shape if part is None else part) for part in (before, more))
        source, target = row[more.row], row[more.col]
        used = np.maximum(source, target) >= n
        cells = np.r_[before.row, source[used]], np.r_[before.col, target[used]]
        return sp.csr_array((np.r_[before.data, more.data[used]], cells), shape).sorted_indices()

    if weight_scale(old) is not None and added.n_edges and not added.weighted:
        # A weight of exactly 1 is common in counts, so this is no refusal.
        notes.append("Every new edge has weight 1; to give weights, write (a, b, weight).")
    links = added.adjacency
    if added.weighted and not old.weighted:
        links = links.astype(bool).astype(links.dtype)
        notes.append("Did not use the new edges' weights, as the fit has none.")
    observed = old.unknown is None and added.unknown is None
    graph = replace(
        old,
        nodes=everyone,
        adjacency=joined(old.adjacency, links),
        unknown=None if observed else joined(old.unknown, added.unknown),
    )
    if skipped := old.n_edges + added.n_edges - graph.n_edges:
        notes.append(f"Left out {count(skipped, 'edge')} between fitted nodes, which do not move.")
    return graph, notes


def _modes(graph: Graph, fitted: np.ndarray) -> np.ndarray:
    """Put each new node in the set opposite to its neighbours'; without any, in the first."""
    links = (graph.adjacency + graph.adjacency.T).astype(bool).astype(float)
    sign = np.r_[np.where(fitted, 1, -1), np.zeros(graph.n_nodes - len(fitted), int)]
    while len(open_rows := np.flatnonzero(sign == 0)):
        votes = links[open_rows] @ sign
        sign[open_rows] = -np.sign(votes)
        if not votes.any():
            sign[open_rows[0]] = -1
    source, target = links.nonzero()
    if len(clash := np.flatnonzero(sign[source] == sign[target])):
        raise ValueError(
            f"The new node {graph.nodes[source[clash[-1]]]!r} has neighbours in both sets of a "
            "two-mode graph: link it to one set only."
        )
    return sign > 0
