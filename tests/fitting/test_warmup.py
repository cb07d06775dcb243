"""When the warm-up may end."""

import numpy as np
import pytest

import netembed as ne
from netembed.fitting.plan import make_plan
from netembed.fitting.result import History
from netembed.fitting.warmup import Warmup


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
