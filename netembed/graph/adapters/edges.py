"""Edges given as columns of ids, as a list of tuples or in PyTorch Geometric's layout."""

__lazy_modules__ = ["pandas"]

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..ids import id_array, number_ids
from ..links import Links, check_size
from ..messages import count, some
from ..options import Options
from ..weights import as_weights, note_weight_field, weight_field
from .matrices import name_two_modes, take_direction_from_symmetry


def column_links(
    source: np.ndarray, target: np.ndarray, options: Options, ids: list[Hashable] | None = None
) -> Links:
    """Number two columns of ids: together, or each as a set of its own if two-mode.

    With `ids`, the columns hold positions in that list.
    """
    if options.two_mode is not True:
        if ids is None:
            ids, (source, target) = number_ids(source, target)
        return Links(ids, source, target)
    first, (source,) = number_ids(source)
    second, (target,) = number_ids(target)
    if ids is not None:
        first, second = (id_array(ids)[np.array(side, int)].tolist() for side in (first, second))
    links = Links([], source, target + len(first))
    name_two_modes(links, first, second)
    return links


def checked_ids(values: Any) -> np.ndarray:
    """A column of ids with none missing. Whole numbers stored as floats become integers."""
    ids = id_array(values)
    if ids.dtype.kind == "i":
        return ids

    if (missing := pd.isna(ids)).any():
        raise ValueError(
            f"The edge at position {missing.argmax()} lacks an id; fill it in or remove the edge. "
            "If pandas took an id such as 'NA' for a gap, read with keep_default_na=False."
        )
    if pd.api.types.infer_dtype(ids) == "floating" and all(x.is_integer() for x in ids):
        if np.abs(ids).max() > 2**53:
            raise ValueError("Ids this large lose digits as floats; load them as integers or text.")
        return ids.astype(np.int64)
    return ids


def tuple_links(edges: Iterable[Any], options: Options) -> Links:
    """Edges as (a, b), (a, b, weight) or (a, b, attributes)."""
    edges = list(edges)
    for edge in edges:
        if not isinstance(edge, tuple | list | np.ndarray) or len(edge) not in (2, 3):
            raise ValueError(f"{some([edge])} is not an edge; give (a, b) or (a, b, weight).")
    source, target = (checked_ids([edge[end] for edge in edges]) for end in (0, 1))
    links = column_links(source, target, options)
    extras: Iterable[Any] = (edge[2] if len(edge) == 3 else {} for edge in edges)
    attributes = [extra if isinstance(extra, Mapping) else {"weight": extra} for extra in extras]
    weigh_by_attribute(links, attributes, options)
    return links


def neighbour_links(neighbours: Mapping[Any, Any], options: Options) -> Links:
    """Each node's neighbours, as a list or as a dict of their weights or attributes."""
    edges: list[tuple[Any, ...]] = []
    for node, others in neighbours.items():
        if isinstance(others, str) or not isinstance(others, Iterable):
            raise ValueError(f"A dict must map each node to its neighbours, not to {others!r}.")
        extras = others.items() if isinstance(others, Mapping) else zip(others)
        edges += [(node, *extra) for extra in extras]
    links = tuple_links(edges, options)
    linked = {end for edge in edges for end in edge[: 1 if options.two_mode is True else 2]}
    if lone := [node for node in id_array(neighbours).tolist() if node not in linked]:
        if options.two_mode is True and links.nodes and links.nodes[0] not in linked:
            lone = [("source", node) for node in lone]
        nodes = id_array(dict.fromkeys(links.nodes + lone))
        links.renumber((np.sort(nodes) if nodes.dtype.kind == "i" else nodes).tolist())
    return links


def weigh_by_attribute(
    links: Links, attributes: Sequence[Mapping[Any, Any]], options: Options, default: Any = None
) -> None:
    """Take the weights from each record's attributes, and note the attributes left unused."""
    names: dict[Hashable, None] = {name: None for record in attributes for name in record}
    field = weight_field(names, options)
    if field is not None:
        links.weight = as_weights([record.get(field, default) for record in attributes])
        if default is not None and (gaps := sum(field not in record for record in attributes)):
            links.notes.append(f"Gave the default weight {default:g} to {count(gaps, 'edge')}.")
    links.notes += note_weight_field(field, names, options)


def edge_index_links(data: Any, options: Options) -> Links:
    """A (2, m) array of positions, or an object or dict that holds one as `edge_index`."""
    get = data.get if isinstance(data, Mapping) else lambda name: getattr(data, name, None)
    index = to_numpy(data if get("edge_index") is None else get("edge_index"))
    if index.ndim != 2 or len(index) != 2 or index.dtype.kind not in "iu" or (index < 0).any():
        raise ValueError(
            f"edge_index must be a (2, m) array of node numbers from 0, not {index.dtype} of "
            f"shape {index.shape} or negative; for other ids give a list of pairs."
        )
    n_used = int(index.max()) + 1 if index.size else 0
    n = int(get("num_nodes") or n_used)
    check_size(n)
    if n < n_used:
        raise ValueError(f"edge_index names node {n_used - 1} but num_nodes is {n}; correct it.")
    if options.two_mode is True:
        links = column_links(id_array(index[0]), id_array(index[1]), options)
    else:
        links = Links(list(range(n)), *index.astype(np.int32))

    names = dict.fromkeys(["edge_weight", "edge_attr", options.weight_name])
    fields = [name for name in names if isinstance(name, str) and get(name) is not None]
    if (field := weight_field(fields, options)) is not None:
        links.weight = as_weights(to_numpy(get(field))).ravel()
        if len(links.weight) != index.shape[1]:
            raise ValueError(
                f"{field} must hold one number per edge; pass weight=False to skip it."
            )
    elif fields and options.weight is None:
        links.notes.append("Unweighted: did not use edge_attr; weight='edge_attr' uses it.")
    if links.second_mode is None and not options.directed:
        take_direction_from_symmetry(links)
    return links


def to_numpy(array: Any) -> np.ndarray:
    """Any array as NumPy's. A torch tensor is known by its methods, so torch is not imported."""
    return np.asanyarray(array.detach().cpu().numpy() if hasattr(array, "detach") else array)
