"""The NumPyro and ArviZ bridges, mostly on one fit of the karate club."""

from dataclasses import replace

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
import pytest
from numpyro.diagnostics import summary
from numpyro.infer import MCMC, NUTS, SVI, Predictive, Trace_ELBO, init_to_value
from numpyro.infer.autoguide import AutoNormal
from numpyro.infer.util import log_density
from scipy.linalg import orthogonal_procrustes
from scipy.special import expit
from scipy.stats import binom

import netembed as ne
from benchmarks.nuts import agreement, moments
from netembed.bayes import SGHMC, GraphModel, to_arviz
from netembed.fitting.predict import probability_draws
from netembed.graph.generators import planted
from netembed.model.outputs import features, score
from netembed.model.pairs import take
from netembed.surfaces.bayes.simulation import simulate_edges
from netembed.surfaces.bayes.theta import as_sites, turned_to, with_sites

KEY = jax.random.key(0)


@pytest.fixture(scope="module")
def fit():
    return ne.fit(ne.datasets.karate(), dim=2)


@pytest.fixture(scope="module")
def model(fit):
    return GraphModel(fit)


@pytest.fixture(scope="module")
def chains(model):
    return run(SGHMC(model), 1000, num_chains=2, chain_method="sequential")


def run(kernel, draws, **options):
    mcmc = MCMC(kernel, num_warmup=200, num_samples=draws, progress_bar=False, **options)
    mcmc.run(KEY)
    return mcmc


def mean_probabilities(result):
    return expit(result.diagnostics.log_odds).mean(axis=(0, 1))


def test_the_density_is_that_of_the_core(model):
    pairs = ne.core.all_pairs(model.network)

    @jax.jit
    def densities(z):
        sites = model.start | {"z": z}
        arguments = (model.params, ne.core.Latent(**sites), pairs, model.config)
        core = ne.log_likelihood(*arguments) + ne.log_prior(*arguments)
        return core, log_density(model, (), {}, sites)[0], log_density(model, (z,), {}, sites)[0]

    z = model.start["z"]
    core, whole, with_own_z = map(float, densities(z))
    assert whole == pytest.approx(core, rel=1e-5)
    assert with_own_z == pytest.approx(core + 0.5 * np.sum(np.square(z)), rel=1e-5)


def test_the_sampler_agrees_with_nuts():
    # Karate has rare modes, which a short chain can miss with no sign of it in its error.
    model = GraphModel(ne.fit(planted("distance", 34, 2, 12).graph, dim=2))
    chains = run(SGHMC(model), 4000, num_chains=2, chain_method="sequential")
    nuts = run(NUTS(model, init_strategy=init_to_value(values=model.start)), 1500)
    results = (model.to_result(mcmc.get_samples(group_by_chain=True)) for mcmc in (chains, nuts))
    ours, exact = (moments(expit(result.diagnostics.log_odds)) for result in results)
    for our_moment, exact_moment in zip(ours, exact, strict=True):
        # The error is small enough for a typical pair to show a bias of 15%.
        assert np.median(np.hypot(our_moment.error, exact_moment.error) / exact_moment.value) < 0.04
        ratio, share = agreement(our_moment, exact_moment)
        assert ratio == pytest.approx(1, abs=0.05) and share >= 0.97


def test_vectorised_chains_learn_theta_like_the_fit(fit):
    model = GraphModel(fit, learn=True)
    mcmc = run(SGHMC(model), 400, num_chains=2, chain_method="vectorized")
    samples = mcmc.get_samples(group_by_chain=True)
    assert samples.keys() == model.start.keys() and not mcmc.get_extra_fields()["diverging"].any()
    assert samples["level"].std() > 0 and not np.allclose(*samples["z"])
    results = (model.to_result(samples), fit)
    means = (moments(expit(result.diagnostics.log_odds))[0] for result in results)
    assert agreement(*means)[1] > 0.9
    np.testing.assert_array_equal(results[0].params["level"], samples["level"])


def test_a_learned_theta_adds_its_vague_prior(fit, model):
    learning = GraphModel(fit, learn=True)

    @jax.jit
    def rise(change):
        sites = learning.start | {"level": learning.start["level"] + change}
        params = with_sites(model.params, sites)
        latent, pairs = ne.core.Latent(**model.start), ne.core.all_pairs(model.network)
        expected = ne.log_likelihood(params, latent, pairs, model.config)
        return log_density(learning, (), {}, sites)[0], expected - (sites["level"] / 10) ** 2 / 2

    got, expected = np.subtract(rise(1.0), rise(0.0))
    assert got == pytest.approx(expected, abs=1e-3)


def test_svi_on_sampled_pairs_inside_a_larger_model(fit, model):
    outcome = np.array([ne.datasets.labels("karate")[node] for node in fit.nodes])
    outcome = outcome == outcome[0]

    def larger():
        z = numpyro.sample("z", dist.StudentT(5).expand((34, 2)).to_event(2))
        model(z, pairs=ne.core.sample_pairs(numpyro.prng_key(), model.network))
        slope = numpyro.sample("slope", dist.Normal(0, 3).expand((2,)).to_event(1))
        numpyro.sample("outcome", dist.Bernoulli(logits=z @ slope).to_event(1), obs=outcome)

    guide = AutoNormal(larger, init_loc_fn=init_to_value(values=model.start))
    svi = SVI(larger, guide, numpyro.optim.Adam(0.04), Trace_ELBO())
    state = jax.jit(svi.init)(KEY)
    state, _ = jax.lax.scan(lambda state, _: svi.update(state), state, length=600)
    centre = guide.median(svi.get_params(state))
    assert np.mean((centre["z"] @ centre["slope"] > 0) == outcome) > 0.9
    point = model.to_result(jax.tree.map(lambda site: site[None], centre))
    assert np.corrcoef(mean_probabilities(point), mean_probabilities(fit))[0, 1] > 0.9


