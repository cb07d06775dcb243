"""Several methods on one graph, under one protocol."""

import time
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from netembed.baselines.methods import METHODS, embed
from netembed.fitting.fit import fit
from netembed.fitting.result import Result
from netembed.graph.core import Graph
from netembed.graph.options import check_choice
from netembed.toolbox.checks import check_seed
from netembed.toolbox.embedding import Embedding
from netembed.toolbox.points import unit_rows

from .evaluation import ari, micro_f1, score_links, split_links
from .groups import cluster
from .labels import as_labels
from .wide import features

COLUMNS = ["dim", "auc", "f1", "ari", "seconds", "note"]


def compare(
    graph: Any,
    methods: Iterable[str] | Mapping[str, Mapping[str, Any]] = (
        "netembed",
        "node2vec",
        "laplacian",
    ),
    labels: Any = None,
    *,
    share: float = 0.1,
    seed: int = 0,
) -> pd.DataFrame:
    """Run each method without a share of the edges, and score it.

    The table has a row for each method and the columns dim, auc, f1, ari, seconds and note. A
    method that refuses the graph gets its reason as the note. Without labels, f1 and ari are NaN.

    Args:
        graph: Anything that `as_graph` takes.
        methods: Names that `embed` takes, or "netembed" for `fit`. A dict gives each row its
            options, such as {"deep": {"method": "sdne", "dim": 32}, "node2vec": {"q": 2}}.
        labels: Each node's class or classes, as for `classify`.
        share: The share of the edges to hold out.
        seed: Seeds the split and the methods.
    """
    check_seed(seed)
    names = [methods] if isinstance(methods, str) else list(methods)
    runs = {
        name: {
            "method": name,
            "seed": seed,
            **(methods[name] if isinstance(methods, Mapping) else {}),
        }
        for name in names
    }
    for options in runs.values():
        check_choice("method", options["method"], ["netembed", *METHODS])
    split = split_links(graph, share, seed=seed)
    member = None if labels is None else as_labels(split.train.nodes, labels).member

    def row(options: dict[str, Any]) -> dict[str, Any]:
        start = time.perf_counter()
        try:
            fitted = _run(split.train, **options)
        except ValueError as refusal:
            return {"note": str(refusal)}
        seconds = time.perf_counter() - start
        scores = {} if member is None else _label_scores(fitted, member, seed)
        auc = score_links(fitted, split)["auc"]
        return {"dim": fitted.dim, "auc": auc, "seconds": seconds, "note": "", **scores}

    index = pd.Index(list(runs), name="method")
    return pd.DataFrame(map(row, runs.values()), index, COLUMNS).astype({"dim": "Int64"})


def vector_ari(vectors: np.ndarray, member: np.ndarray, seed: int = 0) -> float:
    """The better ARI of k-means on raw and on unit-length rows, with the true number of groups."""
    single = member.sum(axis=1) == 1
    rows, k = np.asarray(vectors, float)[single], count_groups(member)
    # Rounding merges the rows that differ only by their length.
    forms = [
        form for form in (rows, unit_rows(rows).round(12)) if len(np.unique(form, axis=0)) >= k
    ]
    return max((ari(cluster(form, k, seed=seed), member[single]) for form in forms), default=0.0)


def count_groups(member: np.ndarray) -> int:
    """The number of classes among the nodes that have exactly one."""
    return int(member[member.sum(axis=1) == 1].any(axis=0).sum())


def _run(graph: Graph, method: str, **options: Any) -> Result | Embedding:
    return fit(graph, **options) if method == "netembed" else embed(graph, method, **options)


def _label_scores(fitted: Result | Embedding, member: np.ndarray, seed: int) -> dict[str, float]:
    scores = {"f1": micro_f1(features(fitted) if isinstance(fitted, Result) else fitted, member)}
    if (k := count_groups(member)) < 2:
        return scores
    if isinstance(fitted, Embedding):
        return scores | {"ari": vector_ari(fitted.embedding, member, seed)}
    return scores | {"ari": ari(cluster(fitted, k, seed=seed), member) if fitted.dim else 0.0}
