"""SDNE: an autoencoder of the adjacency matrix's rows that keeps linked nodes' codes close."""

from collections.abc import Sequence
from functools import partial

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from netembed.baselines.adam import Dense, batch_steps, draw_batch, encode, minimise
from netembed.graph.core import Graph
from netembed.toolbox.checks import MAX_GB, check_dense, check_positive, check_widths
from netembed.toolbox.embedding import Embedding


def sdne(
    graph: Graph,
    dim: int,
    seed: int,
    *,
    hidden: Sequence[int] = (512,),
    alpha: float = 0.01,
    beta: float = 10.0,
    nu: float = 0.01,
    epochs: int = 15,
    learning_rate: float = 0.01,
    max_gb: float = MAX_GB,
) -> Embedding:
    """Minimise ‖(Â − A)⊙B‖² + α Σ A_ij‖y_i − y_j‖² + ν‖W‖², where B is β on edges and else 1.

    Weights are divided by the largest, to suit the sigmoid. The codes y are returned centred.
    """
    check_positive(beta=beta)
    check_positive(or_zero=True, alpha=alpha, nu=nu)
    check_dense("sdne", graph.n_nodes, 8, max_gb)
    model = Autoencoder(graph.n_nodes, (*check_widths(hidden), dim), alpha, beta, nu)
    steps = batch_steps(graph.n_nodes, epochs)
    links = jnp.asarray((graph.adjacency / graph.adjacency.data.max()).astype("f4").toarray())
    codes = encode(minimise(model, (links,), steps, learning_rate, seed), links)
    return Embedding(graph.nodes, codes - codes[~graph.isolated].mean(axis=0))


def pair_penalty(codes: Float[Array, "nodes dim"], links: Float[Array, "nodes nodes"]) -> Array:
    """Σ_ij A_ij‖y_i − y_j‖², without forming the differences."""
    strength = links.sum(axis=0) + links.sum(axis=1)
    return strength @ (codes**2).sum(axis=1) - 2 * (codes * (links @ codes)).sum()


class Autoencoder(nn.Module):
    """A call gives an unbiased estimate of the whole graph's loss, from one batch."""

    n: int
    widths: tuple[int, ...]
    alpha: float
    beta: float
    nu: float

    def setup(self) -> None:
        # A gain of 4 undoes the sigmoid's slope, so that the signal survives a deep stack.
        dense = partial(
            Dense, kernel_init=nn.initializers.variance_scaling(16, "fan_avg", "uniform")
        )
        self.encoder = [Dense(self.widths[0]), *map(dense, self.widths[1:])]
        self.decoder = [*map(dense, self.widths[-2::-1]), Dense(self.n)]

    def encode(self, rows: Array) -> Array:
        return _through(self.encoder, rows)

    def __call__(self, links: Float[Array, "nodes nodes"]) -> Array:
        batch = draw_batch(self.make_rng("noise"), self.n)
        rows = links[batch]
        codes = self.encode(rows)
        errors = (_through(self.decoder, codes) + 0.5 - rows) * jnp.where(rows > 0, self.beta, 1)
        kernels = [layer.variables["params"]["kernel"] for layer in (*self.encoder, *self.decoder)]
        # A batch holds a far smaller share of the pairs than of the nodes.
        node_share = len(batch) / self.n
        pair_share = node_share * (len(batch) - 1) / (self.n - 1)
        return (
            (errors**2).sum() / node_share
            + self.alpha * pair_penalty(codes, rows[:, batch]) / pair_share
            + self.nu * sum((kernel**2).sum() for kernel in kernels)
        )


def _through(layers: Sequence[nn.Module], values: Array) -> Array:
    for layer in layers:
        values = jax.nn.sigmoid(layer(values)) - 0.5
    return values
