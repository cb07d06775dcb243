"""The gradients that one step takes from its sample of the pairs."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, PRNGKeyArray

from netembed.model.config import Config
from netembed.model.decoder import Latent, Params
from netembed.model.likelihood import likelihood_parts
from netembed.model.network import Network
from netembed.model.pairs import sample_pairs
from netembed.model.prior import log_prior


class Slopes(NamedTuple):
    """The log density and its gradients."""

    log_density: Float[Array, ""]
    params: Params
    latent: Latent
    noisy: Latent  # `latent`, less the errors that cancel within a few steps


def sample_slopes(
    key: PRNGKeyArray, turn: Array, params: Params, latent: Latent, network: Network, config: Config
) -> Slopes:
    """`turn` counts the steps, as for `sample_pairs`."""
    pairs = sample_pairs(key, network, turn)

    def log_density(params: Params, latent: Latent) -> tuple[Array, Array]:
        by_partners, by_listed = likelihood_parts(params, latent, pairs, config)
        return by_partners + by_listed + log_prior(params, latent, pairs, config), by_partners

    # One pass over the pairs serves both gradients.
    (value, _), linear = jax.linearize(log_density, params, latent)

    def gradient(output: int) -> tuple[Params, Latent]:
        pull_back = jax.linear_transpose(lambda *change: linear(*change)[output], params, latent)
        return pull_back(jnp.float32(1))

    (by_params, whole), (_, by_partners) = gradient(0), gradient(1)
    lasting = network.lasting[:, None]
    noisy = jax.tree.map(lambda both, part: part + lasting * (both - part), whole, by_partners)
    return Slopes(value, by_params, whole, noisy)
