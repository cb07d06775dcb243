"""The operations that are rearranged for a CPU's compiler keep their values and derivatives."""

import jax
import numpy as np
import pytest

from netembed.model.arrays import inner


@pytest.mark.parametrize("width", [0, 3, 8, 12, 16, 18, 64])
def test_the_inner_product_and_its_gradient_are_the_plain_ones_at_any_width(width):
    rng = np.random.default_rng(width)
    own, other = (rng.standard_normal((5, count, width), np.float32) for count in (1, 4))
    weights = rng.standard_normal((5, 4), np.float32)
    value, pull_back = jax.vjp(jax.jit(inner), own, other)
    by_own, by_other = pull_back(weights)
    np.testing.assert_allclose(value, (own * other).sum(axis=-1), atol=1e-4)
    np.testing.assert_allclose(by_own[:, 0], np.einsum("np,npw->nw", weights, other), atol=1e-4)
    np.testing.assert_allclose(by_other, weights[..., None] * own, atol=1e-5)
