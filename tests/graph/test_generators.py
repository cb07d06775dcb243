import numpy as np
import pytest

from netembed.graph.generators import KINDS, planted, planted_sparse

GENERATORS = pytest.mark.parametrize("generate", [planted, planted_sparse])
VARIANTS = [(kind, {}) for kind in KINDS] + [
    ("distance", {"directed": True, "asymmetry": 1.0}),
    ("blocks", {"directed": True, "asymmetry": 1.0}),
    ("dot", {"two_mode": True}),
]


def every_pair(n, directed):
    return np.argwhere(~np.eye(n, dtype=bool) if directed else np.triu(np.ones((n, n), bool), 1))


@GENERATORS
@pytest.mark.parametrize(("kind", "options"), VARIANTS)
def test_edges_follow_the_stated_probabilities(generate, kind, options):
    truth = generate(kind, 500, 2, 10, seed=1, spread=0.4, **options)
    pairs = every_pair(500, truth.graph.directed)
    p, linked = truth.probability(pairs), truth.graph.adjacency.toarray()[tuple(pairs.T)]
    # Fifths of the expected edges, from the least likely pairs to the most likely.
    order = p.argsort()
    for part in np.split(order, np.searchsorted(p[order].cumsum() / p.sum(), [0.2, 0.4, 0.6, 0.8])):
        error = np.sqrt((p[part] * (1 - p[part])).sum())
        assert 4 * error < 0.2 * p[part].sum()
        assert abs(linked[part].sum() - p[part].sum()) < 4 * error
    assert not linked[p == 0].any()
    assert truth.graph.adjacency.nnz / 500 == pytest.approx(10, rel=0.2)


def test_distance_probabilities_are_the_documented_function_of_the_positions():
    truth = planted("distance", 60, 3, 8)
    pairs = every_pair(60, directed=False)
    p, z = truth.probability(pairs), truth.positions
    level = (
        np.log(p / (1 - p)) + 4 * np.linalg.norm(z[pairs[:, 0]] - z[pairs[:, 1]], axis=1) / 3**0.25
    )
    assert np.ptp(level) < 1e-8
    assert 2 * p.sum() / 60 == pytest.approx(8, rel=1e-4)


@GENERATORS
def test_blocks_hold_most_edges_and_the_seed_fixes_them(generate):
    truth, again, other = (generate("blocks", 300, 2, 10, seed) for seed in (0, 0, 1))
    i, j = truth.graph.adjacency.nonzero()
    assert set(truth.groups) == {0, 1, 2}
    assert (truth.groups[i] == truth.groups[j]).mean() > 0.8
    assert (truth.graph.adjacency != again.graph.adjacency).nnz == 0
    assert (truth.graph.adjacency != other.graph.adjacency).nnz > 0


def test_asymmetry_makes_the_two_directions_differ():
    forward, back = planted("dot", 50, 2, 5, directed=True, asymmetry=1).probability(
        [(0, 1), (1, 0)]
    )
    assert forward != pytest.approx(back)


def test_a_large_graph_needs_no_square_array():
    graph = planted_sparse("blocks", 200_000, 2, 2).graph
    assert graph.n_edges == pytest.approx(200_000, rel=0.02)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("ring", 50, 2, 5), "choose from"),
        (("dot", 50, 0, 5), "dim >= 1"),
        (("dot", 50, 2, 49), "between 0 and 49"),
        (("dot", 10**6, 2, 5), "planted_sparse"),
    ],
)
def test_impossible_requests_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        planted(*arguments)
