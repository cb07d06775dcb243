"""Scoring predictions against held-out truth. It is `netembed.evaluation`."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from netembed.fitting.result import Result
from netembed.graph.adapters import as_graph
from netembed.graph.core import Graph
from netembed.toolbox import splits
from netembed.toolbox.checks import check_counts, check_share
from netembed.toolbox.embedding import Embedding
from netembed.toolbox.points import as_points, point_ids, unit_rows
from netembed.toolbox.splits import LinkSplit

from .calibration import calibration, calibration_error, check_split, expected_edges, reliability
from .estimate import mean_probability
from .labels import as_labels
from .links import edge_rows
from .tiles import count_ordered_pairs

__all__ = [
    "ari",
    "calibration",
    "calibration_error",
    "expected_edges",
    "link_metrics",
    "micro_f1",
    "reliability",
    "score_links",
    "split_links",
    "vector_scores",
]

# The regression on vectors learns from at most this many pairs of each kind.
LESSONS = 50_000


def split_links(graph: Any, share: float = 0.1, **options: Any) -> LinkSplit:
    """Hold out a share of a graph's edges, and as many non-edges. Fit on the result's `train`.

    The options are `seed`, `keep_connected` and `mark_unknown`.
    """
    return splits.split_links(as_graph(graph), share, **options)


def link_metrics(edge_scores: ArrayLike, non_edge_scores: ArrayLike, k: int = 20) -> pd.Series:
    """AUC, average precision, and hits@k: the share of edges above the k-th best non-edge."""
    check_counts(k=k)
    edges, others = np.ravel(edge_scores), np.ravel(non_edge_scores)
    if not len(edges) or not len(others):
        raise ValueError("There is nothing to rank: give scores of both edges and non-edges.")
    truth, scores = np.repeat([1, 0], [len(edges), len(others)]), np.r_[edges, others]
    bar = np.sort(others)[-k] if k <= len(others) else -np.inf
    return pd.Series(
        {
            "auc": metrics.roc_auc_score(truth, scores),
            "average_precision": metrics.average_precision_score(truth, scores),
            f"hits@{k}": np.mean(edges > bar),
        }
    )


def score_links(fitted: Result | Embedding, split: LinkSplit, k: int = 20) -> pd.Series:
    """`link_metrics` on the held-out pairs, for a fit or an embedding of `split.train`.

    An embedding gets the best of its `vector_scores`, by AUC.
    """
    check_split(fitted, split)
    if isinstance(fitted, Result):
        options = [[mean_probability(fitted, rows) for rows in (split.edges, split.non_edges)]]
    else:
        options = list(vector_scores(fitted.embedding, split).values())
        if fitted.context is not None:
            options += vector_scores(fitted.embedding, split, fitted.context).values()
    return max(
        (link_metrics(edges, others, k) for edges, others in options), key=lambda row: row["auc"]
    )


def vector_scores(
    embedding: ArrayLike, split: LinkSplit, receivers: ArrayLike | None = None
) -> dict[str, list[np.ndarray]]:
    """Scores of the held-out edges and non-edges, by "dot", "cosine" and "logistic".

    The last is a regression on the elementwise product, which learns from the training graph
    alone. `receivers` are the vectors of a pair's second node, if they differ from its first's.
    """
    left = as_points(embedding)
    right = left if receivers is None else as_points(receivers)

    def products(rows: np.ndarray) -> np.ndarray:
        return left[rows[:, 0]] * right[rows[:, 1]]

    def cosine(rows: np.ndarray) -> np.ndarray:
        return np.sum(unit_rows(left[rows[:, 0]]) * unit_rows(right[rows[:, 1]]), axis=1)

    rng, edges = np.random.default_rng(0), edge_rows(split.train)
    edges = rng.permutation(edges)[:LESSONS]
    count = min(len(edges), _count_non_edges(split.train))
    examples = products(np.r_[edges, splits.draw_non_edges(split.train, count, rng)])
    scale = np.maximum(examples.std(axis=0), 1e-30)
    model = LogisticRegression(max_iter=300)
    model.fit(examples / scale, np.repeat([1, 0], [len(edges), count]))
    held = (split.edges, split.non_edges)
    return {
        "dot": [products(rows).sum(axis=1) for rows in held],
        "cosine": [cosine(rows) for rows in held],
        "logistic": [model.decision_function(products(rows) / scale) for rows in held],
    }


def _count_non_edges(graph: Graph) -> int:
    barred = graph.adjacency if graph.unknown is None else graph.adjacency + graph.unknown
    return (count_ordered_pairs(graph) - (barred + barred.T).nnz) // 2


def micro_f1(
    vectors: Any,
    labels: Any,
    *,
    labelled: float = 0.5,
    repeats: int = 3,
    unit_length: bool = True,
) -> float:
    """The micro-F1 of one-vs-rest logistic regression, trained on a share of the labelled nodes.

    `vectors` are an `Embedding`, a table indexed by id, or an array. Each test node is given its
    true number of classes.
    """
    check_share(labelled=labelled)
    check_counts(repeats=repeats)
    embedded = isinstance(vectors, Embedding)
    points = as_points(vectors.embedding if embedded else vectors)
    member = as_labels(vectors.nodes if embedded else point_ids(vectors), labels).member
    known = member.any(axis=1)
    points, member = unit_rows(points[known]) if unit_length else points[known], member[known]
    results = []
    for seed in range(repeats):
        train, test = split_nodes(len(member), labelled, seed)
        scores = np.full(member[test].shape, -np.inf)
        for column, truth in enumerate(member[train].T):
            if truth.all():
                scores[:, column] = np.inf
            elif truth.any():
                model = LogisticRegression(max_iter=300).fit(points[train], truth)
                scores[:, column] = model.decision_function(points[test])
        results.append(ranked_f1(scores, member[test]))
    return float(np.mean(results))


def split_nodes(n: int, share: float, seed: int) -> list[np.ndarray]:
    """The rows of a random share of n nodes, and of the rest."""
    size = int(np.ceil(share * n))
    if not 0 < size < n:
        raise ValueError(f"Cannot train on {size} of {n} labelled nodes and test on the rest.")
    return np.split(np.random.default_rng(seed).permutation(n), [size])


def ranked_f1(scores: np.ndarray, member: np.ndarray) -> float:
    """The micro-F1 of (n, classes) scores, when each row takes its true number of classes."""
    ranks = np.argsort(np.argsort(-scores, axis=1), axis=1)
    predicted = ranks < member.sum(axis=1, keepdims=True)
    return float(metrics.f1_score(member.ravel(), predicted.ravel()))


def ari(groups: Any, labels: Any) -> float:
    """The adjusted Rand index on the nodes that have exactly one class.

    `groups` come from `cluster` or `spectral_clustering`, or are one number for each row.
    """
    named = hasattr(groups, "nodes")
    member = as_labels(groups.nodes if named else point_ids(groups), labels).member
    single = member.sum(axis=1) == 1
    if not single.any():
        raise ValueError("No node has exactly one class, so there are no true groups to match.")
    found = np.asarray(groups.labels if named else groups)
    return float(metrics.adjusted_rand_score(member[single].argmax(axis=1), found[single]))
