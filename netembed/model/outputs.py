"""The decoder's last layer: from two nodes' features to the odds that they are linked."""

import functools
import math
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, PRNGKeyArray

from .arrays import constant, in_one_row, inner, matmul, namespace, sigmoid
from .config import Config
from .decoder import Latent, Params, decode
from .network import Network
from .pairs import take

# The link has slope 1 at this squared distance, whatever its shape.
PIVOT = 2.0
SHAPE = ("tail", "log_core")
BOUNDS = {
    "tail": (0.02, 1.2),
    "log_core": (-5.0, 3.0),
    "norm_gain": (0.0, 1.2),
    "log_spread": (math.log(0.15), 2.0),
    "mutual_slope": (0.0, 1.0),
    "weight_slope": (-4.0, 4.0),
    "log_weight_noise": (math.log(0.3), 1.0),
}


class Features(NamedTuple):
    """What the output layer reads of a node. `score` broadcasts over the leading axes."""

    hidden: Array  # (..., width)
    popularity: Any = None  # what the node adds to the log odds of each of its pairs
    square: Any = None  # the squared length of `hidden`
    sending: Any = None
    strength: Any = None


class Scores(NamedTuple):
    """What the output layer says of a pair."""

    logit: Array  # the log odds of a link, in either direction
    orientation: Any = None  # log probabilities of (forward, backward, mutual), given a link
    log_weights: Any = None  # the mean standardised log weight, forward and (if directed) backward


def init_output(key: PRNGKeyArray, width: int, network: Network, config: Config) -> Params:
    density = jnp.minimum(network.density, 0.999)
    level = jnp.log(density) - jnp.log1p(-density)
    n = len(network.present)
    if config.output == "free":
        kernel = jax.random.normal(key, (n, width), jnp.float32) / width
        return {"units": {"kernel": kernel, "bias": jnp.full(n, level)}}
    values: dict[str, Any] = {
        "level": level,
        "tail": 0.5,
        "log_core": 0.0,
        "norm_gain": 0.0,
        "mirror": jnp.ones(width),
        "log_spread": jnp.zeros(count_offsets(network, config)),
    }
    if network.directed:
        values |= {"twist": jnp.zeros((width, width)), "current": jnp.zeros(width)}
        values |= {"mutual": 0.0, "mutual_slope": 0.5}
    if network.log_weights is not None:
        values |= {"weight_level": 0.0, "weight_slope": 0.3, "log_weight_noise": 0.0}
        values |= {"weight_flow": 0.0} if network.directed else {}
    return {name: jnp.asarray(value, jnp.float32) for name, value in values.items()}


def count_offsets(network: Network, config: Config) -> int:
    if config.output == "free":
        return 0
    return 1 + network.directed + (network.log_weights is not None)


def features(params: Params, latent: Latent, config: Config) -> Features:
    """Decode nodes. Tied outputs read the same features at both ends of a pair."""
    hidden, offsets = decode(params, latent.z, config), latent.offsets
    if config.output == "free":
        return Features(hidden)
    square = inner(hidden, hidden)
    # With a gain of 1 and a straight link, the squares cancel and leave a dot product.
    popularity = offsets[..., 0] + params["level"] / 2 + params["norm_gain"] * link(params, square)
    sending = offsets[..., 1] + inner(hidden, params["current"]) if "current" in params else None
    strength = offsets[..., -1] if "weight_level" in params else None
    return Features(hidden, popularity, square, sending, strength)


def partner_features(params: Params, latent: Latent, config: Config, rows: Any) -> Features:
    """What the given nodes show as the second node of a pair; None is every node."""
    if config.output == "free":
        return take(Features(params["units"]["kernel"], params["units"]["bias"]), rows)
    return features(params, take(latent, rows), config)


def pairwise_params(params: Params) -> Params:
    """The part of θ that `score` and the likelihood of a pair read."""
    by_node = ("hidden", "prior", "level", "norm_gain", "log_spread", "current")
    return {name: leaf for name, leaf in params.items() if name not in by_node}


