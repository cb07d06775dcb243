"""netembed as a scikit-learn transformer."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from netembed.baselines.methods import METHODS, embed
from netembed.fitting.fit import fit
from netembed.fitting.result import Result
from netembed.graph.adapters import as_graph
from netembed.graph.core import Graph
from netembed.graph.options import check_choice
from netembed.inference.wide import features


class Embedder(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Turns nodes into rows of numbers, as a step of a pipeline. It never sees the labels.

    With `graph` given, X is a list or a column of ids, which cross-validation can split. Without
    it, X is the graph itself, and there is a row for each of its nodes.

    Args:
        graph: Anything that `as_graph` takes, or a finished fit, which no fold then repeats.
        method: "netembed", or a method of `embed`.
        dim: The number of dimensions. By default the method chooses.
        width: For "netembed", the width of `features`, which suit a linear classifier. None gives
            the embedding itself, which suits clustering.
        seed: The same seed gives the same rows.
        options: Further arguments of `fit` or `embed`, such as {"effort": "quick"}.

    Attributes:
        graph_: The graph, whose `nodes` give the order of the rows.
        result_: What `fit` or `embed` returned.
        embedding_: Every node's row.
    """

    def __init__(
        self,
        graph: Any = None,
        *,
        method: str = "netembed",
        dim: int | None = None,
        width: int | None = 128,
        seed: int = 0,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.graph, self.method, self.dim = graph, method, dim
        self.width, self.seed, self.options = width, seed, options

    def fit(self, X: Any = None, y: Any = None) -> "Embedder":
        """Embed the graph."""
        check_choice("method", str(self.method), ["netembed", *METHODS])
        source = X if self.graph is None else self.graph
        graph = source.graph if isinstance(source, Result) else as_graph(source)
        if self.graph is not None and X is not None:
            _rows(graph, X)  # An unknown id is refused before the work.
        options: dict[str, Any] = {"dim": self.dim, "seed": self.seed, **(self.options or {})}
        if self.method != "netembed":
            result: Any = embed(graph, self.method, **options)
        elif isinstance(source, Result) and self.dim in (None, source.dim) and not self.options:
            result = source
        else:
            result = fit(graph, **options)
        width = self.width if self.method == "netembed" else None
        self.embedding_ = result.embedding if width is None else features(result, width)
        self.graph_, self.result_, self._n_features_out = graph, result, self.embedding_.shape[1]
        return self

    def transform(self, X: Any) -> np.ndarray:
        """The rows of these ids, or of every node if X is the graph."""
        check_is_fitted(self)
        if self.graph is not None:
            return self.embedding_[_rows(self.graph_, X)]
        graph = X.graph if isinstance(X, Result) else as_graph(X)
        if graph.nodes != self.graph_.nodes or (graph.adjacency != self.graph_.adjacency).nnz:
            raise ValueError(
                "X is not the graph that was fitted. To split nodes into training and test sets, "
                "pass the graph to Embedder(graph) and ids as X; for new nodes, use embed_new."
            )
        return self.embedding_.copy()


def _rows(graph: Graph, ids: Any) -> np.ndarray:
    if getattr(ids, "ndim", 1) == 2 and ids.shape[1] == 1:
        ids = np.asarray(ids)[:, 0]
    elif all(isinstance(row, list) and len(row) == 1 for row in ids):
        ids = [node for (node,) in ids]
    return graph.rows(ids)
