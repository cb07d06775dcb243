"""How much the decoder uses each dimension: the importance G_j (equation 9) and information I_j.

An estimate has three stages: `sample_probe`, `differentiate` and the sums in `Estimates`. Only the
second needs JAX; the others run on NumPy too.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from .arrays import full_precision, namespace, sigmoid
from .config import Config
from .decoder import Latent, Params
from .likelihood import edge_details, is_edge
from .network import Network
from .outputs import SHAPE, Features, features, partner_features, probability, score
from .pairs import Listed, listed_at, take

CHUNK_PAIRS = 2**16
SAMPLED_EDGES, SAMPLED_NODES, SAMPLED_OUTPUTS = 2048, 1024, 16
Matrix = Float[Array, "dim dim"]


class Grid(NamedTuple):
    """Every pair of some input nodes and some outputs."""

    inputs: Latent
    outputs: Latent
    output_rows: Array
    weights: Float[Array, "outputs inputs"]


class Probe(NamedTuple):
    """Evenly spaced edges with their two ends, and a grid of evenly spaced nodes."""

    edges: Listed  # a multiplicity here is the square root of the edge's part of the sample
    own: Latent
    other: Latent
    grid: Grid


class EdgeSlopes(NamedTuple):
    """The slopes of a term of each edge, times the square root of the edge's weight."""

    params: Params  # summed over the edges, except in the link's shape
    own: Float[Array, "edges dim"]
    other: Float[Array, "edges dim"]


class Derivatives(NamedTuple):
    """The slopes at a probe's pairs."""

    root: Float[Array, " edges"]  # the square root of the weight of each edge's log odds
    terms: tuple[EdgeSlopes, ...]  # the log odds, and then any direction and weight
    outputs: Float[Array, "outputs dim"]


def importance(params: Params, latent: Latent, network: Network, config: Config) -> Array:
    """Equation 9 exactly, for every dimension. Its time is quadratic, but not its memory."""
    n = len(latent.z)

    def squared_slopes(output: Array) -> Array:
        return _mean_slopes(params, _grid(latent, network, None, output[None]), config)[0] ** 2

    squares = jax.lax.map(squared_slopes, jnp.arange(n), batch_size=max(CHUNK_PAIRS // n, 1))
    return jnp.sqrt(squares.sum(axis=0))


def sample_probe(phase: Array, latent: Latent, network: Network) -> Probe:
    """`phase`, in [0, 1), picks the sample."""
    xp, n = namespace(phase, latent.z), network.n_nodes

    def spaced(count: int, size: Any) -> Array:
        places = (xp.arange(count, dtype=xp.float32) + phase) * (xp.float32(size) / count)
        return xp.minimum(places, size - 1).astype(xp.int32)

    size = min(SAMPLED_EDGES, len(network.partner))
    edges = listed_at(network, spaced(size, network.n_listed), xp.full(size, size**-0.5))
    edges = edges._replace(multiplicity=is_edge(edges) * edges.multiplicity)
    inputs = None if len(latent.z) <= SAMPLED_NODES else spaced(SAMPLED_NODES, n)
    grid = _grid(latent, network, inputs, spaced(SAMPLED_OUTPUTS, n))
    return Probe(edges, take(latent, edges.node), take(latent, edges.partner), grid)


@full_precision
def differentiate(params: Params, probe: Probe, config: Config) -> Derivatives:
    edges, weight = probe.edges, probe.edges.multiplicity

    def terms(params: Params, own: Array, other: Array) -> tuple[Array, Array]:
        first = features(params, probe.own._replace(z=own), config)
        second = _as_partners(params, probe.other._replace(z=other), edges.partner, config)
        scores = score(params, first, second)
        return scores.logit, edge_details(params, scores, edges)

    # With a copy of the link's shape for each edge, one pass gives each edge's slope in it.
    copies = {name: jnp.full(len(weight), params[name]) for name in SHAPE if name in params}
    (logit, _), pull_back = jax.vjp(terms, params | copies, probe.own.z, probe.other.z)
    root, nothing = weight * jnp.sqrt(sigmoid(jnp.log(edges.share) - logit)), 0 * weight
    slopes = [EdgeSlopes(*pull_back((root, nothing)))]
    if "twist" in params or "weight_level" in params:
        slopes.append(EdgeSlopes(*pull_back((nothing, weight))))
    return Derivatives(root, tuple(slopes), _mean_slopes(params, probe.grid, config))


class Estimates:
    """What the slopes at a probe say of the whole graph.

    Fisher information needs no non-edges: a sum of q (1 - q) over all pairs is on average a sum of
    1 - q over the edges.
    """

    def __init__(self, probe: Probe, found: Derivatives, network: Network, config: Config) -> None:
        self._probe, self._found, self._network = probe, found, network
        self._weight, self._xp = config.likelihood_weight, namespace(found.root)

    def importance(self) -> Matrix:
        """A matrix with G_j² on its diagonal. Unlike G_j, it can be rotated along with z."""
        slopes = self._found.outputs
        return slopes.T @ slopes * self._network.n_nodes / len(slopes)

    def information(self) -> Matrix:
        """The mean information that a node's pairs hold about its z, with I_j on the diagonal."""
        slopes = self._xp.concatenate([term.own for term in self._found.terms])
        return self._weight * self._network.mean_degree * (slopes.T @ slopes)

    def mean_slope(self) -> Params:
        """How the edges' mean log odds change with θ."""
        slopes, total = self._found.terms[0].params, self._found.root.sum() + 1e-20
        slopes = slopes | {name: slopes[name].sum() for name in SHAPE}
        return jax.tree.map(lambda leaf: leaf / total, slopes)

    def link_information(self) -> Float[Array, "3 3"]:
        """An edge's information on the link's scale and shape, if the level makes up the mean."""
        root, (odds, *details) = self._found.root, map(self._link_slopes, self._found.terms)
        odds -= root[:, None] * (root @ odds) / (root @ root + 1e-20)
        slopes = self._xp.concatenate([odds, *details])
        return self._weight * slopes.T @ slopes

    def _link_slopes(self, term: EdgeSlopes) -> Float[Array, "edges 3"]:
        # Scaling W¹ is the same as scaling z at both ends.
        scale = (term.own * self._probe.own.z + term.other * self._probe.other.z).sum(axis=-1)
        return self._xp.stack([scale, *(term.params[name] for name in SHAPE)], axis=1)


def _grid(latent: Latent, network: Network, inputs: Array | None, outputs: Array) -> Grid:
    rows, present = outputs[:, None], take(network.present, inputs)
    counts = take(network.side, inputs) != take(network.side, rows)
    weights = counts * present * take(network.present, rows) / present.sum()
    return Grid(take(latent, inputs), take(latent, outputs), outputs, weights)


def _mean_slopes(params: Params, grid: Grid, config: Config) -> Float[Array, "outputs dim"]:
    """The mean over the input nodes of ∂q_i/∂z_i, at each output."""
    z, offsets = grid.inputs

    def mean_output(shift: Array, other: Features, weight: Array) -> Array:
        own = features(params, Latent(z + shift, offsets), config)
        return jnp.sum(weight * probability(score(params, own, other)))

    others = _as_partners(params, grid.outputs, grid.output_rows, config)
    return jax.vmap(jax.grad(mean_output), (None, 0, 0))(jnp.zeros_like(z[0]), others, grid.weights)


def _as_partners(params: Params, taken: Latent, rows: Array, config: Config) -> Features:
    """`partner_features` of nodes whose rows of the latent variables are taken already."""
    return partner_features(params, taken, config, rows if config.output == "free" else None)
