"""Sampling a graph's last nodes, given each draw of the others.

A step reads only the new nodes' own pairs, so its cost does not depend on the fitted graph's size.

In a joint fit, an uncertain neighbour would yield to the new edge. Held still, it would drag the
new node to wherever the draw left it. So each edge sees its neighbour on a spring, as slack as the
neighbour's posterior variance. The fitted draws themselves never change.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import scipy.sparse as sp
from jaxtyping import Array

from netembed.fitting.result import Result
from netembed.graph.core import Graph
from netembed.model.config import Config
from netembed.model.decoder import Latent, Params
from netembed.model.likelihood import log_likelihood
from netembed.model.network import Network, prepare, round_up, weight_scale
from netembed.model.pairs import Listed, Pairs, take
from netembed.model.prior import log_prior
from netembed.sampler.sghmc import Motion, sghmc_step

from .draws import thinned

# The steps that follow each new draw of the fit, and how many such runs begin a chain.
STEPS, WARMUP_RUNS = 16, 5
PARTNERS, VARIANCE_DRAWS = 128, 16
SETTINGS = ("step_size", "friction", "temperature")


class Problem(NamedTuple):
    """What stays the same for all draws.

    A position has a row of z and offsets for each new node, and then one for each listed pair: how
    far its spring is stretched. Nodes count from the first new one, so fitted ones are negative.
    """

    listed: Listed
    present: Any
    side: Any
    share: Any
    variance: Any  # of each listed pair's partner
    curvature: Any
    attributes: Any
    settings: dict[str, Any]


class Partners(NamedTuple):
    """The nodes that each step of a run pairs the new ones with, and the step's noise."""

    row: Any
    fitted: Any  # the position, if it is a fitted node
    side: Any
    multiplicity: Any
    noise: Any


def sample_new_nodes(result: Result, graph: Graph, rng: np.random.Generator) -> list[np.ndarray]:
    """(chain, draw, new, ...) z and offsets for the nodes that `graph` has beyond the fit's."""
    n, network = len(result.nodes), prepare(graph, result.config)
    new, problem = graph.n_nodes - n, _pose(result, graph, network)
    on_device, shape = jax.device_put(problem), problem.curvature.shape
    config, (chains, length) = replace(result.config, edge_prior=0.0), result.draws.shape[:2]
    links = sp.csr_array(graph.adjacency[n:, :n] + graph.adjacency[:n, n:].T).astype(bool)
    draws = np.empty((chains, length, new, shape[1]), np.float32)

    def run_chain(chain: int, rng: np.random.Generator) -> None:
        # It starts near the mean of a node's fitted neighbours.
        start, samples = np.zeros(shape, np.float32), _sample_partners(graph, rng)
        start[:new, : result.dim] = links @ result.draws[chain, 0] / (links.sum(1) + 0.5)[:, None]
        state = jax.device_put((start, Motion(*np.zeros((3, *shape), np.float32))))
        for draw in range(length):
            params = jax.tree.map(itemgetter((chain, draw)), result.params)
            neighbours = _rows(result, (chain, draw), problem.listed.partner + n)
            for rows, multiplicity in islice(samples, 1 if draw else WARMUP_RUNS):
                noise = rng.standard_normal((STEPS, len(problem.present), shape[1]), np.float32)
                fitted = _rows(result, (chain, draw), rows)
                partners = Partners(rows - n, fitted, network.side[rows], multiplicity, noise)
                state = _run(state, params, neighbours, partners, on_device, result.dim, config)
            draws[chain, draw] = np.asarray(state[0])[:new]

    with ThreadPoolExecutor() as pool:
        list(pool.map(run_chain, range(chains), rng.spawn(chains)))
    return np.split(draws, [result.dim], axis=-1)


def _rows(result: Result, index: Any, rows: Any) -> np.ndarray:
    """z beside the offsets, in the indexed draws. Rows past the fit's get the last one's."""
    parts = [part[index].take(rows, -2, mode="clip") for part in (result.draws, result.offsets)]
    return np.concatenate(parts, axis=-1)


