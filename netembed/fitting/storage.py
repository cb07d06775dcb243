"""Saving a fit as one .npz file of arrays and a JSON header, and loading it again."""

import json
import os
import sys
from collections.abc import Hashable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from netembed.graph.attributes import Attributes
from netembed.graph.core import Graph
from netembed.model.config import SCHEDULES, Config

from .files import checked_arrays, flattened, nested, replacing
from .result import History, Result

FORMAT, VERSION = "netembed fit", 1
RESULT_ARRAYS = ("draws", "offsets", "importance", "information")
CSR_PARTS = ("data", "indices", "indptr")


def save(result: Result, path: str | os.PathLike[str]) -> None:
    """Write a fit, with its graph, to `path`. An old file there stays whole until the new one is.

    Ids may be text, numbers, booleans or tuples of these. A schedule in the settings is saved as
    its last value.
    """
    if not isinstance(result, Result):
        raise ValueError(
            f"save takes the result of fit and then a path, not {type(result).__name__}."
        )
    graph, last_step = result.graph, result.history.step[-1]
    settings = {name: float(result.config.at(name, last_step)) for name in SCHEDULES}
    # A schedule may end at 0, which a Config refuses as a constant.
    settings |= {
        name: max(settings[name], sys.float_info.min) for name in ("step_size", "friction")
    }
    header = {
        "format": FORMAT,
        "version": VERSION,
        "nodes": [_encode_id(node) for node in graph.nodes],
        "graph": {"directed": graph.directed, "weighted": graph.weighted, "notes": graph.notes},
        "config": asdict(result.config) | settings,
        "notes": result.notes,
    }
    tree = {name: getattr(result, name) for name in RESULT_ARRAYS}
    tree |= {"params": result.params, "history": result.history._asdict()}
    for name in ("adjacency", "unknown"):
        if (matrix := getattr(graph, name)) is not None:
            tree[name] = {part: getattr(matrix, part) for part in CSR_PARTS}
    if graph.second_mode is not None:
        tree["second_mode"] = graph.second_mode
    if graph.attributes is not None:
        tree["attributes"] = dict(vars(graph.attributes))
        header["attributes"] = tree["attributes"].pop("columns")
    arrays = flattened(tree, "/")
    # As JSON escapes, two lone surrogates in a row would come back as one character.
    text = json.dumps(
        header | {"arrays": list(arrays)}, ensure_ascii=False, default=np.generic.item
    )
    arrays["header"] = np.frombuffer(text.encode(errors="surrogatepass"), np.uint8)
    with replacing(path) as partial, partial.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def load(path: str | os.PathLike[str]) -> Result:
    """Read a fit that `save` wrote, or the one in a folder that `netembed fit` wrote.

    Nothing in the file is ever run.
    """
    if Path(path).is_dir():
        path = Path(path, "fit.npz")
    complaint = (
        f"{path} is not a whole netembed fit: it was cut short or damaged, or another program "
        "wrote it. Use a file from netembed.save or `netembed fit`."
    )
    with checked_arrays(path, "header", complaint) as arrays:
        header = json.loads(arrays["header"].tobytes())
        if header["format"] != FORMAT:
            raise ValueError("The header is another program's.")
        if header["version"] <= VERSION:
            # The archive's own list of names has no checksum.
            listed = {name: arrays[name] for name in header["arrays"]}
            return _build(header, nested(listed, "/"))
    raise ValueError(
        f"{path} has format version {header['version']}, and this release reads up to "
        f"{VERSION}: upgrade netembed."
    )


def _build(header: Mapping[str, Any], tree: Mapping[str, Any]) -> Result:
    nodes = [_decode_id(node) for node in header["nodes"]]
    if tree["draws"].shape[2:3] != (len(nodes),):
        raise ValueError("The draws do not match the ids.")
    matrices = {
        name: sp.csr_array(tuple(tree[name][part] for part in CSR_PARTS), (len(nodes),) * 2)
        for name in ("adjacency", "unknown")
        if name in tree
    }
    for matrix in matrices.values():
        matrix.check_format()
    facts = header["graph"] | {"notes": tuple(header["graph"]["notes"])}
    if "attributes" in tree:
        facts["attributes"] = Attributes(columns=header["attributes"], **tree["attributes"])
    return Result(
        graph=Graph(nodes, second_mode=tree.get("second_mode"), **matrices, **facts),
        config=Config(**header["config"]),
        params=tree["params"],
        history=History(**tree["history"]),
        notes=tuple(header["notes"]),
        **{name: tree[name] for name in RESULT_ARRAYS},
    )


def _encode_id(node: Hashable) -> Any:
    if type(node) in (str, int, float, bool):
        return node
    if type(node) is tuple:
        return [_encode_id(part) for part in node]
    if isinstance(node, np.generic) and node.dtype.kind in "iufbU":
        return {node.dtype.str: node.item()}
    raise ValueError(
        f"The id {node!r} is a {type(node).__name__}, which a saved fit cannot hold: use text, "
        "numbers or tuples of them, for instance with networkx.relabel_nodes(graph, str)."
    )


def _decode_id(value: Any) -> Hashable:
    if isinstance(value, list):
        return tuple(map(_decode_id, value))
    if isinstance(value, dict):
        ((dtype, item),) = value.items()
        return np.dtype(dtype).type(item)
    return value
