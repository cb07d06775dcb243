"""Drawing a whole graph inside a traced function."""

from functools import partial

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, PRNGKeyArray

from netembed.model.config import Config
from netembed.model.decoder import Latent, Params
from netembed.model.outputs import features, partner_features, probability, score


@partial(jax.jit, static_argnames=("directed", "config"))
def simulate_edges(
    key: PRNGKeyArray, params: Params, latent: Latent, side: Array, directed: bool, config: Config
) -> Bool[Array, "nodes nodes"]:
    """An adjacency matrix without weights. Only nodes that differ in `side` can be linked."""
    own = jax.tree.map(lambda leaf: leaf[:, None], features(params, latent, config))
    other = jax.tree.map(lambda leaf: leaf[None], partner_features(params, latent, config, None))
    scores = score(params, own, other)
    chance = probability(scores)
    luck = jax.random.uniform(key, chance.shape)
    if not directed:
        upper = jnp.triu(luck < (chance + chance.T) / 2, 1)
        edges = upper | upper.T
    elif scores.orientation is None:
        edges = luck < chance
    else:
        # A pair's two arcs take opposite ends of [0, linked), and overlap where it is mutual.
        linked = jax.nn.sigmoid(scores.logit)
        backward = (luck < linked) & (luck >= linked - chance.T)
        edges = jnp.triu(luck < chance, 1) | jnp.triu(backward, 1).T
    return edges & (side[:, None] != side[None])
