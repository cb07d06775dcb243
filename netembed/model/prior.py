"""The log-prior of the latent variables (equation 7)."""

import math
from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from .arrays import constant, eigh, inner, matmul, namespace, stored
from .config import Config
from .decoder import Latent, Params
from .likelihood import is_edge, softplus
from .network import Network
from .outputs import BOUNDS
from .pairs import Pairs, take
from .sums import one_sided, sum_over_partners

# An attribute score counts only by what it explains beyond this multiple of chance.
CHANCE_MARGIN = 3.0
# However well the attributes predict z, the edges must be free to overrule them.
MOST_EXPLAINED = 0.9
# A sample of the edges may be thinned until one of them weighs this much in equation 7.
HEAVIEST_EDGE = 0.064
# The offsets' spread is at least this, unless the mean degree is under the second of these.
SPREAD, SPREAD_DEGREES = 0.7, (3.0, 5.0)


def log_prior(params: Params, latent: Latent, pairs: Pairs, config: Config) -> Float[Array, ""]:
    """Equation 7 plus normal priors on z and the offsets, up to a constant."""
    total = jnp.sum(pairs.present * node_prior(params, latent, pairs.attributes, config))
    if config.edge_prior:
        total += config.edge_prior * _neighbour_prior(latent.z, pairs, config)
    return total


def node_prior(params: Params, latent: Latent, attributes: Array | None, config: Config) -> Array:
    """Each node's normal priors. It runs on NumPy too."""
    xp = namespace(*latent, *jax.tree.leaves(params))
    by_node = -0.5 * config.base_prior * _surprise(params, latent.z, attributes)
    if config.output == "tied":
        log_spread = params["log_spread"]
        by_node -= xp.sum(0.5 * (latent.offsets * xp.exp(-log_spread)) ** 2 + log_spread, axis=-1)
    return by_node


def least_log_spread(network: Network) -> Array:
    """The floor on the log of the offsets' spread.

    A narrow prior would give a graph of simple structure intervals that always cover. In a very
    sparse graph the positions rule the intervals, and a wide one would chase the degrees' noise.
    """
    degree, (sparse, ample) = network.mean_degree, SPREAD_DEGREES
    least = BOUNDS["log_spread"][0]
    return least + (math.log(SPREAD) - least) * jnp.clip((degree - sparse) / (ample - sparse), 0, 1)


def prior_curvature(params: Params) -> tuple[Any, Any]:
    """The normal priors' precision along each axis of z, and for each offset, but at least 1."""
    xp = namespace(*jax.tree.leaves(params))
    by_axis = xp.diag(params["prior"]["precision"]) if "prior" in params else 1
    return by_axis, xp.maximum(xp.exp(-params.get("log_spread", 0.0)), 1) ** 2


def fit_attribute_prior(z: Array, attributes: Array) -> Params:
    """The mean and precision of z given the attribute scores, if z has unit covariance overall."""
    xp = namespace(z, attributes)
    n = xp.any(attributes != 0, axis=-1).sum().astype(z.dtype)
    loadings = attributes.T @ z / n
    # By chance alone, a score's squared loadings add up to z's total variance over n.
    chance = xp.sum(z**2) / n**2
    kept = 1 - CHANCE_MARGIN * chance / (xp.sum(loadings**2, axis=1, keepdims=True) + 1e-20)
    loadings *= xp.maximum(kept, 0)
    explained, axes = eigh(loadings.T @ loadings)
    precision = axes / (1 - xp.minimum(explained, MOST_EXPLAINED)) @ axes.T
    return {"loadings": loadings, "precision": precision}


def _surprise(params: Params, z: Array, attributes: Array | None) -> Array:
    """Each node's squared distance from its prior mean, in standard deviations."""
    plain = (z**2).sum(axis=-1)
    if attributes is None:
        return plain
    prior = jax.tree.map(constant, params["prior"])
    residual = z - matmul(attributes, prior["loadings"])
    informed = (matmul(residual, prior["precision"]) * residual).sum(axis=-1)
    return namespace(informed).where((attributes != 0).any(axis=-1), informed, plain)


def _neighbour_prior(z: Array, pairs: Pairs, config: Config) -> Array:
    # Free outputs list an arc from its first node alone, so their sum need not be symmetric.
    own, other = one_sided(z, pairs) if config.output == "tied" else (z, z)
    listed = pairs.listed
    stride = min(int(HEAVIEST_EDGE / config.edge_prior), len(listed.node))
    if pairs.sampled and stride > 1 and not config.non_edge_prior:
        first = (pairs.phase * stride).astype(jnp.int32)
        rows = stored(first + jnp.arange(0, len(listed.node), stride))
        inside, listed = rows[:, None] < len(listed.node), take(listed, rows)
        listed = listed._replace(multiplicity=stride * inside * listed.multiplicity)
    product = inner(take(own, listed.node), take(other, listed.partner))
    total = -jnp.sum(listed.multiplicity * is_edge(listed) * softplus(-product))
    if non_edge_weight := config.non_edge_prior:
        everyone = sum_over_partners(_unlinked, {}, own, other, pairs)
        total -= non_edge_weight * (everyone - jnp.sum(listed.multiplicity * softplus(product)))
    return total


def _unlinked(_params: Params, own: Array, other: Array, _share: Array) -> Array:
    return softplus(inner(own, other))
