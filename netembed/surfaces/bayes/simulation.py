"""Drawing a whole graph inside a traced function."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, PRNGKeyArray

from netembed.graph.core import Graph
from netembed.model.config import Config
from netembed.model.decoder import Latent, Params
from netembed.model.outputs import features, partner_features, probability, score


def simulate_edges(
    key: PRNGKeyArray, params: Params, latent: Latent, like: Graph, config: Config
) -> Bool[Array, "nodes nodes"]:
    """An adjacency matrix with the direction and the modes of `like`, and no weights."""
    own = jax.tree.map(lambda leaf: leaf[:, None], features(params, latent, config))
    other = jax.tree.map(lambda leaf: leaf[None], partner_features(params, latent, config, None))
    scores = score(params, own, other)
    chance = probability(scores)
    luck = jax.random.uniform(key, chance.shape)
    if not like.directed:
        upper = jnp.triu(luck < (chance + chance.T) / 2, 1)
        edges = upper | upper.T
    elif scores.orientation is None:
        edges = luck < chance
    else:
        # A pair's two arcs take opposite ends of [0, linked), and overlap where it is mutual.
        linked = jax.nn.sigmoid(scores.logit)
        backward = (luck < linked) & (luck >= linked - chance.T)
        edges = jnp.triu(luck < chance, 1) | jnp.triu(backward, 1).T
    side = jnp.arange(like.n_nodes) if like.second_mode is None else like.second_mode
    return edges & (side[:, None] != side[None])
