"""A graph-convolutional encoder with a softmax decoder of each node's neighbours."""

from typing import NamedTuple

import flax.linen as nn
import jax
import numpy as np
import scipy.sparse as sp
from jaxtyping import Array, Float

from netembed.baselines.adam import encode, minimise
from netembed.baselines.softmax import SOFTMAX_BYTES, softmax_loss
from netembed.baselines.training import padded_size
from netembed.graph.core import Graph
from netembed.toolbox.checks import MAX_GB, check_counts, check_dense
from netembed.toolbox.embedding import Embedding
from netembed.toolbox.graph_matrices import normalised


class Convolution(NamedTuple):
    """The entries of S, the symmetrically normalised A + I."""

    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, links: sp.csr_array) -> "Convolution":
        cells = normalised(links + sp.eye_array(links.shape[0], format="csr")).tocoo()
        parts = cells.row.astype("i4"), cells.col.astype("i4"), cells.data.astype("f4")
        return cls(*(np.pad(part, (0, padded_size(cells.nnz) - cells.nnz)) for part in parts))

    def apply(self, features: Float[Array, "nodes width"]) -> Float[Array, "nodes width"]:
        messages = self.values[:, None] * features[self.columns]
        return jax.ops.segment_sum(messages, self.rows, len(features))


def gdl(
    graph: Graph,
    dim: int,
    seed: int,
    *,
    hidden: int = 128,
    epochs: int = 100,
    learning_rate: float = 0.01,
    max_gb: float = MAX_GB,
) -> Embedding:
    """Minimise −Σ A_ij log softmax_j(z_i W + b), for Z = S relu(S W₀) W₁."""
    check_counts(hidden=hidden, epochs=epochs)
    check_dense("gdl", graph.n_nodes, SOFTMAX_BYTES, max_gb)
    # A node's own loop weighs as much as a mean edge, whatever the weights' unit.
    links = graph.adjacency / graph.adjacency.data.mean()
    smoothing = Convolution.of(links)
    data = smoothing, links.astype(np.float32).toarray()
    model = minimise(Network(graph.n_nodes, hidden, dim), data, epochs, learning_rate, seed)
    return Embedding(graph.nodes, encode(model, smoothing))


class Network(nn.Module):
    """A call gives the loss."""

    n: int
    hidden: int
    dim: int

    def setup(self) -> None:
        start = nn.initializers.glorot_uniform()
        self.first = self.param("first", start, (self.n, self.hidden))
        self.second = self.param("second", start, (self.hidden, self.dim))
        self.contexts = self.param("contexts", start, (self.n, self.dim))
        self.bias = self.param("bias", nn.initializers.zeros, (self.n,))

    def encode(self, smoothing: Convolution) -> Array:
        return smoothing.apply(jax.nn.relu(smoothing.apply(self.first)) @ self.second)

    def __call__(self, smoothing: Convolution, links: Float[Array, "nodes nodes"]) -> Array:
        return softmax_loss(self.encode(smoothing), self.contexts, links, self.bias)
