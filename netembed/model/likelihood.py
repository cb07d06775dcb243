"""The log-likelihood (equation 6)."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from .config import Config
from .decoder import Latent, Params
from .network import ABSENT, BACKWARD, FORWARD, MUTUAL
from .outputs import Scores, features, log_sum_exp, partner_features, score
from .pairs import Listed, Pairs, one_sided, sum_over_partners, take

IMPOSSIBLE = -1e9


def log_likelihood(
    params: Params, latent: Latent, pairs: Pairs, config: Config
) -> Float[Array, ""]:
    """Equation 6, summed over `all_pairs` or estimated from `sample_pairs`.

    Tied outputs count each pair once, and add the likelihood of an edge's direction and weight.
    Where a non-edge has a weight `pairs.share` below 1, the odds are raised to match.
    """
    rows = features(params, latent, config)
    tied = config.output == "tied"
    own, other = (
        one_sided(rows, pairs) if tied else (rows, partner_features(params, latent, config, None))
    )

    def as_non_edge(logit: Array) -> Array:
        return -pairs.share * softplus(logit - jnp.log(pairs.share))

    # Every pair is first charged as a non-edge; the listed ones then take that back.
    total = sum_over_partners(
        lambda a, b: as_non_edge(score(params, a, b).logit), own, other, pairs
    )
    listed = pairs.listed
    scores = score(params, take(own, listed.node), take(other, listed.partner))
    observed = _presence(scores, listed, pairs.share) + edge_details(params, scores, listed)
    total += jnp.sum(listed.multiplicity * (observed - as_non_edge(scores.logit)))
    return config.likelihood_weight * (0.5 if tied else 1.0) * total


def is_edge(listed: Listed) -> Array:
    return jnp.ones((), bool) if listed.states is None else listed.states & ABSENT == 0


def edge_details(params: Params, scores: Scores, listed: Listed) -> Array:
    """The log-likelihood of each edge's direction and weight, given that the edge exists."""
    total = jnp.zeros_like(scores.logit)
    if scores.orientation is not None:
        total += jnp.where(is_edge(listed), _allowed_orientation(scores, listed), 0)
    if scores.log_weights is not None:
        seen = ~jnp.isnan(listed.log_weights)
        error = jnp.where(seen, listed.log_weights, 0) - jnp.stack(scores.log_weights, axis=-1)
        log_noise = params["log_weight_noise"]
        density = -0.5 * (error * jnp.exp(-log_noise)) ** 2 - log_noise
        # The two arcs of a pair often repeat one weight, so together they count once.
        total += jnp.sum(seen * density, axis=-1) / jnp.maximum(seen.sum(axis=-1), 1)
    return total


def _presence(scores: Scores, listed: Listed, share: Array) -> Array:
    logit = scores.logit - jnp.log(share)
    linked = logit - softplus(logit)
    if listed.states is None:
        return linked
    # A pair that may be absent has the probability of all the states that the data leave open.
    open_odds = (
        logit if scores.orientation is None else logit + _allowed_orientation(scores, listed)
    )
    return jnp.where(is_edge(listed), linked, share * (softplus(open_odds) - softplus(logit)))


def _allowed_orientation(scores: Scores, listed: Listed) -> Array:
    states = zip((FORWARD, BACKWARD, MUTUAL), scores.orientation, strict=True)
    return log_sum_exp(
        *(jnp.where(listed.states & bit, log_p, IMPOSSIBLE) for bit, log_p in states)
    )


@jax.custom_jvp
def softplus(x: Array) -> Array:
    """log(1 + exp(x)), with a derivative that costs one exponential and no logarithm."""
    return jnp.logaddexp(x, 0)


softplus.defjvps(lambda tangent, _, x: tangent * jax.nn.sigmoid(x))
