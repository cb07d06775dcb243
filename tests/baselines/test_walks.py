import numpy as np
import pytest
import scipy.sparse as sp
from scipy.stats import chi2

from netembed.baselines.walks import END, random_walks


@pytest.mark.parametrize(("p", "q"), [(1, 1), (0.25, 4), (4, 0.25), (1e-3, 1e-2), (50, 50)])
@pytest.mark.parametrize("kind", ["plain", "weighted and directed"])
def test_steps_follow_the_enumerated_probabilities(kind, p, q):
    rng, n, count = np.random.default_rng(0), 7, 140_000
    links = (rng.random((n, n)) < 0.4) + np.roll(np.eye(n), 1, 1) > 0
    links = 1.0 * (links | links.T) if kind == "plain" else links * rng.uniform(1, 9, (n, n))
    np.fill_diagonal(links, 0)
    walks = random_walks(sp.csr_array(links), np.arange(count) % n, 3, rng, p, q)

    factor = np.where(np.eye(n), 1 / p, np.where(links.T > 0, 1, 1 / q))  # [t, x]
    second = links[None] * factor[:, None]
    first = links / links.sum(axis=1, keepdims=True)
    expected = count / n * first[..., None] * second / second.sum(axis=2, keepdims=True)
    observed = np.zeros((n, n, n))
    np.add.at(observed, tuple(walks.T), 1)
    assert not observed[expected == 0].any()
    tested = expected > 5
    statistic = ((observed - expected)[tested] ** 2 / expected[tested]).sum()
    assert statistic < chi2.isf(1e-4, tested.sum())


def test_walks_end_at_sinks_and_never_reach_an_isolated_node():
    links = sp.csr_array(([1.0, 1.0], ([0, 2], [1, 3])), shape=(5, 5))
    walks = random_walks(links, np.array([0, 2, 4]), 4, np.random.default_rng(0), 2, 3)
    assert walks.tolist() == [[0, 1, END, END], [2, 3, END, END], [4, END, END, END]]


def test_a_hub_of_fifty_thousand_needs_no_table_of_pairs():
    n = 50_001
    spokes = sp.csr_array((np.ones(n - 1), (np.zeros(n - 1, int), np.arange(1, n))), shape=(n, n))
    starts = np.arange(1, 20_001)
    walks = random_walks(spokes + spokes.T, starts, 3, np.random.default_rng(0), 1e-4, 1)
    chance = 1e4 / (1e4 + n - 2)
    error = np.sqrt(chance * (1 - chance) / len(starts))
    assert abs((walks[:, 2] == starts).mean() - chance) < 4 * error
