"""The step for θ: a gradient step, then the penalty's proximal step.

Plain gradients crawl along the ridge between the tied link's scale, shape and level. An adaptive
step therefore takes a Newton step in those, and moves the level to cancel every other change.
"""

__lazy_modules__ = ["optax"]

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Float

from netembed.model.arrays import stored
from netembed.model.config import Config
from netembed.model.decoder import Params, first_layer, with_first_layer
from netembed.model.network import Network
from netembed.model.outputs import BOUNDS, SHAPE
from netembed.model.penalty import group_costs, proximal_step
from netembed.model.prior import least_log_spread

EPSILON = 1e-8
# The weight of a new gradient in the running mean square.
FRESH = 0.05
# The mean and standard deviation of the prior on the link's shape, which few edges say little of.
SHAPE_PRIOR = {"tail": (0.5, 0.2), "log_core": (-0.5, 1.5)}
OTHERWISE_MOVED = ("level", "mirror", "prior", *SHAPE)
# A Newton step's length per unit of learning rate, and the most that it may change the link's log
# scale, tail and log core.
NEWTON_PACE, NEWTON_REACH = 10.0, (0.05, 0.02, 0.1)
DAMPING = 0.003
LEVEL_PACE = 0.3


class Learner(NamedTuple):
    """What the step for θ remembers."""

    squares: Float[Array, " leaves"]  # the running mean square of each leaf's gradient
    level_slope: Params  # how the edges' mean log odds change with θ
    link_information: Float[Array, "3 3"]  # about the link's log scale, tail and log core


def init_learner(params: Params, config: Config) -> Learner:
    # Built on the host, so that a call outside `jit` compiles nothing.
    squares = np.zeros(len(jax.tree.leaves(_by_gradient(params, config))), np.float32)
    level_slope = jax.tree.map(lambda leaf: np.zeros(leaf.shape, leaf.dtype), params)
    return Learner(*jax.device_put((squares, level_slope, 10 * np.eye(3, dtype=np.float32))))


def uses_newton(config: Config) -> bool:
    return config.adaptive and config.output == "tied"


def link_is_free(penalty_share: Array) -> Array:
    """The link's shape and the norm's gain wait for the penalty, by when the start has set.

    A rough start's long edges would bend the link. They would also raise the gain to that of a dot
    product, which needs one more dimension than a distance and is slow to give it up.
    """
    return penalty_share > 0


def learn(
    params: Params,
    learner: Learner,
    gradient: Params,
    network: Network,
    config: Config,
    rate: Array,
    penalty_share: Array,
) -> tuple[Params, Learner]:
    """Climb `gradient`, the log posterior's, then apply `penalty_share` of the penalty."""
    shortfall, n, edges = gradient.get("level", 0), network.n_nodes, network.n_edges
    if uses_newton(config):
        gradient = optax.tree.add_scale(gradient, -shortfall, learner.level_slope)

    own, slopes = _by_gradient(params, config), _by_gradient(gradient, config)
    squares, rates = learner.squares, jax.tree.map(lambda _: rate / edges, own)
    if config.adaptive:
        squares, rates = _normalised_rates(squares, slopes, rate)
        # W¹ sets the scale of all distances, so it moves in proportion to its size.
        size = 0.5 * (1 + jnp.linalg.norm(first_layer(params)["kernel"]))
        rates = with_first_layer(rates, kernel=first_layer(rates)["kernel"] * size)
    moved: Any = optax.apply_updates(own, jax.tree.map(jnp.multiply, rates, slopes))
    moved = params | proximal_step(moved, optax.tree.scale(penalty_share, rates), n, config)

    if uses_newton(config):
        slope = _link_slope(params, gradient, penalty_share, n, config) / edges
        free = link_is_free(penalty_share)
        change = _newton_step(params, slope, learner.link_information, rate, free)
        moved = _reshape_link(moved, change)
        moved["norm_gain"] = jnp.where(free, moved["norm_gain"], params["norm_gain"])
    bounds = BOUNDS | {"log_spread": (least_log_spread(network), BOUNDS["log_spread"][1])}
    moved |= {name: jnp.clip(moved[name], *bounds[name]) for name in bounds if name in moved}
    if uses_newton(config):
        moved = stored(moved)
        side_effect = _dot(learner.level_slope, optax.tree.sub(moved, params))
        moved["level"] += LEVEL_PACE * jnp.maximum(shortfall / edges, -1) - side_effect
    return moved, learner._replace(squares=squares)


