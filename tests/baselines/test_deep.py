import jax
import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from scipy.special import expit, xlogy

from netembed.baselines import adam
from netembed.baselines.dngr import surfer_ppmi
from netembed.baselines.gdl import Convolution, Network
from netembed.baselines.sdne import Autoencoder, pair_penalty

BARBELL = nx.to_numpy_array(nx.barbell_graph(4, 0), dtype=np.float32)


def random_parameters(model, *data):
    rng, key = np.random.default_rng(0), jax.random.key(0)
    shapes = jax.eval_shape(model.init, {"params": key, "noise": key}, *data)
    return jax.tree.map(lambda leaf: rng.normal(size=leaf.shape).astype("f4"), shapes)


@pytest.mark.parametrize("hops", [1, 4])
def test_ppmi_matches_explicit_matrix_powers(hops):
    rng, alpha = np.random.default_rng(0), 0.9
    links = rng.uniform(1, 5, (12, 12)) * (rng.random((12, 12)) < 0.3) * (1 - np.eye(12))
    links[3] = links[5] = links[:, 5] = 0  # a sink and an isolated node
    with np.errstate(all="ignore"):
        step = np.nan_to_num(links / links.sum(axis=1, keepdims=True))
        powers = [np.linalg.matrix_power(alpha * step, k) for k in range(hops + 1)]
        visits = sum(powers[k] + (1 - alpha) * sum(powers[:k]) for k in range(1, hops + 1))
        np.fill_diagonal(visits, 0)
        visits = np.nan_to_num(visits / visits.sum(axis=1, keepdims=True))
        ratio = visits * visits.sum() / np.outer(visits.sum(axis=1), visits.sum(axis=0))
    expected = np.log(np.fmax(ratio, 1))
    assert np.allclose(surfer_ppmi(sp.csr_array(links), alpha, hops), expected, atol=1e-5)


def test_the_pair_sum_is_twice_the_laplacian_form():
    codes = np.random.default_rng(0).normal(size=(8, 3))
    laplacian = np.diag(BARBELL.sum(axis=1)) - BARBELL
    assert pair_penalty(codes, BARBELL) == pytest.approx(2 * np.trace(codes.T @ laplacian @ codes))


def test_sdne_batches_estimate_the_whole_loss_without_bias(monkeypatch):
    monkeypatch.setattr(adam, "BATCH", 4)
    model = Autoencoder(8, (3,), alpha=30.0, beta=2.0, nu=0.5)
    parameters = random_parameters(model, BARBELL)
    encoder, decoder = (parameters["params"][name] for name in ("encoder_0", "decoder_0"))
    codes = expit(BARBELL @ encoder["kernel"] + encoder["bias"])
    rebuilt = expit((codes - 0.5) @ decoder["kernel"] + decoder["bias"])
    terms = [
        (((rebuilt - BARBELL) * (1 + BARBELL)) ** 2).sum(),
        30 * (BARBELL * ((codes[:, None] - codes) ** 2).sum(axis=2)).sum(),
        0.5 * ((encoder["kernel"] ** 2).sum() + (decoder["kernel"] ** 2).sum()),
    ]
    links = jax.device_put(BARBELL)
    estimate = jax.vmap(lambda key: model.apply(parameters, links, rngs={"noise": key}))
    losses = np.array(jax.jit(estimate)(jax.random.split(jax.random.key(0), 20_000)), float)
    mcse = losses.std() / len(losses) ** 0.5
    assert 4 * mcse < 0.25 * min(terms)
    assert abs(losses.mean() - sum(terms)) < 4 * mcse


def test_gdl_is_the_stated_convolution_and_ignores_the_numbering():
    model, smoothing = Network(8, 5, 3), Convolution.of(sp.csr_array(BARBELL))
    parameters = random_parameters(model, smoothing, BARBELL)["params"]
    encode = jax.jit(lambda values, s: model.apply({"params": values}, s, method="encode"))
    rows = np.array(encode(parameters, smoothing))
    degree = BARBELL.sum(axis=1) + 1
    dense = (BARBELL + np.eye(8)) / np.sqrt(np.outer(degree, degree))
    hidden = np.maximum(dense @ parameters["first"], 0)
    assert np.allclose(rows, dense @ hidden @ parameters["second"], atol=1e-5)

    order = np.random.default_rng(0).permutation(8)
    relabelled = Convolution.of(sp.csr_array(BARBELL[order][:, order]))
    moved = encode(parameters | {"first": parameters["first"][order]}, relabelled)
    assert np.allclose(moved, rows[order], atol=1e-5)


def test_gdl_descends_to_the_entropy_bound():
    ring = nx.to_numpy_array(nx.cycle_graph(8), dtype=np.float32)
    data = Convolution.of(sp.csr_array(ring)), ring
    model = adam.minimise(Network(8, 128, 8), data, 500, 0.03, seed=0)
    bound = -xlogy(ring, ring / 2).sum()
    assert bound - 1e-4 < model(*data) < 1.02 * bound
