"""The log-prior of the latent variables (equation 7)."""

import jax.numpy as jnp
from jaxtyping import Array, Float

from .config import Config
from .decoder import Latent, Params
from .likelihood import is_edge, softplus
from .outputs import inner
from .pairs import Pairs, one_sided, sum_over_partners, take


def log_prior(params: Params, latent: Latent, pairs: Pairs, config: Config) -> Float[Array, ""]:
    """Equation 7 plus normal priors on z and the offsets, up to a constant."""
    by_node = -0.5 * config.base_prior * jnp.sum(latent.z**2, axis=-1)
    if config.output == "tied":
        log_spread = params["log_spread"]
        by_node -= jnp.sum(0.5 * (latent.offsets * jnp.exp(-log_spread)) ** 2 + log_spread, axis=-1)
    total = jnp.sum(pairs.present * by_node)
    if config.edge_prior:
        total += config.edge_prior * _neighbour_prior(latent.z, pairs, config.non_edge_prior)
    return total


def _neighbour_prior(z: Array, pairs: Pairs, non_edge_weight: float) -> Array:
    own, other = one_sided(z, pairs)
    listed = pairs.prior_listed
    product = inner(take(own, listed.node), take(other, listed.partner))
    total = -jnp.sum(listed.multiplicity * is_edge(listed) * softplus(-product))
    if non_edge_weight:
        everyone = sum_over_partners(lambda a, b: softplus(inner(a, b)), own, other, pairs)
        total -= non_edge_weight * (everyone - jnp.sum(listed.multiplicity * softplus(product)))
    return total
