from dataclasses import replace
from functools import cache

import jax
import numpy as np
import pytest

import netembed as ne

AWKWARD_IDS = [
    *("<script>window.broken = 1</script>", "</script><img src=x onerror=window.broken=1>"),
    *("<b>bold</b> &amp; %{x}", "{{ 7 * 7 }}", "$x^$", "<!--"),
    *("=1+1", "+49 30", "-x", "@home", " =2", "\t=3", "'quoted", "''=4", '"double"', "a,b", "a;=5"),
    *("two\nlines", "back\r\nagain", 'x,"1",y', "São Paulo", "NA", "nan", "True", "", "007", "1e5"),
    *("7", "-5", 7, -5, 10**22),
]


@pytest.fixture(scope="session")
def fit_at():
    """A short fit of the dolphins in a given dimension."""
    return cache(lambda dim: ne.fit(ne.datasets.dolphins(), dim=dim, effort="quick"))


@pytest.fixture(scope="session")
def fitted(fit_at):
    return fit_at(3)


@pytest.fixture(scope="session")
def awkward(fitted):
    """The same fit, with ids that pages and spreadsheets tend to spoil."""
    nodes = AWKWARD_IDS + fitted.nodes[len(AWKWARD_IDS) :]
    notes = ("A note on <i>'<script>'</i>.",)
    return replace(fitted, graph=replace(fitted.graph, nodes=nodes, notes=notes))


@pytest.fixture(scope="session")
def stand_in(fitted):
    """A result for any graph, without fitting it: the dolphins' decoder, with made-up positions."""

    def make(graph):
        rng, n = np.random.default_rng(0), graph.n_nodes
        centres = rng.normal(size=(4, fitted.dim))[np.arange(n) % 4]
        means = centres + 0.25 * rng.normal(size=centres.shape)
        params, offsets = jax.tree.map(lambda leaf: leaf[:, :4], (fitted.params, fitted.offsets))
        draws = means + 0.1 * rng.normal(size=(*offsets.shape[:2], *means.shape))
        offsets = offsets[:, :, np.arange(n) % len(fitted.nodes)]
        return replace(fitted, graph=graph, draws=np.float32(draws), offsets=offsets, params=params)

    return make
