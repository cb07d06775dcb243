"""A node's nearest neighbours in an embedding."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from netembed.fitting.result import Result
from netembed.graph.ids import NodeIndex, id_array
from netembed.toolbox.checks import check_counts

from .draws import check_level, interval, pooled
from .geometry import metric, vectors


def nearest(source: Any, node: Hashable, *, top: int = 10, level: float = 0.9) -> pd.DataFrame:
    """The nodes nearest to one node, in a fit, an embedding or a table of points.

    The table has the columns node and distance. For a fit, that is the posterior mean of the
    model's own distance, and low and high give its interval. At dimension 0 no node is nearer than
    another, and the table is empty.
    """
    check_counts(top=top)
    check_level(level)
    nodes, points = vectors(source)
    (row,) = NodeIndex(nodes).rows([node])
    fitted = isinstance(source, Result)
    draws, scale = (pooled(source.draws), metric(source)) if fitted else (points[None], None)

    def distances(z: np.ndarray, rows: Any) -> np.ndarray:
        gaps = z[rows] - z[row]
        return np.linalg.norm(gaps if scale is None else gaps @ scale, axis=1)

    mean = sum(distances(z, slice(None)) for z in draws) / len(draws)
    order = np.argsort(mean, kind="stable")
    best = order[order != row][: top if points.shape[1] else 0]
    table = pd.DataFrame({"node": id_array(nodes)[best], "distance": np.take(mean, best)})
    if fitted:
        table["low"], table["high"] = interval(np.stack([distances(z, best) for z in draws]), level)
    return table
