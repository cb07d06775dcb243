from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import netembed as ne
from netembed.graph.generators import planted
from netembed.graph.merging import pattern


def arcs_with_weights():
    graph = planted("blocks", 60, 1, 3.5, directed=True).graph
    links = graph.adjacency.astype(float)
    links.data = np.random.default_rng(0).lognormal(3, 1, links.nnz)
    return replace(graph, nodes=[f"n{i}" for i in range(60)], adjacency=links, weighted=True)


def two_modes_with_gaps():
    graph = planted("blocks", 60, 1, 6, two_mode=True).graph
    pairs = np.array([(i, 59 - i) for i in range(20) if not graph.adjacency[i, 59 - i]])
    return replace(graph, unknown=pattern(*pairs.T, 60, directed=False))


SHORT = ne.Config(warmup=300, draws=40, thin=4)
RECIPES = {
    "plain": lambda: ne.fit(ne.datasets.karate(), dim=2, config=ne.Config(max_dim=4)),
    "flat": lambda: ne.fit(ne.datasets.karate(), dim=0, config=ne.Config(max_dim=4)),
    "directed": lambda: ne.fit(arcs_with_weights(), dim=2, config=replace(SHORT, max_dim=2)),
    "two-mode": lambda: ne.fit(two_modes_with_gaps(), dim=2, config=replace(SHORT, max_dim=2)),
    "published": lambda: ne.fit(
        ne.datasets.karate(),
        dim=2,
        config=ne.Config.published(max_dim=2, hidden=(8,), warmup=300, draws=20, thin=2),
    ),
}


@pytest.fixture(scope="session")
def fitted():
    """The fit of a kind of graph, made on first use."""
    return cache(lambda kind: RECIPES[kind]())


@pytest.fixture(params=RECIPES)
def any_fit(request, fitted):
    return fitted(request.param)


@pytest.fixture
def karate(fitted):
    return fitted("plain")


@pytest.fixture(scope="session")
def noisy_groups():
    """A fit of four groups at three times the Kesten-Stigum threshold, and the true groups."""
    rng, n, k, degree = np.random.default_rng(0), 1000, 4, 8
    groups, strength = rng.integers(k, size=n), np.sqrt(3 / degree)
    chance = degree / n * (1 + strength * (k * (groups[:, None] == groups) - 1))
    links = np.triu(rng.random((n, n)) < chance, 1)
    config = ne.Config(max_dim=3, warmup=300, draws=20, thin=8)
    return ne.fit(links | links.T, dim=3, config=config, progress=False), groups


@pytest.fixture(scope="session")
def every_pair():
    """A function from a fit to its (n, n) probabilities, scored pair by pair."""

    @cache
    def matrix(result):
        ids, n = np.array(result.nodes), len(result.nodes)
        return ne.edge_probability(result, ids[np.argwhere(np.ones((n, n)))]).reshape(n, n)

    return matrix