def link(params: Params, squared_distance: Array) -> Array:
    """How far the log odds fall with distance: a Box-Cox curve from a logarithm to a line."""
    xp = namespace(squared_distance, params["tail"], params["log_core"])
    tail, core = params["tail"], xp.exp(params["log_core"])
    if xp is not jnp or jnp.ndim(tail):
        return _box_cox_stages(squared_distance, tail, core)[-1]
    return in_one_row(lambda square: _box_cox(square, tail, core), squared_distance)


@jax.custom_jvp
def _box_cox(square: Array, tail: Array, core: Array) -> Array:
    return _box_cox_stages(square, tail, core)[-1]


@_box_cox.defjvp
def _box_cox_jvp(primals: tuple[Array, ...], tangents: tuple[Array, ...]) -> tuple[Array, Array]:
    """By hand, since automatic differentiation makes twice as many passes over the pairs."""
    (square, tail, core), (log_ratio, power, value) = primals, _box_cox_stages(*primals)
    pivot = core + PIVOT
    by_tail = (pivot * power * log_ratio - value) * (1 / tail)
    by_pivot = value * (1 / pivot) - power
    # In reverse the division comes last. The compiler stores its result, where it would otherwise
    # work a pair's whole slope out again for each hidden unit.
    outward = (tangents[0] + tangents[2]) / _with_core(square, core) * (pivot * power)
    return value, outward + by_tail * tangents[1] + by_pivot * tangents[2]


def _box_cox_stages(square: Array, tail: Array, core: Array) -> tuple[Array, Array, Array]:
    xp, pivot = namespace(square, tail, core), core + PIVOT
    log_ratio = xp.log(_with_core(square, core) * (1 / pivot))
    power = xp.exp(tail * log_ratio)
    return log_ratio, power, pivot * (1 / tail) * (power - 1)


def _with_core(square: Array, core: Array) -> Array:
    # Far from the origin, rounding can take a short distance's square well below 0.
    return core + namespace(square, core).maximum(square, 0)


def score(params: Params, own: Features, other: Features) -> Scores:
    """Score pairs from the `features` of one node and the `partner_features` of the other."""
    if "units" in params:
        return Scores(inner(own.hidden, other.hidden) + other.popularity)
    closeness = -link(params, squared_distance(params, own, other))
    logit = closeness + own.popularity + other.popularity

    orientation, log_weights, flow = None, None, 0.0
    if own.sending is not None:
        flow = _circulation(params["twist"], own.hidden, other.hidden) + own.sending - other.sending
        # The two arcs are independent if the slope is 1 and "mutual" is 0.
        states = (flow, -flow, params["mutual"] + params["mutual_slope"] * logit)
        total = log_sum_exp(*states)
        logit, orientation = logit + total, tuple(state - total for state in states)
    if own.strength is not None:
        mean = params["weight_level"] + params["weight_slope"] * closeness
        mean += own.strength + other.strength
        lean = params.get("weight_flow", 0) * flow
        log_weights = (mean,) if own.sending is None else (mean + lean, mean - lean)
    return Scores(logit, orientation, log_weights)


def _circulation(twist: Array, own: Array, other: Array) -> Array:
    """A bilinear form that changes sign with the pair's order. The smaller side is multiplied."""
    turn = twist.swapaxes(-1, -2) - twist
    if own.size < other.size:
        return -inner(matmul(own, turn), other)
    return inner(own, matmul(other, turn))


def squared_distance(params: Params, own: Features, other: Features) -> Array:
    """From one node's mirror image to the other: along a mirrored unit, opposites are close."""
    image = constant(params["mirror"]) * own.hidden
    if own.square is None or image.shape == other.hidden.shape:
        gap = image - other.hidden
        return inner(gap, gap)
    return own.square + other.square + inner(-2 * image, other.hidden)


def probability(scores: Scores) -> Array:
    """q_ij: the probability of an edge, or of the arc from a pair's first node to its second."""
    linked, xp = sigmoid(scores.logit), namespace(scores.logit)
    if scores.orientation is None:
        return linked
    forward, _, mutual = scores.orientation
    return linked * xp.minimum(xp.exp(forward) + xp.exp(mutual), 1)


def log_sum_exp(*terms: Array) -> Array:
    xp = namespace(*terms)
    largest = constant(functools.reduce(xp.maximum, terms))
    return largest + xp.log(sum(xp.exp(term - largest) for term in terms))
