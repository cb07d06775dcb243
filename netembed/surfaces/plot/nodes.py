"""The nodes: at their positions with their credible regions, or as a network."""

__lazy_modules__ = ["networkx"]

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke

from netembed.fitting.result import Result
from netembed.graph.adapters import as_graph
from netembed.graph.core import Graph
from netembed.graph.ids import NodeIndex
from netembed.inference.draws import spaced
from netembed.inference.links import edge_rows
from netembed.toolbox.checks import check_positive

from ..palette import FAINT, INK, group_colour
from ..tables import check_embedded, group_codes, labels_for
from ..views import flat_view
from .style import legend, literal, prepare

# More ellipses or intervals than these hide each other.
ELLIPSES, INTERVALS = 10, 200
MAX_EDGES, MAX_LEGEND = 50_000, 15
# A force-directed layout takes time in proportion to the square of the nodes.
MAX_SPRING, GRAVITY = 2000, 0.04
SIZE = (6.4, 4.8)


def embedding(
    source: Any,
    groups: Any = None,
    *,
    axes: Sequence[int] | None = None,
    level: float = 0.9,
    regions: int | None = None,
    highlight: Iterable[Hashable] = (),
    ax: Axes | None = None,
) -> Axes:
    """The nodes' positions, with credible regions if `source` is a fit.

    Below two dimensions, the number of neighbours takes the place of a missing one.

    Args:
        source: What `fit` or `embed` returned.
        groups: The colours: what `cluster` returned, a mapping by id, or a label for each row.
        axes: The two dimensions to show, counted from 0. By default the first two.
        level: The probability that a region holds its node.
        regions: How many nodes, evenly spaced along the first axis, get their region. By default
            10, or 200 in one dimension, or none if `highlight` is given.
        highlight: Ids to name and to give their regions.
        ax: The axes to draw on.
    """
    check_embedded(source)
    check_positive(regions=regions or 0, or_zero=True)
    view = flat_view(source, axes, level)
    marked, (codes, names) = NodeIndex(source.nodes).rows(highlight), _codes(source.nodes, groups)
    ax = prepare(ax, *view.titles, SIZE)
    if regions is None:
        regions = 0 if len(marked) else INTERVALS if view.y_ticks else ELLIPSES
    rows = np.union1d(marked, np.argsort(view.points[:, 0])[spaced(int(regions), len(codes))])
    if view.semi_axes is not None and len(rows):
        _draw_regions(ax, view.points[rows], view.semi_axes[rows], codes[rows])
    _draw_nodes(ax, view.points, codes, names, getattr(source, "graph", None))
    _name_nodes(ax, source.nodes, view.points, marked)
    if view.y_ticks:
        limits = ax.get_ylim()
        ax.set_yticks(list(view.y_ticks.values()), list(view.y_ticks))
        ax.set_ylim(limits)
    return ax


def network(
    source: Any,
    groups: Any = None,
    *,
    positions: Any = None,
    highlight: Iterable[Hashable] = (),
    ax: Axes | None = None,
) -> Axes:
    """The nodes and up to 50,000 of the edges. Direction and weight are not drawn.

    Args:
        source: A fit, or anything that `as_graph` takes.
        groups: The colours: what `cluster` returned, a mapping by id, or a label for each row.
        positions: (n, 2) points, or a mapping from ids to points. By default a force-directed
            layout, or beyond 2,000 nodes the fit's first two dimensions.
        highlight: Ids to name.
        ax: The axes to draw on.
    """
    graph = source.graph if isinstance(source, Result) else as_graph(source)
    marked, (codes, names) = graph.rows(highlight), _codes(graph.nodes, groups)
    edges = np.random.default_rng(0).permutation(edge_rows(graph))[:MAX_EDGES]
    if isinstance(positions, Mapping):
        positions = [positions.get(node, (np.nan, np.nan)) for node in graph.nodes]
    points = _layout(source, graph, edges) if positions is None else np.asarray(positions, float)
    if points.shape != (graph.n_nodes, 2) or not np.isfinite(points).all():
        raise ValueError(f"positions= needs two numbers for each of the {graph.n_nodes:,} nodes.")
    ax = prepare(ax, "", "", SIZE)
    alpha = float(np.clip(20 / np.sqrt(len(edges) + 1), 0.08, 0.8))
    lines = LineCollection(list(points[edges]), colors=FAINT, lw=0.7, alpha=alpha, zorder=1)
    ax.add_collection(lines)
    _draw_nodes(ax, points, codes, names, graph)
    _name_nodes(ax, graph.nodes, points, marked)
    ax.set_axis_off()
    return ax


