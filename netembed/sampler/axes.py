"""Keeping z's axes in order of relevance, and dropping the last of them."""

from typing import NamedTuple

from jaxtyping import Array

from netembed.model.arrays import eigh, full_precision, inner, namespace
from netembed.model.config import Config
from netembed.model.decoder import Latent, decode, first_layer, with_first_layer
from netembed.model.network import Network
from netembed.model.outputs import BOUNDS, link
from netembed.model.penalty import group_costs
from netembed.model.prior import fit_attribute_prior
from netembed.model.relevance import (
    Derivatives,
    Estimates,
    Matrix,
    Probe,
    differentiate,
    sample_probe,
)

from .kernel import State, penalty_share, settling
from .learning import Learner, link_is_free, uses_newton
from .sghmc import Motion

# The weight of a new estimate of the information against the running one.
FRESH = 0.4


class Relevance(NamedTuple):
    """Matrices with I_j and G_j² on their diagonals."""

    information: Matrix
    importance: Matrix


class _Change(NamedTuple):
    """New axes: z becomes (z - shift) @ forward, and W¹ becomes backward @ W¹."""

    shift: Array
    forward: Matrix
    backward: Matrix
    turn: Matrix  # the orthogonal part of `forward`
    information: Array


def arrange_axes(
    phase: Array, state: State, network: Network, config: Config, keep: int | Array
) -> tuple[State, Relevance]:
    """Put the most relevant axes first and keep `keep` of them; W¹ makes up for the change.

    Call it every ten steps or so. An adaptive chain is also centred, whitened and turned to the
    information's principal axes, and its mass and Newton step are brought up to date. `phase`, in
    [0, 1), picks the samples behind the estimates, which are from before the drop.
    """
    probe = sample_probe(phase, state.latent, network)
    found = differentiate(state.params, probe, config)
    return arrange_by(probe, found, state, network, config, keep)


@full_precision
def arrange_by(
    probe: Probe,
    found: Derivatives,
    state: State,
    network: Network,
    config: Config,
    keep: int | Array,
) -> tuple[State, Relevance]:
    """`arrange_axes`, given the slopes at its probe. It runs on NumPy too."""
    xp, z, n = namespace(state.latent.z), state.latent.z, network.n_nodes
    estimates = Estimates(probe, found, network, config)
    relevance = Relevance(estimates.information(), estimates.importance())
    if uses_newton(config):
        newton = estimates.mean_slope(), estimates.link_information()
        state = state._replace(learner=Learner(state.learner.squares, *newton))
        state = _centre_offsets(state, network, config)

    mean = network.present @ z / n
    covariance = z.T @ z / n - xp.outer(mean, mean)
    if config.adaptive:
        # The penalty shrinks W¹ until z is this much wider than its prior.
        costs = penalty_share(state) * group_costs(state.params, n, config)
        surplus = covariance - xp.diag(1 + costs / n)
        change = _principal_axes(state, relevance.information, mean, surplus, config)
    else:
        # Without a prior to fix z's scale, information is measured against each axis's spread.
        spread = xp.sqrt(xp.maximum(xp.diag(covariance), 0))
        relevance = relevance._replace(information=relevance.information * xp.outer(spread, spread))
        change = _sorted_axes(state, relevance, mean, keep, config)
    turned = Relevance(*(change.backward @ matrix @ change.backward.T for matrix in relevance))
    return _apply(change, state, network, keep), turned


def _principal_axes(
    state: State, information: Matrix, mean: Array, surplus: Matrix, config: Config
) -> _Change:
    xp = namespace(mean)
    fresh = xp.where(state.steps < 20, 1, xp.float32(FRESH))
    running = fresh * information + (1 - fresh) * xp.diag(state.information)
    # Moving z's spread into W¹ does at once what gradients would take many steps to do. An axis
    # that the edges hardly inform has nothing to hand over.
    informed = xp.sqrt(state.information / (state.information + config.min_information + 1e-6))
    gain = 0.5 * settling(state) * xp.outer(informed, informed)
    identity = xp.eye(len(mean), dtype=xp.float32)
    excess = gain * surplus
    excess /= xp.maximum(1, 4 * xp.linalg.norm(excess))
    # Near enough the inverse of identity - excess, which is all that a running chain needs.
    stretch = identity + excess + excess @ excess
    values, turn = eigh(xp.diag(1 - state.active) - stretch @ running @ stretch)
    return _Change(mean, (identity - excess) @ turn, turn.T @ stretch, turn, xp.maximum(-values, 0))


def _sorted_axes(
    state: State, relevance: Relevance, mean: Array, keep: int | Array, config: Config
) -> _Change:
    xp = namespace(mean)
    score = xp.diag(getattr(relevance, config.selection))
    order = xp.argsort(-xp.where(state.active > 0, score, -1), stable=True)
    turn = xp.eye(len(mean), dtype=xp.float32)[:, order]
    dropped = xp.argsort(order) >= keep
    return _Change(mean * dropped, turn, turn.T, turn, xp.diag(relevance.information)[order])


def _apply(change: _Change, state: State, network: Network, keep: int | Array) -> State:
    xp = namespace(change.shift)
    active = (xp.arange(len(state.active)) < keep).astype(xp.float32)
    forward, turn, layer = change.forward * active, change.turn * active, first_layer(state.params)
    params = with_first_layer(
        state.params,
        kernel=change.backward @ layer["kernel"] * active[:, None],
        bias=layer["bias"] + change.shift @ layer["kernel"],
    )
    slope = state.learner.level_slope
    slope = with_first_layer(slope, kernel=forward.T @ first_layer(slope)["kernel"])
    z = (state.latent.z - change.shift * network.present[:, None]) @ forward
    if network.attributes is not None:
        params["prior"] = fit_attribute_prior(z, network.attributes)
    momentum, gradient, noise = state.z_motion
    return state._replace(
        latent=state.latent._replace(z=z),
        params=params,
        z_motion=Motion(momentum @ turn, gradient @ turn, noise @ turn**2),
        learner=state.learner._replace(level_slope=slope),
        information=change.information * active,
        active=active,
    )


def _centre_offsets(state: State, network: Network, config: Config) -> State:
    """Hand the level and the norm's gain the part of the offsets that they can explain."""
    params, (z, offsets) = state.params, state.latent
    xp, hidden = namespace(z), decode(params, z, config)
    weight, norm = network.present / network.n_nodes, link(params, inner(hidden, hidden))
    centred, popularity = norm - weight @ norm, offsets[:, 0]
    slope = (weight * centred) @ popularity / (weight @ centred**2 + 0.1)
    pace = settling(state) * link_is_free(penalty_share(state))
    gain = xp.clip(params["norm_gain"] + pace * slope, *BOUNDS["norm_gain"])
    popularity = popularity - (gain - params["norm_gain"]) * norm
    mean = weight @ popularity
    offsets = xp.column_stack([(popularity - mean) * network.present, offsets[:, 1:]])
    params = params | {"norm_gain": gain, "level": params["level"] + 2 * mean}
    return state._replace(latent=Latent(z, offsets), params=params)
