import numpy as np
import pytest

import netembed as ne
from netembed.sampler.selection import safe_cut


@pytest.mark.parametrize(
    ("information", "kept"),
    [
        ([2.0] * 16, 10),  # 32 shared by ten is over 3, and by eleven is not
        ([40, 30, 1, 1], 2),
        ([2.9, 2.9], 1),
        ([0.0, 0.0], 0),
        ([], 0),
    ],
)
def test_a_cut_leaves_the_dimensions_that_could_take_up_the_rest(information, kept):
    assert safe_cut(np.array(information), ne.Config()) == kept