def _layout(source: Any, graph: Graph, edges: np.ndarray) -> np.ndarray:
    if graph.n_nodes <= MAX_SPRING:
        plain = nx.empty_graph(graph.n_nodes)
        plain.add_edges_from(edges.tolist())
        # A faint pull towards a hidden node keeps small components from drifting far away.
        plain.add_weighted_edges_from((-1, row, GRAVITY) for row in range(graph.n_nodes))
        return np.array(list(nx.spring_layout(plain, seed=0, iterations=100).values()))[:-1]
    if isinstance(source, Result):
        return flat_view(source).points
    raise ValueError(
        f"A layout of {graph.n_nodes:,} nodes is past the limit of {MAX_SPRING:,}: pass a fit in "
        "place of the graph, or positions=."
    )


def _codes(nodes: list[Hashable], groups: Any) -> tuple[np.ndarray, list[Any]]:
    if groups is None:
        return np.zeros(len(nodes), int), []
    return group_codes(labels_for(nodes, groups))


def _colours(codes: np.ndarray, alpha: float = 1.0) -> np.ndarray:
    palette = [group_colour(code) for code in range(-1, codes.max() + 1)]
    return to_rgba_array(palette, alpha)[codes + 1]


def _draw_regions(ax: Axes, centres: np.ndarray, semi_axes: np.ndarray, codes: np.ndarray) -> None:
    angles = np.linspace(0, 2 * np.pi, 65)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    outlines = centres[:, None] + circle @ semi_axes.swapaxes(1, 2)
    strength = min(1.0, 4 / np.sqrt(len(centres)))
    fill, line = (_colours(codes, share * strength) for share in (0.05, 0.7))
    ax.add_collection(PolyCollection(list(outlines), fc=fill, ec=line, lw=0.9))
    if len(centres) <= ELLIPSES:
        ax.scatter(centres[:, 0], centres[:, 1], s=5, color=INK, linewidths=0, zorder=3)


def _draw_nodes(
    ax: Axes, points: np.ndarray, codes: np.ndarray, names: list[Any], graph: Graph | None
) -> None:
    n = len(points)
    second = np.zeros(n, bool) if graph is None or graph.second_mode is None else graph.second_mode
    for rows, marker in ((~second, "o"), (second, "s")):
        if rows.any():
            ax.scatter(
                points[rows, 0],
                points[rows, 1],
                s=np.clip(400 / np.sqrt(n), 1, 48),
                c=_colours(codes[rows]),
                marker=marker,
                edgecolors="white",
                linewidths=0.5 if n <= 1000 else 0,
                rasterized=n > 10_000,
                zorder=2,
            )
    if 1 < len(names) <= MAX_LEGEND:
        dots = [Line2D([], [], marker="o", ls="", c=group_colour(k)) for k in range(len(names))]
        place = {"loc": "upper left", "bbox_to_anchor": (1, 1), "handletextpad": 0.1}
        legend(ax, dots, list(map(literal, names)), title="Group", **place)


def _name_nodes(ax: Axes, nodes: list[Hashable], points: np.ndarray, rows: np.ndarray) -> None:
    for row in rows:
        x, y = points[row]
        ax.scatter(x, y, s=60, facecolors="none", edgecolors=INK, zorder=3)
        name = ax.annotate(literal(nodes[row]), (x, y), (6, 5), textcoords="offset points")
        name.set(
            color=INK, fontsize="small", path_effects=[withStroke(linewidth=2.5, foreground="w")]
        )
