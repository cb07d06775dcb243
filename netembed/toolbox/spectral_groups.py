"""Spectral clustering: from a graph to its groups in one call."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from netembed.graph.adapters import as_graph
from netembed.graph.core import Graph
from netembed.toolbox.checks import check_counts, check_edges, check_seed
from netembed.toolbox.clustering import cluster_points
from netembed.toolbox.points import unit_rows
from netembed.toolbox.spectral import laplacian


@dataclass(frozen=True, eq=False)
class SpectralGroups:
    """Nodes divided into groups.

    Attributes:
        nodes: The ids; row i belongs to `nodes[i]`.
        labels: (n,) each node's group, from 0, or -1 for an isolated node.
        embedding: The unit-length rows that were clustered.
        notes: What was chosen, and why.
    """

    nodes: list[Hashable]
    labels: np.ndarray
    embedding: np.ndarray
    notes: tuple[str, ...]


def spectral_clustering(
    graph: Any,
    k: int | None = None,
    method: str = "kmeans",
    *,
    form: str | None = None,
    seed: int = 0,
) -> SpectralGroups:
    """Cluster the unit-length rows of a k-dimensional Laplacian embedding.

    Args:
        graph: Anything that `as_graph` takes.
        k: By default the Bethe Hessian's count, or the elbow for a weighted or directed graph.
        method: "kmeans", "gmm" or "kmedoids".
        form: A form of the Laplacian. By default the "regularised" one, which ignores dangling
            trees, and the "normalised" one, which follows long, thin groups, are both tried, and
            the groups whose modularity is further from zero are kept.
        seed: The same seed gives the same groups.
    """
    graph = as_graph(graph)
    check_seed(seed)
    check_edges(graph)
    notes, linked = graph.notes, ~graph.isolated
    if k is None:
        select = "elbow" if graph.weighted or graph.directed else "bethe"
        guide = laplacian(graph, None, seed, form="regularised", select=select)
        k, notes = guide.dim // (2 if graph.directed else 1), notes + guide.notes
    check_counts(k=k)
    if k > linked.sum():
        raise ValueError(f"k={k} is more than the linked nodes: the maximum is {linked.sum()}.")
    second = graph.second_mode
    smaller_set = k if second is None else min(second.sum(), (~second).sum())

    def attempt(form: str) -> SpectralGroups:
        # The plain form has already left out the constant.
        dim = np.clip(k - (form == "plain"), 1, smaller_set)
        spectral = laplacian(graph, int(dim), seed, form=form, scaled=False)
        rows, labels = unit_rows(spectral.embedding), np.full(graph.n_nodes, -1)
        labels[linked] = cluster_points(rows[linked], k, method, seed=seed).labels
        return SpectralGroups(
            list(graph.nodes), labels, rows, (*notes, f"Used the {form} Laplacian.")
        )

    attempts = map(attempt, ["regularised", "normalised"] if form is None else [form])
    return max(attempts, key=lambda groups: abs(modularity(graph, groups.labels)))


def modularity(graph: Graph, labels: np.ndarray) -> float:
    """The share of the weight within groups, less the share that the degrees alone would give."""
    arcs = graph.adjacency.tocoo()
    share, source, target = arcs.data / arcs.data.sum(), labels[arcs.row], labels[arcs.col]
    sent, received = (np.bincount(end, share, labels.max() + 1) for end in (source, target))
    return float(share[source == target].sum() - sent @ received)
