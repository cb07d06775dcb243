"""The sparsity penalty on the decoder (equation 8), and its proximal step."""

from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from .arrays import constant, namespace
from .config import Config
from .decoder import Params, first_layer, with_first_layer

LAYERS = ("hidden", "units")
# In an adaptive fit, a column of this length bears half the penalty of a vanishing one.
EASING = 0.5


def penalty(params: Params, n_nodes: Any, config: Config) -> Float[Array, ""]:
    """Equation 8: a group lasso on each input's weights, and a lasso on every layer."""
    leaves = jax.tree.leaves([params.get(name) for name in LAYERS])
    lasso = _strengths(params, n_nodes, config)[1] * sum(jnp.sum(jnp.abs(leaf)) for leaf in leaves)
    return jnp.sum(group_costs(params, n_nodes, config)) + lasso


def group_costs(params: Params, n_nodes: Any, config: Config) -> Float[Array, " dim"]:
    """Each input's part of the group lasso, which is also its slope in the input's log scale."""
    return _strengths(params, n_nodes, config)[0] * _lengths(params)


def proximal_step(params: Params, rates: Params, n_nodes: Any, config: Config) -> Params:
    """Minimise `penalty` plus the squared distance to `params` over twice each leaf's rate."""
    group, lasso = _strengths(params, n_nodes, config)
    if config.lasso_penalty:

        def soften(leaf: Array, rate: Array) -> Array:
            return jnp.sign(leaf) * jnp.maximum(jnp.abs(leaf) - rate * lasso, 0)

        layers = [name for name in LAYERS if name in params]
        params = params | {name: jax.tree.map(soften, params[name], rates[name]) for name in layers}
    cut = first_layer(rates)["kernel"] * group
    kept = jnp.maximum(1 - cut / _lengths(params), 0)
    return with_first_layer(params, kernel=first_layer(params)["kernel"] * kept[:, None])


def _lengths(params: Params) -> Array:
    squares = (first_layer(params)["kernel"] ** 2).sum(axis=1)
    xp = namespace(squares)
    # The floor keeps the gradient finite at a column of zeros.
    return xp.sqrt(xp.maximum(squares, 1e-30))


def _strengths(params: Params, n_nodes: Any, config: Config) -> tuple[Array, Array]:
    """λ_g for each input, and λ†."""
    xp = namespace(n_nodes)
    unit = xp.sqrt(xp.float32(n_nodes))
    group = config.group_penalty * unit
    if config.adaptive:
        group *= EASING / (EASING + constant(_lengths(params)))
    return group, config.lasso_penalty * unit
