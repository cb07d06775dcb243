"""The hashed noise is as white, and the spread numbers as uniform, as a sampler needs."""

import jax
import numpy as np
from scipy import stats

from netembed.model.noise import OFFSETS, POSITIONS, evenly_spread, white_noise

SIZE = 20_000
# The keys of consecutive steps differ by one.
KEYS = jax.random.wrap_key_data(np.arange(SIZE, dtype=np.uint32)[:, None] + np.uint32([7, 99]))


def assert_white(columns):
    assert np.abs(columns.mean(axis=0)).max() < 4.5 / len(columns) ** 0.5
    identity = np.eye(columns.shape[1])
    np.testing.assert_allclose(np.cov(columns.T), identity, atol=4.5 / len(columns) ** 0.5)


def test_noise_is_white_across_nodes_and_streams():
    streams = [white_noise(KEYS[0], stream, (SIZE, 8)) for stream in (POSITIONS, OFFSETS)]
    assert_white(np.hstack(streams))


def test_noise_is_white_across_steps():
    noise = np.asarray(jax.vmap(lambda key: white_noise(key, POSITIONS, (4,)))(KEYS))
    assert_white(noise.reshape(-1, 16))


def test_spread_numbers_are_each_uniform_and_leave_no_gap():
    numbers = np.asarray(jax.vmap(lambda key: evenly_spread(key, 0, 50))(KEYS))
    assert min(stats.kstest(numbers[:, place], "uniform").pvalue for place in (0, 1, 49)) > 1e-3
    assert np.diff(np.sort(numbers), axis=1).max() < 2 / 50
