"""Sampling a graph's last nodes, given each draw of the others.

Langevin steps follow the fit's chains from one draw to the next. A step reads only the new nodes'
own pairs, and takes its gradient by finite differences, so nothing is compiled.
"""

from typing import Any

import jax
import numpy as np
import scipy.sparse as sp

from netembed.fitting.predict import theta_of_draws
from netembed.fitting.result import Result
from netembed.graph.core import Graph
from netembed.model.decoder import Latent, Params
from netembed.model.likelihood import as_listed, as_non_edge
from netembed.model.network import Network, prepare, weight_scale
from netembed.model.outputs import Features, features, score
from netembed.model.pairs import Listed
from netembed.model.prior import node_prior, prior_curvature
from netembed.model.shares import pair_share

from .pair_sample import sample_nodes

# The steps before the first draw, their size, and the furthest that one may drift, in its own sds.
WARMUP, STEP, MOST_DRIFT = 12, 0.5, 3.0
# The nodes that stand for all others in a step: at least so many, and so many for each edge.
PARTNERS, PARTNERS_PER_EDGE, MOST_PARTNERS = 16, 2, 256
NUDGE, CELLS = 0.01, 2**15


def sample_new_nodes(result: Result, graph: Graph, rng: np.random.Generator) -> list[np.ndarray]:
    """(chain, draw, new, ...) z and offsets for the nodes that `graph` has beyond the fit's."""
    posterior, config = Conditional(result, graph, rng), result.config
    position, length = posterior.start(), result.draws.shape[1]
    scale = np.sqrt(STEP / posterior.curvature)
    heat = float(config.at("temperature", config.warmup) / 2) ** 0.5
    draws = np.empty((len(position), length, *position.shape[1:]), np.float32)
    last = rng.standard_normal(position.shape, np.float32)
    for draw in [0] * WARMUP + list(range(length)):
        drift = np.clip(scale * posterior.gradient(position, draw), -MOST_DRIFT, MOST_DRIFT)
        # Using each noise twice (Leimkuhler and Matthews) leaves a normal's variance exact.
        noise = rng.standard_normal(position.shape, np.float32)
        position += scale * (drift + heat * (last + noise))
        draws[:, draw], last = position, noise
    return np.split(draws, [result.dim], axis=-1)


