"""Sampling a graph's last nodes, given each draw of the others.

A step reads only the new nodes' own pairs, so its cost does not depend on the fitted graph's size.
"""

from dataclasses import replace
from functools import partial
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

# The steps that follow each new draw of the fit, and how many such runs begin a chain.
STEPS, WARMUP_RUNS = 10, 6
PARTNERS = 64


class Problem(NamedTuple):
    """What stays the same for all draws. A node's z and offsets form one row here."""

    listed: Listed  # `partner` counts from the first new node, so fitted ones are negative
    present: Any
    side: Any
    share: Any
    curvature: Any


class Partners(NamedTuple):
    """The nodes that each of a run's steps pairs the new ones with."""

    row: Any  # from the first new node
    fitted: Any  # the position, if it is a fitted node
    side: Any
    multiplicity: Any


def sample_new_nodes(result: Result, graph: Graph, rng: np.random.Generator) -> Latent:
    """(chain, draw, new, ...) variables for the nodes that `graph` has beyond the fit's."""
    n, network = len(result.nodes), prepare(graph, result.config)
    new, problem = graph.n_nodes - n, _pose(result, graph, network)
    partner, on_device = problem.listed.partner + n, jax.device_put(problem)
    shape = problem.curvature.shape
    # A chain starts at the mean of a node's fitted neighbours.
    links = sp.csr_array(graph.adjacency[n:, :n] + graph.adjacency[:n, n:].T).astype(bool)
    config = replace(result.config, edge_prior=0.0)
    settings = [np.float32(config.at(name, config.warmup)) for name in _SETTINGS]
    sample_partners = _partner_sampler(graph, network, rng)
    draws = np.empty((*result.draws.shape[:2], new, shape[1]), np.float32)

    def fitted(index: tuple[int, int], rows: np.ndarray) -> np.ndarray:
        parts = [part[index].take(rows, 0, mode="clip") for part in (result.draws, result.offsets)]
        return np.concatenate(parts, axis=-1)

    for chain, draw in np.ndindex(draws.shape[:2]):
        params = jax.tree.map(lambda leaf, at=(chain, draw): leaf[at], result.params)
        if draw == 0:
            start = np.zeros(shape, np.float32)
            start[:new, : result.dim] = links @ result.draws[chain, 0] / (links.sum(1) + 1)[:, None]
            state = jax.device_put((start, Motion(*np.zeros((3, *shape), np.float32))))
        neighbours = fitted((chain, draw), partner)
        for _ in range(1 if draw else WARMUP_RUNS):
            rows, multiplicity = sample_partners()
            others = Partners(
                rows - n, fitted((chain, draw), rows), network.side[rows], multiplicity
            )
            noise = rng.standard_normal((STEPS, *shape), np.float32)
            arguments = (params, neighbours, others, noise, settings, on_device)
            state = _run(state, *arguments, result.dim, config)
        draws[chain, draw] = np.asarray(state[0])[:new]
    return Latent(draws[..., : result.dim], draws[..., result.dim :])


_SETTINGS = ("step_size", "friction", "temperature")


def _pose(result: Result, graph: Graph, network: Network) -> Problem:
    n = len(result.nodes)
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

    ones = np.ones(len(network.node), np.float32)
    columns = (network.node - n, network.partner - n, ones, network.states, weights)
    # The mass is a rough curvature: the prior's, and a share for each edge.
    per_edge = np.ones(result.dim + result.offsets.shape[-1])
    per_edge[: result.dim] = result.information[: result.dim] / result.graph.degree.mean()
    if "log_weight_noise" in result.params:
        per_edge[-1] = np.exp(-2 * result.params["log_weight_noise"].mean())
    present, side, degree = (
        padded(values, slice(n, None)) for values in (network.present, network.side, network.degree)
    )
    curvature = (1 + np.outer(degree + 1, per_edge)).astype(np.float32)
    listed = Listed(*(padded(column, own) for column in columns))
    return Problem(listed, present, side, network.share, curvature)


def _partner_sampler(graph: Graph, network: Network, rng: np.random.Generator) -> Any:
    """A function that draws (steps, partners) rows, hubs more often, and what each stands for."""
    tickets = np.ones(graph.n_nodes) if graph.n_nodes <= PARTNERS else graph.degree + 1.0
    ends = np.cumsum(tickets)
    spacing = max(ends[-1] / PARTNERS, 1)

    def sample() -> tuple[np.ndarray, np.ndarray]:
        places = (np.arange(PARTNERS) + rng.random((STEPS, 1))) * spacing
        rows = np.minimum(np.searchsorted(ends, places), graph.n_nodes - 1).astype(np.int32)
        return rows, ((places < ends[-1]) * spacing / tickets[rows]).astype(np.float32)

    return sample


@partial(jax.jit, static_argnames=("dim", "config"))
def _run(
    state: tuple[Array, Motion],
    params: Params,
    neighbours: Array,
    partners: Partners,
    noise: Array,
    settings: list[Array],
    problem: Problem,
    dim: int,
    config: Config,
) -> tuple[Array, Motion]:
    size, listed = len(problem.present), problem.listed
    no_pairs = jax.tree.map(lambda column: column[:0], listed)

    def beside(position: Array, rows: Array, fitted: Array) -> Latent:
        """The new nodes, and after them the given ones, which do not move."""
        others = jnp.where(rows[:, None] < 0, fitted, take(position, rows))
        both = jnp.concatenate([position, jax.lax.stop_gradient(others)])
        return Latent(both[:, :dim], both[:, dim:])

    def pairs(listed: Listed, side: Array, rows: Array, multiplicity: Array) -> Pairs:
        present = jnp.pad(problem.present, (0, len(side)))
        sides = jnp.concatenate([problem.side, side])
        sample = (size + rows[None], multiplicity[None])
        return Pairs(listed, listed, *sample, sides, present, problem.share, sampled=True)

    def log_density(position: Array, others: Partners) -> Array:
        # Listed and sampled pairs take a call each, so that neither pays for the other.
        places, nobody = jnp.arange(len(neighbours)), jnp.zeros(0, int)
        linked = pairs(listed._replace(partner=size + places), places, nobody, nobody)
        sampled = pairs(no_pairs, others.side, jnp.arange(PARTNERS), others.multiplicity)
        latent = beside(position, others.row, others.fitted)
        return (
            log_likelihood(params, beside(position, listed.partner, neighbours), linked, config)
            + log_likelihood(params, latent, sampled, config)
            + log_prior(params, latent, sampled, config)
        )

    def step(state: tuple[Array, Motion], inputs: tuple[Partners, Array]) -> tuple[Any, None]:
        slope = jax.grad(log_density)(state[0], inputs[0])
        options = dict(zip(_SETTINGS, settings, strict=True))
        noise = inputs[1] * problem.present[:, None]
        return sghmc_step(*state, slope, noise, curvature=problem.curvature, **options), None

    return jax.lax.scan(step, state, (partners, noise))[0]
