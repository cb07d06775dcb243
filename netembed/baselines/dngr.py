"""DNGR: a stacked denoising autoencoder of a random surfer's pointwise mutual information."""

from collections.abc import Sequence

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import scipy.sparse as sp
from jaxtyping import Array, Float

from netembed.baselines.adam import Dense, batch_steps, draw_batch, encode, minimise
from netembed.graph.core import Graph
from netembed.toolbox.checks import MAX_GB, check_counts, check_dense, check_share, check_widths
from netembed.toolbox.embedding import Embedding
from netembed.toolbox.graph_matrices import transition_matrix


def dngr(
    graph: Graph,
    dim: int,
    seed: int,
    *,
    alpha: float = 0.98,
    hops: int = 3,
    hidden: Sequence[int] = (256,),
    masking: float = 0.2,
    epochs: int = 15,
    learning_rate: float = 0.003,
    max_gb: float = MAX_GB,
) -> Embedding:
    """Encode the rows of `surfer_ppmi`, training one layer at a time. The codes are centred."""
    check_counts(hops=hops)
    check_share(alpha=alpha, masking=masking)
    check_dense("dngr", graph.n_nodes, 16, max_gb)
    widths, steps = (*check_widths(hidden), dim), batch_steps(graph.n_nodes, epochs)
    rows = surfer_ppmi(graph.adjacency, alpha, hops)
    seeds = np.random.SeedSequence(seed).generate_state(len(widths))
    for width, layer_seed in zip(widths, seeds.tolist(), strict=True):
        layer = Denoiser(rows.shape[1], width, masking)
        rows = encode(minimise(layer, (rows,), steps, learning_rate, layer_seed), rows)
        rows -= rows[~graph.isolated].mean(axis=0)
    return Embedding(graph.nodes, rows)


def surfer_ppmi(adjacency: sp.csr_array, alpha: float, hops: int) -> np.ndarray:
    """The (n, n) positive PMI of a surfer's first `hops` steps, who goes on with chance `alpha`."""
    n = adjacency.shape[0]
    step = (alpha * transition_matrix(adjacency)).astype(np.float32)
    position, visits = np.eye(n, dtype=np.float32), np.zeros((n, n), np.float32)
    for _ in range(hops):
        position = step @ position
        position.flat[:: n + 1] += 1 - alpha
        visits += position
    np.fill_diagonal(visits, 0)
    tiny = np.finfo(np.float32).tiny  # sinks and isolated nodes have empty rows or columns
    visits /= np.maximum(visits.sum(axis=1, keepdims=True), tiny)
    columns = visits.sum(axis=0)
    visits /= np.maximum(columns / columns.sum(), tiny)
    return np.log(np.maximum(visits, 1, out=visits), out=visits)


class Denoiser(nn.Module):
    """One sigmoid layer. A call gives its error in rebuilding rows from freshly masked ones."""

    inputs: int
    width: int
    masking: float

    def setup(self) -> None:
        self.encoder, self.decoder = Dense(self.width), Dense(self.inputs)

    def encode(self, rows: Array) -> Array:
        return jax.nn.sigmoid(self.encoder(rows))

    def __call__(self, rows: Float[Array, "nodes inputs"]) -> Array:
        clean = rows[draw_batch(self.make_rng("noise"), len(rows))]
        kept = jax.random.bernoulli(self.make_rng("noise"), 1 - self.masking, clean.shape)
        codes = self.encode(jnp.where(kept, clean / (1 - self.masking), 0))
        return ((self.decoder(codes) - clean) ** 2).sum()
