"""The log-likelihood (equation 6)."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from .arrays import FINITE, namespace
from .config import Config
from .decoder import Latent, Params
from .network import ABSENT, BACKWARD, FORWARD, MUTUAL
from .outputs import (
    Features,
    Scores,
    features,
    log_sum_exp,
    pairwise_params,
    partner_features,
    score,
)
from .pairs import Listed, Pairs
from .sums import one_sided, sum_over_listed, sum_over_partners

IMPOSSIBLE = -1e9


def log_likelihood(
    params: Params, latent: Latent, pairs: Pairs, config: Config
) -> Float[Array, ""]:
    """Equation 6, summed over `all_pairs` or estimated from `sample_pairs`.

    Tied outputs count each pair once, and add the likelihood of an edge's direction and weight.
    Where a non-edge has a weight, its `share`, below 1, the odds are raised to match.
    """
    return jnp.add(*likelihood_parts(params, latent, pairs, config))


def likelihood_parts(
    params: Params, latent: Latent, pairs: Pairs, config: Config
) -> tuple[Array, Array]:
    """Every pair charged as a non-edge, and what the listed pairs add to that."""
    rows = features(params, latent, config)
    tied = config.output == "tied"
    own, other = (
        one_sided(rows, pairs) if tied else (rows, partner_features(params, latent, config, None))
    )

    def unlisted(params: Params, a: Features, b: Features, share: Array) -> Array:
        return as_non_edge(score(params, a, b), share)

    def listed(params: Params, a: Features, b: Features, pair: Listed) -> Array:
        return as_listed(params, score(params, a, b), pair)

    theta, weight = pairwise_params(params), config.likelihood_weight * (0.5 if tied else 1.0)
    by_partners = sum_over_partners(unlisted, theta, own, other, pairs)
    # A listed pair's distance needs no squared lengths, whose zero gradient would cost a scatter.
    by_listed = sum_over_listed(listed, theta, own._replace(square=None), other, pairs)
    return weight * by_partners, weight * by_listed


def as_non_edge(scores: Scores, share: Array) -> Array:
    """Each pair's log-likelihood if it has no edge. This and `as_listed` run on NumPy too."""
    return -share * softplus(scores.logit, share)


def as_listed(params: Params, scores: Scores, listed: Listed) -> Array:
    """Each edge's or unknown pair's log-likelihood, less that of a non-edge."""
    observed = _presence(scores, listed) + edge_details(params, scores, listed)
    return observed - as_non_edge(scores, listed.share)


def is_edge(listed: Listed) -> Any:
    return True if listed.states is None else listed.states & ABSENT == 0


def edge_details(params: Params, scores: Scores, listed: Listed) -> Array:
    """The log-likelihood of each edge's direction and weight, given that the edge exists."""
    xp = namespace(scores.logit)
    total = xp.zeros_like(scores.logit)
    if scores.orientation is not None:
        total += xp.where(is_edge(listed), _allowed_orientation(scores, listed), 0)
    if scores.log_weights is not None:
        arcs = [
            _weight_density(listed.log_weights[..., way], mean, params["log_weight_noise"])
            for way, mean in enumerate(scores.log_weights)
        ]
        densities, seen = map(sum, zip(*arcs, strict=True))
        # The two arcs of a pair often repeat one weight, so together they count once.
        total += densities / xp.maximum(seen, 1)
    return total


def _weight_density(found: Array, mean: Array, log_noise: Array) -> tuple[Array, Array]:
    """An arc's log density and 1, or two zeros where there is no arc."""
    xp = namespace(mean)
    seen = (~xp.isnan(found)).astype(mean.dtype)
    error = xp.where(xp.isnan(found), 0, found) - mean
    return seen * (-0.5 * (error * xp.exp(-log_noise)) ** 2 - log_noise), seen


def _presence(scores: Scores, listed: Listed) -> Array:
    xp, logit, share = namespace(scores.logit), scores.logit, listed.share
    total = softplus(logit, share)
    linked = logit - xp.log(share) - total
    if listed.states is None:
        return linked
    # A pair that may be absent has the probability of all the states that the data leave open.
    open_odds = (
        logit if scores.orientation is None else logit + _allowed_orientation(scores, listed)
    )
    return xp.where(is_edge(listed), linked, share * (softplus(open_odds, share) - total))


def _allowed_orientation(scores: Scores, listed: Listed) -> Array:
    xp = namespace(scores.logit)
    states = zip((FORWARD, BACKWARD, MUTUAL), scores.orientation, strict=True)
    return log_sum_exp(*(xp.where(listed.states & bit, log_p, IMPOSSIBLE) for bit, log_p in states))


def softplus(x: Array, share: Any = 1.0) -> Any:
    """log(1 + exp(x) / share), with a slope in x that costs one exponential and no logarithm."""
    if namespace(x) is np:
        # logaddexp and log1p take several times as long, for digits that no sum of these needs.
        x = x - np.log(share, dtype=x.dtype)
        return np.maximum(x, np.log(1 + np.exp(np.minimum(x, FINITE))))
    return _softplus(x, share)


@jax.custom_jvp
def _softplus(x: Array, share: Array) -> Array:
    return jnp.logaddexp(x - jnp.log(share), 0)


# In reverse the division comes last, and the compiler stores its result under any settings.
_softplus.defjvps(
    lambda tangent, _, x, share: tangent / (1 + share * jnp.exp(jnp.minimum(-x, FINITE))),
    None,
)
