"""θ as NumPyro sites, which are a flat dictionary of named arrays."""

from collections.abc import Mapping
from typing import Any

import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist
from jaxtyping import Array, ArrayLike

from netembed.fitting.files import flattened, nested
from netembed.model.arrays import full_precision
from netembed.model.decoder import Params, first_layer, with_first_layer
from netembed.model.outputs import BOUNDS
from netembed.toolbox.alignment import procrustes

# No gradient reaches the mirror's signs or the attributes' prior, so they keep the fit's values.
CONSTANT = ("mirror", "prior")
# The standard deviation of the prior on an entry that has no bounds.
VAGUE = 10.0
# NumPyro cannot start on a bound, so a start keeps this share of the range away from it.
MARGIN = 0.01


def as_sites(params: Params) -> dict[str, Array]:
    """The entries that can be learned, under names such as "hidden.Dense_0.kernel"."""
    return flattened({name: params[name] for name in params if name not in CONSTANT}, ".")


def with_sites(params: Params, sites: Mapping[str, Any]) -> Params:
    """`params`, with every entry that `sites` names replaced."""
    flat = flattened(params, ".")
    return nested({name: sites.get(name, leaf) for name, leaf in flat.items()}, ".")


def inside_bounds(sites: Mapping[str, Array]) -> dict[str, Array]:
    inside = dict(sites)
    for name in BOUNDS.keys() & sites.keys():
        low, high = BOUNDS[name]
        gap = MARGIN * (high - low)
        inside[name] = jnp.clip(sites[name], low + gap, high - gap)
    return inside


def sample_theta(like: Params) -> Params:
    """Draw θ from vague priors, within the bounds that the fit keeps to."""
    sites = {}
    for name, leaf in as_sites(like).items():
        prior = dist.Uniform(*BOUNDS[name]) if name in BOUNDS else dist.Normal(0, VAGUE)
        sites[name] = numpyro.sample(name, prior.expand(jnp.shape(leaf)).to_event())
    return with_sites(like, sites)


@full_precision
def turned_to(target: ArrayLike, z: Array, params: Params) -> tuple[Array, Params]:
    """Rotate z to lie nearest to `target`, and θ with it, so that no density changes."""
    turn = procrustes(z, target)
    if prior := params.get("prior"):
        loadings, precision = prior["loadings"] @ turn, turn.T @ prior["precision"] @ turn
        params = params | {"prior": {"loadings": loadings, "precision": precision}}
    return z @ turn, with_first_layer(params, kernel=turn.T @ first_layer(params)["kernel"])
