"""The estimates from a probe that covers the graph match finite differences in double precision."""

from types import SimpleNamespace

import jax
import numpy as np
import pytest
from scipy.special import expit

import netembed as ne
from netembed.model.decoder import first_layer, with_first_layer
from netembed.model.likelihood import edge_details, is_edge
from netembed.model.outputs import features, score
from netembed.model.pairs import listed_at, take
from netembed.model.relevance import SAMPLED_OUTPUTS, Estimates, differentiate, sample_probe
from tests.model.literal import Literal, problem, quickly_compiled, random_graph

CONFIG = ne.Config(max_dim=3, bend=2.0, likelihood_weight=0.5, non_edge_weight=1.0)
KINDS = {"plain": {}, "everything": {"directed": True, "weighted": True, "unknown": True}}
DELTA = 1e-5


@pytest.fixture(scope="module", params=KINDS)
def case(request):
    graph = random_graph(SAMPLED_OUTPUTS, 0.3, **KINDS[request.param])
    network, params, latent = problem(graph, CONFIG, pad=False)
    probe = sample_probe(np.float32(0.5), latent, network)
    found = quickly_compiled(differentiate, static_argnums=2)(params, probe, CONFIG)
    estimates = Estimates(probe, jax.device_get(found), network, CONFIG)

    listed = listed_at(network, np.arange(network.n_listed), 1)
    params, latent = jax.tree.map(np.float64, (params, latent))

    def terms(params=params, shift=0.0):
        own = take(latent._replace(z=latent.z + shift), listed.node)
        ends = (features(params, end, CONFIG) for end in (own, take(latent, listed.partner)))
        scores = score(params, *ends)
        return np.stack([scores.logit, edge_details(params, scores, listed)])

    # Each edge's weight in the information from its log odds, and from its details.
    odds = expit(np.log(listed.share) - terms()[0])
    weights = is_edge(listed) * np.stack([odds, np.ones_like(odds)]) / len(odds)
    return SimpleNamespace(**locals())


def slopes(function, size):
    steps = DELTA * np.eye(size)
    return np.stack([function(step) - function(-step) for step in steps], axis=-1) / (2 * DELTA)


def link_slopes(case):
    def reshaped(change):
        params = case.params
        params = with_first_layer(params, kernel=first_layer(params)["kernel"] * (1 + change[0]))
        shape = {"tail": params["tail"] + change[1], "log_core": params["log_core"] + change[2]}
        return case.terms(params | shape)

    return slopes(reshaped, 3)


def fisher(case, found):
    return CONFIG.likelihood_weight * np.einsum("te,tei,tej->ij", case.weights, found, found)


def test_information_is_the_fisher_information_of_a_node(case):
    wanted = case.network.mean_degree * fisher(case, slopes(lambda by: case.terms(shift=by), 3))
    np.testing.assert_allclose(case.estimates.information(), wanted, rtol=1e-3)


def test_importance_is_equation_9(case):
    wanted = Literal(case.graph, CONFIG, case.params, case.latent).importance()
    np.testing.assert_allclose(np.diag(case.estimates.importance()), wanted**2, rtol=1e-3)


def test_the_links_information_leaves_out_what_the_level_can_make_up(case):
    found = link_slopes(case)
    found[0] -= np.average(found[0], axis=0, weights=case.weights[0])
    np.testing.assert_allclose(case.estimates.link_information(), fisher(case, found), rtol=1e-3)


def test_the_mean_slope_is_that_of_the_edges_log_odds(case):
    wanted = np.average(link_slopes(case)[0], axis=0, weights=np.sqrt(case.weights[0]))
    found = case.estimates.mean_slope()
    scale = np.vdot(first_layer(found)["kernel"], first_layer(case.params)["kernel"])
    np.testing.assert_allclose([scale, found["tail"], found["log_core"]], wanted, rtol=1e-3)
