"""A fit stops when it has converged, and not at a fixed count."""

import netembed as ne
from netembed.fitting import plan
from netembed.graph.generators import planted, planted_sparse
from netembed.model.network import prepare

KARATE = ne.datasets.karate()


def planned(config=ne.Config()):  # noqa: B008
    return plan.make_plan(prepare(KARATE, config, pad=True), config, "standard", None)


def test_chains_that_mix_stop_early_with_the_effective_sample_size_asked_for():
    results = [ne.fit(KARATE, seed) for seed in range(5)]
    early = [result for result in results if result.config.draws < planned().most_draws]
    # About one seed in ten runs to the limit, so three in five have a chance of 0.01.
    assert len(early) >= 3
    for result in early:
        assert result.diagnostics.converged and result.diagnostics.ess >= planned().ess - 1
        assert result.config.draws == result.draws.shape[1]


def test_chains_that_mix_slowly_go_on_to_the_limit():
    config = ne.Config(thin=1)
    result = ne.fit(KARATE, config=config)
    assert result.diagnostics.ess < planned(config).ess
    assert result.config.draws == planned(config).most_draws


def test_a_dense_graph_gets_a_shorter_start_and_warm_up_than_a_sparse_one():
    config = ne.Config()
    sparse, dense = (
        plan.make_plan(prepare(graph, config, pad=True), config, "standard", None)
        for graph in (planted_sparse("distance", 12_000, 2, degree).graph for degree in (10, 50))
    )
    assert sparse.warmup * 0.7 < dense.warmup < sparse.warmup * 0.8
    assert sparse.start_rounds / 2 <= dense.start_rounds < sparse.start_rounds
    assert dense.ess == sparse.ess


def test_counts_that_are_given_are_kept():
    config = ne.Config(chains=2, warmup=37, draws=5, thin=3)
    result = ne.fit(KARATE, config=config)
    assert result.config == config and result.history.step[-1] == 37 + 5 * 3


def test_the_warm_up_leaves_a_tiny_graph_no_false_dimensions():
    graphs = [planted("distance", 125, 2, 10, seed, spread=0.3).graph for seed in range(3)]
    found = [
        ne.fit(graph, seed, config=ne.Config(draws=2)).dim for seed, graph in enumerate(graphs)
    ]
    assert found == [2, 2, 2]


def test_the_next_check_waits_for_the_draws_that_should_be_enough():
    asked = planned()
    assert asked.next_judgement(100, asked.ess / 1.25) == 125
    assert asked.next_judgement(100, asked.ess - 0.01) > 100
    assert 100 < asked.next_judgement(100, 2 * asked.ess) < asked.next_judgement(100, 1) < 200
    assert asked.next_judgement(asked.most_draws - 1, 1) == asked.most_draws
    assert asked.next_judgement(2, float("nan")) == 3
