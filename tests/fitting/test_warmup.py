"""When the warm-up may end."""

import numpy as np
import pytest

import netembed as ne
from netembed.fitting.plan import make_plan
from netembed.fitting.result import History
from netembed.fitting.warmup import Warmup
from netembed.graph.generators import planted


@pytest.mark.parametrize(
    ("information", "over"),
    [
        ([20, 8, 6, 5, 4, 3.5, 3.1], True),
        ([30, 20, 6], True),
        ([30, 20, 4], False),
        ([300, 300, 6], False),
        ([300, 300, 20], True),
        ([4, 2.9], False),
    ],
)
def test_it_goes_on_while_the_weakest_dimension_may_be_a_trace_of_the_start(information, over):
    config = ne.Config(max_dim=len(information))
    plan = make_plan(ne.core.prepare(ne.datasets.karate()), config, "standard", None)
    warmup, information = Warmup(config, plan, None), np.array(information, float)
    history = [History(plan.warmup, config.max_dim, information**0.5, information, 1.0)]
    warmup.after_round(history, config.max_dim)
    assert warmup.is_over(history) == over


@pytest.mark.parametrize(("third", "over"), [([8, 8, 8, 8, 8], True), ([12, 11, 10, 9, 8], False)])
def test_it_goes_on_while_a_dwarfed_dimension_is_fading(third, over):
    assert is_over_after(third) == over


def is_over_after(third):
    """For two strong dimensions, and a third with this information in the last rounds."""
    config = ne.Config(max_dim=3)
    plan = make_plan(ne.core.prepare(ne.datasets.karate()), config, "standard", None)
    warmup, history = Warmup(config, plan, None), []
    for value in third:
        information = np.array([150.0, 150.0, value])
        history.append(History(plan.warmup, 3, information**0.5, information, 1.0))
        warmup.after_round(history, 3)
    return warmup.is_over(history)


@pytest.mark.parametrize(
    ("first", "last", "over"),
    [(5.0, 5.0, True), (4.0, 5.0, True), (5.6, 5.0, False), (2.9, 2.9, False)],
)
def test_it_ends_once_a_dwarfed_dimension_has_held_its_level(first, last, over):
    assert is_over_after(np.linspace(first, last, 10)) == over


def test_a_large_graphs_short_warmup_does_not_mistake_a_distance_for_a_dot_product():
    """A dot product would need a sixth dimension, for each node's distance from the centre."""
    graph = planted("distance", 2000, 5, 20, spread=0.5).graph
    result = ne.fit(graph, config=ne.Config(warmup=250, draws=2), progress=False)
    assert result.dim == 5
    assert result.params["norm_gain"].mean() < 0.2