def _normalised_rates(squares: Array, slopes: Params, rate: Array) -> tuple[Array, Params]:
    """One scale for a whole leaf, unlike Adam's for each entry, is unchanged when z is rotated.

    This is NovoGrad's scaling. Optax's own has branches, which take long to compile.
    """
    leaves, structure = jax.tree.flatten(slopes)
    latest = jnp.stack([jnp.sum(leaf**2) for leaf in leaves])
    squares += jnp.where(squares > 0, FRESH, 1) * (latest - squares)
    return squares, jax.tree.unflatten(structure, rate / (jnp.sqrt(squares) + EPSILON))


def _by_gradient(tree: Params, config: Config) -> Params:
    left_out = OTHERWISE_MOVED if uses_newton(config) else ()
    return {name: leaf for name, leaf in tree.items() if name not in left_out}


def _reshape_link(params: Params, change: Array) -> Params:
    scaled = with_first_layer(params, kernel=first_layer(params)["kernel"] * (1 + change[0]))
    return scaled | {name: params[name] + change[1 + place] for place, name in enumerate(SHAPE)}


def _link_slope(params: Params, gradient: Params, share: Array, n: Array, config: Config) -> Array:
    """In the link's scale, with `share` of the penalty, and in its shape, with a weak prior."""
    scale = _dot(first_layer(gradient)["kernel"], first_layer(params)["kernel"])
    cost = share * jnp.sum(group_costs(params, n, config))
    priors = SHAPE_PRIOR.items()
    shape = [gradient[name] + (mean - params[name]) / sd**2 for name, (mean, sd) in priors]
    return jnp.stack([scale - cost, *shape])


def _newton_step(
    params: Params, slope: Array, information: Array, rate: Array, free: Array
) -> Array:
    # A parameter that pushes against its bound must not draw the others along.
    value = jnp.stack([0.0, *(params[name] for name in SHAPE)])
    low, high = jnp.array([(-1.0, 1.0), *(BOUNDS[name] for name in SHAPE)]).T
    stuck = jnp.where(slope < 0, value <= low, value >= high) | (~free & (jnp.arange(3) > 0))
    damping = np.eye(3, dtype=np.float32) * (DAMPING + 0.01 * information + 1e6 * stuck)
    change = _solve(*stored((information + damping, slope)))
    change *= NEWTON_PACE * rate
    excess = jnp.max(jnp.abs(change) / jnp.float32(NEWTON_REACH))
    return stored(change / jnp.maximum(1, excess))


def _dot(a: Any, b: Any) -> Array:
    """Over whole pytrees. A short sum compiles sooner written out, and a long one as a product."""

    def of_leaves(x: Array, y: Array) -> Array:
        return jnp.vdot(x, y, precision="highest") if x.ndim > 1 else jnp.sum(x * y)

    return sum(jax.tree.leaves(jax.tree.map(of_leaves, a, b)), jnp.float32(0))


def _solve(matrix: Float[Array, "3 3"], vector: Array) -> Array:
    """Cramer's rule, which compiles several times as fast as a factorisation."""
    (a, b, c), (_, d, e), (_, _, f) = matrix
    x, y, z = vector
    aa, ab, ac = d * f - e * e, c * e - b * f, b * e - c * d
    bb, bc, cc = a * f - c * c, b * c - a * e, a * d - b * b
    solved = aa * x + ab * y + ac * z, ab * x + bb * y + bc * z, ac * x + bc * y + cc * z
    return jnp.stack(solved) / (a * aa + b * ab + c * ac)
