"""A fit's draws in ArviZ's format."""

from typing import Any

import numpy as np

from netembed.fitting.result import Result
from netembed.graph.ids import id_array
from netembed.inference.draws import check_result

DIMS = {"z": ["node", "dimension"], "offsets": ["node", "offset"], "log_odds": ["pair"]}


def to_arviz(result: Result) -> Any:
    """The draws as ArviZ's `DataTree`.

    The posterior holds "z" and "offsets" by node id, and the "log_odds" of the pairs behind
    `result.diagnostics`, with their "source", "target" and "linked" as coordinates.
    """
    check_result(result, "to_arviz")
    try:
        import arviz
    except ImportError as error:
        raise ImportError("to_arviz needs ArviZ: pip install arviz.") from error
    watched, coords = result.diagnostics, coordinates(result)
    posterior = {"z": result.draws, "offsets": result.offsets, "log_odds": watched.log_odds}
    posterior = {name: values.copy() for name, values in posterior.items() if values.size}
    data = arviz.from_dict({"posterior": posterior}, coords=coords, dims=DIMS)
    for name, rows in zip(("source", "target"), watched.rows.T, strict=True):
        data.posterior.coords[name] = ("pair", coords["node"][rows])
    data.posterior.coords["linked"] = ("pair", watched.linked)
    return data


def coordinates(result: Result) -> dict[str, np.ndarray]:
    """The labels along each axis of "z" and "offsets"."""
    kinds = ["link"] if result.offsets.shape[-1] else []
    kinds += ["send"] if kinds and result.graph.directed else []
    kinds += ["weight"] * (result.offsets.shape[-1] - len(kinds))
    nodes = id_array(result.nodes)
    return {"node": nodes, "dimension": np.arange(result.dim), "offset": np.array(kinds)}