def test_predictive_simulates_edges_at_their_probabilities(model, chains):
    edges = np.asarray(Predictive(model, chains.get_samples())(KEY, simulate=True)["edges"])
    assert edges.shape == (2000, 34, 34) and np.array_equal(edges, edges.swapaxes(1, 2))
    rows = np.column_stack(np.triu_indices(34))
    chance = probability_draws(model.to_result(chains.get_samples(group_by_chain=True)), rows)
    assert_frequencies(edges[:, *rows.T], chance.mean(axis=(0, 1)))


def assert_frequencies(events, chance):
    low, high = binom.interval(1 - 1e-3 / chance.size, len(events), np.float64(chance))
    assert np.all((low <= events.sum(axis=0)) & (events.sum(axis=0) <= high))


def test_simulated_arcs_have_the_four_states_of_the_model():
    graph, config = planted("distance", 10, 2, 3, directed=True, two_mode=True).graph, ne.Config()
    side = graph.second_mode
    first, second = np.nonzero(side[:, None] != side)

    @jax.jit
    def simulate(network):
        state = ne.init(KEY, network, config, jax.random.normal(KEY, (10, 2)))
        latent = state.latent._replace(offsets=jax.random.normal(jax.random.key(1), (10, 2)))
        rows = features(state.params, latent, config)
        edges = jax.vmap(lambda key: simulate_edges(key, state.params, latent, side, True, config))
        scores = score(state.params, take(rows, first), take(rows, second))
        return edges(jax.random.split(KEY, 4000)), scores

    edges, scores = jax.device_get(simulate(ne.core.prepare(graph, config)))
    out, back = edges[:, first, second], edges[:, second, first]
    assert out.sum() == edges.sum()
    for state, log_p in zip(
        (out & ~back, back & ~out, out & back), scores.orientation, strict=True
    ):
        assert_frequencies(state, expit(scores.logit) * np.exp(log_p))


def test_to_result_undoes_a_rotation_and_keeps_the_probabilities(fit):
    model = GraphModel(fit, learn=True)
    sites = as_sites(fit.params) | {"z": fit.draws[..., ::-1], "offsets": fit.offsets}
    sites["hidden.Dense_0.kernel"] = sites["hidden.Dense_0.kernel"][..., ::-1, :]
    again = model.to_result(sites)
    draw = fit.draws[0, 0]
    nearest = draw @ orthogonal_procrustes(draw, fit.embedding)[0]
    np.testing.assert_allclose(again.draws[0, 0], nearest, atol=1e-4)
    np.testing.assert_allclose(mean_probabilities(again), mean_probabilities(fit), atol=1e-4)


def test_the_attributes_prior_turns_with_z_and_is_no_site(model):
    rng, z = np.random.default_rng(0), model.start["z"]
    scores, target = rng.normal(size=(34, 3)), rng.normal(size=(34, 2))
    prior = {"loadings": rng.normal(size=(3, 2)), "precision": np.diag([1.0, 4.0])}
    params = model.params | {"prior": prior}

    def surprise(z, params):
        residual = np.asarray(z) - scores @ np.asarray(params["prior"]["loadings"])
        return np.sum(residual @ np.asarray(params["prior"]["precision"]) * residual)

    turned = jax.jit(turned_to)(target, z, params)
    assert surprise(*turned) == pytest.approx(surprise(z, params), rel=1e-4)
    assert as_sites(params).keys() == as_sites(model.params).keys()


@pytest.mark.parametrize("name", [str, lambda node: (node, "a"), lambda node: node or "first"])
def test_arviz_has_the_ids_as_coordinates(fit, name):
    arviz = pytest.importorskip("arviz")
    nodes = [name(node) for node in fit.nodes]
    data = to_arviz(replace(fit, graph=replace(fit.graph, nodes=nodes)))
    posterior, watched = data.posterior, fit.diagnostics
    assert posterior["node"].values.tolist() == nodes
    np.testing.assert_array_equal(posterior["z"].sel(node=nodes[5]), fit.draws[:, :, 5])
    assert posterior["target"].values.tolist() == [nodes[row] for row in watched.rows[:, 1]]
    r_hat = arviz.rhat(data, var_names=["log_odds"], method="split")["log_odds"]
    np.testing.assert_allclose(r_hat, watched.pair_r_hat, rtol=1e-6)


def test_a_run_goes_straight_into_numpyro_and_arviz(fit, model, chains):
    assert summary(chains.get_samples(group_by_chain=True))["offsets"]["r_hat"].max() < 1.05
    arviz = pytest.importorskip("arviz")
    posterior = arviz.from_numpyro(chains, coords=model.coords, log_likelihood=False).posterior
    assert posterior["z"].dims == ("chain", "draw", "node", "dimension")
    assert posterior["node"].values.tolist() == fit.nodes


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda model: GraphModel(model.fit.graph), "which this Graph does not have"),
        (lambda model: to_arviz(model), "needs posterior draws"),
        (lambda model: SGHMC(lambda: model()), "takes a GraphModel"),
        (lambda model: SGHMC(model).init(KEY, 0, None, (1,), {}), "no arguments"),
        (lambda model: SGHMC(model).init(KEY, 0, {"z": np.ones(3)}, (), {}), "fits no site"),
        (lambda model: model(jnp.ones((34, 3))), r"shape \(34, 3\)"),
        (lambda model: model.to_result({}), "no site 'z'"),
        (lambda model: model.to_result(model.start), "expected"),
        (lambda model: model.to_result({"z": np.full((5, 34, 2), np.nan)}), "diverged"),
    ],
)
def test_mistakes_are_named(model, mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake(model)