class Conditional:
    """The new nodes' posterior. A position is (chain, new, ...) z beside the offsets."""

    def __init__(self, result: Result, graph: Graph, rng: np.random.Generator) -> None:
        self.result, self.n = result, len(result.nodes)
        self.network = network = prepare(graph, result.config)
        self.listed = listed = _own_pairs(result, graph, network)
        degree = network.degree[self.n :]
        cells = listed.node, np.arange(len(listed.node))
        self.incidence = sp.csr_array((listed.multiplicity, cells), (len(degree), len(listed.node)))
        partners = min(PARTNERS + PARTNERS_PER_EDGE * int(degree.mean()), MOST_PARTNERS)
        few = graph.n_nodes <= MOST_PARTNERS
        self.samples = sample_nodes(graph, graph.n_nodes if few else partners, rng)

        # A rough curvature: the prior's, and a share for each edge.
        per_edge = np.ones(result.dim + result.offsets.shape[-1], np.float32)
        per_edge[: result.dim] = result.information[: result.dim] / result.graph.degree.mean()
        if "log_weight_noise" in result.params:
            per_edge[-1] = np.exp(-2 * result.params["log_weight_noise"].mean())
        self.curvature = np.outer(degree + 1, per_edge)
        z_prior, offset_prior = prior_curvature(jax.tree.map(lambda x: x[0, -1], result.params))
        self.curvature[:, : result.dim] += z_prior
        self.curvature[:, result.dim :] += offset_prior

    def start(self) -> np.ndarray:
        """Near the mean of each node's fitted neighbours."""
        partner = self.listed.partner
        known = self.incidence * (partner < self.n)
        totals = np.stack([known @ z for z in self._fitted(0, partner)])
        return totals / (known.sum(axis=1) + 0.5)[:, None]

    def gradient(self, position: np.ndarray, draw: int) -> np.ndarray:
        """The log density's, given this draw of each chain."""
        width, config = position.shape[-1], self.result.config
        theta, scores = theta_of_draws(self.result, np.s_[:, draw], 2), self.network.attributes
        # (chain, probe, new, ...): each coordinate nudged in turn, and then none.
        probes = self._latent(
            position[:, None] + NUDGE * np.eye(width + 1, width, dtype="f")[:, None]
        )
        own = features(theta, probes, config)
        total = self._edges(theta, own, position, draw) + self._non_edges(
            theta, own, position, draw
        )
        total *= config.likelihood_weight
        total += node_prior(theta, probes, None if scores is None else scores[self.n :], config)
        return (total[:, :-1] - total[:, -1:]).swapaxes(1, 2) / NUDGE

    def _edges(self, theta: Params, own: Features, position: np.ndarray, draw: int) -> np.ndarray:
        """What each node's edges and unknown pairs add to the log-likelihood of no edges."""
        listed = self.listed
        ends = self._current(position, draw, listed.partner)
        first = jax.tree.map(lambda part: part.take(listed.node, 2), own)
        scores = score(theta, first, self._partners(theta, ends))
        terms = as_listed(theta, scores, listed)
        by_probe = terms.reshape(own.square[..., 0].size, len(listed.node))
        return (self.incidence @ by_probe.T).T.reshape(own.square.shape)

    def _non_edges(self, theta: Params, own: Features, position: np.ndarray, draw: int) -> Any:
        """The log-likelihood of all of a node's pairs as non-edges, from a sample of them."""
        (rows, counts), side, share = next(self.samples), self.network.side, self.network.share
        partners = self._partners(theta, self._current(position, draw, rows))
        chains, probes, new = own.square.shape
        size = max(CELLS // (chains * probes * len(rows)), 1)

        def total(part: slice) -> np.ndarray:
            column = jax.tree.map(lambda x: x[:, :, part].reshape(chains, -1, 1, *x.shape[3:]), own)
            shares: Any = np.tile(pair_share(share[self.n :][part, None], share[rows]), (probes, 1))
            terms = as_non_edge(score(theta, column, partners), shares)
            counted = side[self.n :][part, None] != side[rows]
            return terms.reshape(chains, probes, -1, len(rows)) * counted @ counts

        return np.concatenate([total(slice(i, i + size)) for i in range(0, new, size)], axis=-1)

    def _current(self, position: np.ndarray, draw: int, rows: Any) -> np.ndarray:
        values, new = self._fitted(draw, rows), rows >= self.n
        values[:, new] = position[:, rows[new] - self.n]
        return values

    def _fitted(self, draw: int, rows: Any) -> np.ndarray:
        """The position in this draw of each chain. Rows past the fit's get the last one's."""
        rows = np.minimum(rows, self.n - 1)
        parts = (self.result.draws, self.result.offsets)
        return np.concatenate([part[:, draw, rows] for part in parts], axis=-1)

    def _partners(self, theta: Params, position: np.ndarray) -> Features:
        return features(theta, self._latent(position[:, None]), self.result.config)

    def _latent(self, position: Any) -> Latent:
        return Latent(position[..., : self.result.dim], position[..., self.result.dim :])


def _own_pairs(result: Result, graph: Graph, network: Network) -> Listed:
    """The new nodes' listed pairs. Their first nodes count from the first new one."""
    n, states, weights = len(result.nodes), network.states, None
    # Pairs are listed in order of their first node, so those of the new nodes come last.
    own = slice(int(network.degree[:n].sum(dtype=float)), int(network.n_listed))
    if (scale := weight_scale(result.graph)) is not None:
        mean, spread = weight_scale(graph) or scale
        weights = ((network.log_weights[own] * spread + mean - scale[0]) / scale[1]).astype("f")
    node, partner = network.node[own], network.partner[own].astype(np.int32)
    share = pair_share(network.share[node], network.share[partner])
    once: Any = np.ones(len(node), np.float32)
    return Listed(node - n, partner, once, share, None if states is None else states[own], weights)