def _pose(result: Result, graph: Graph, network: Network) -> Problem:
    n, config = len(result.nodes), result.config
    # Pairs are listed in order of their first node, so those of the new nodes come last.
    own = slice(int(network.degree[:n].sum(dtype=float)), int(network.n_listed))
    weights, scale = network.log_weights, weight_scale(result.graph)
    if scale is not None:
        mean, spread = weight_scale(graph) or scale
        weights = ((weights * spread + mean - scale[0]) / scale[1]).astype(np.float32)

    def padded(values: Any, part: slice) -> Any:
        if values is None:
            return None
        values = values[part]
        spare = round_up(len(values)) - len(values)
        return np.pad(values, [(0, spare)] + [(0, 0)] * (values.ndim - 1))

    # A pair seen from one end counts half.
    twice = np.full(len(network.node), 2, np.float32)
    columns = (network.node - n, network.partner - n, twice, network.states, weights)
    listed = Listed(*(padded(column, own) for column in columns))
    present, side, degree = (
        padded(values, slice(n, None)) for values in (network.present, network.side, network.degree)
    )
    variance = (
        _rows(thinned(result, VARIANCE_DRAWS), ..., listed.partner + n).var(axis=(0, 1)) + 1e-6
    )

    # The mass is a rough curvature: the prior's or the spring's, and a share for each edge.
    per_edge = np.ones(variance.shape[1])
    per_edge[: result.dim] = result.information[: result.dim] / result.graph.degree.mean()
    if "log_weight_noise" in result.params:
        per_edge[-1] = np.exp(-2 * result.params["log_weight_noise"].mean())
    curvature = np.r_[1 + np.outer(degree + 1, per_edge), 1 / variance + per_edge].astype(
        np.float32
    )
    if "prior" in result.params:
        precision = np.diag(result.params["prior"]["precision"][0, 0])
        curvature[: len(degree), : result.dim] += precision - 1
    attributes = padded(network.attributes, slice(n, None))
    settings = {name: np.float32(config.at(name, config.warmup)) for name in SETTINGS}
    return Problem(listed, present, side, network.share, variance, curvature, attributes, settings)


def _sample_partners(
    graph: Graph, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Endless (steps, partners) rows, hubs more often, and the nodes that each stands for."""
    tickets = np.ones(graph.n_nodes) if graph.n_nodes <= PARTNERS else graph.degree + 1.0
    ends = np.cumsum(tickets)
    spacing = max(ends[-1] / PARTNERS, 1)
    while True:
        places = (np.arange(PARTNERS) + rng.random((STEPS, 1))) * spacing
        rows = np.minimum(np.searchsorted(ends, places), graph.n_nodes - 1).astype(np.int32)
        yield rows, ((places < ends[-1]) * spacing / tickets[rows]).astype(np.float32)


@partial(jax.jit, static_argnames=("dim", "config"))
def _run(
    state: tuple[Array, Motion],
    params: Params,
    neighbours: Array,
    partners: Partners,
    problem: Problem,
    dim: int,
    config: Config,
) -> tuple[Array, Motion]:
    size, listed = len(problem.present), problem.listed
    places, nobody = jnp.arange(len(neighbours)), np.zeros(0, int)

    def beside(own: Array, rows: Array, fitted: Array) -> Latent:
        """The new nodes, and after them the given ones."""
        others = jnp.where(rows[:, None] < 0, fitted, take(jax.lax.stop_gradient(own), rows))
        both = jnp.concatenate([own, others])
        return Latent(both[:, :dim], both[:, dim:])

    def pairs(listed: Listed, side: Any, multiplicity: Any, sampled: bool) -> Pairs:
        present, sides = jnp.pad(problem.present, (0, len(side))), jnp.append(problem.side, side)
        sample = size + jnp.arange(len(multiplicity))[None], multiplicity[None]
        scores = jax.tree.map(lambda x: jnp.pad(x, ((0, len(side)), (0, 0))), problem.attributes)
        return Pairs(listed, listed, *sample, sides, present, problem.share, sampled, scores)

    def log_density(position: Array, others: Partners) -> Array:
        own, stretch = position[:size], position[size:]
        # Listed and sampled pairs take a call each, so that neither pays for the other's rows.
        linked = pairs(listed._replace(partner=size + places), places, nobody, False)
        unlisted = jax.tree.map(lambda column: column[:0], listed)
        sampled = pairs(unlisted, others.side, others.multiplicity, True)
        latent = beside(own, others.row, others.fitted)
        ends = beside(own, listed.partner, neighbours + stretch)
        return (
            log_likelihood(params, ends, linked, config)
            + log_likelihood(params, latent, sampled, config)
            + log_prior(params, latent, sampled, config)
            - jnp.sum(stretch**2 / problem.variance) / 2
        )

    def step(state: tuple[Array, Motion], others: Partners) -> tuple[Any, None]:
        slope = jax.grad(log_density)(state[0], others)
        # The draw is random already, so the springs get no noise.
        noise = jnp.pad(others.noise * problem.present[:, None], ((0, len(places)), (0, 0)))
        return sghmc_step(
            *state, slope, noise, curvature=problem.curvature, **problem.settings
        ), None

    return jax.lax.scan(step, state, partners)[0]
