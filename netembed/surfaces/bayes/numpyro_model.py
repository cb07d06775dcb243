"""A fit's posterior as a NumPyro model."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from jaxtyping import Array, Float

from netembed.fitting.result import Result
from netembed.inference.draws import check_result
from netembed.model.decoder import Latent, Params
from netembed.model.likelihood import log_likelihood
from netembed.model.network import prepare
from netembed.model.pairs import Pairs, all_pairs
from netembed.model.prior import log_prior

from .arviz_data import DIMS, coordinates
from .simulation import simulate_edges
from .theta import as_sites, inside_bounds, sample_theta, turned_to, with_sites

# NumPyro first runs a model outside `jit`, which would compile every operation separately.
_all_pairs = jax.jit(all_pairs)
_log_prior = jax.jit(log_prior, static_argnames="config")
_log_likelihood = jax.jit(log_likelihood, static_argnames="config")


class GraphModel:
    """A NumPyro model with the sample sites "z" and "offsets", for NUTS, SVI and `Predictive`.

    Args:
        result: A fit. It gives the graph, the settings, the dimension and θ.
        learn: Make θ's entries sample sites too, instead of holding them at the fit's last draw.

    Attributes:
        start: Each site's value at that draw, for `numpyro.infer.init_to_value`.
        params: θ at that draw.
        network: The graph as `netembed.core` reads it.
        coords: The node ids and other coordinates, for `arviz.from_numpyro`.
    """

    def __init__(self, result: Result, *, learn: bool = False) -> None:
        check_result(result, "GraphModel")
        self.fit, self.config, self.learn = result, result.config, learn
        self.network = jax.device_put(prepare(result.graph, result.config))
        self.coords = coordinates(result)
        self.params, z, offsets = jax.tree.map(
            lambda leaf: jnp.asarray(leaf[0, -1]), (result.params, result.draws, result.offsets)
        )
        self.start = Latent(z, offsets)._asdict()
        if learn:
            self.start |= inside_bounds(as_sites(self.params))

    def __call__(
        self,
        z: Float[Array, "nodes dim"] | None = None,
        *,
        pairs: Pairs | None = None,
        simulate: bool = False,
    ) -> Latent:
        """Add the graph's sites to the model that is running, and return z and the offsets.

        Args:
            z: Your own positions. Their prior takes the place of the fit's normal one.
            pairs: The pairs to sum over, by default all. SVI can use `core.sample_pairs`.
            simulate: Ignore the observed edges, and draw an (n, n) array named "edges" instead.
        """
        if z is not None and jnp.shape(z) != self.start["z"].shape:
            raise ValueError(
                f"z has shape {jnp.shape(z)}, but the fit's is {self.start['z'].shape}: give a row "
                "for each node, and pass dim= to fit for another width."
            )
        config = self.config if z is None else replace(self.config, base_prior=0.0)
        pairs = _all_pairs(self.network) if pairs is None else pairs
        params = sample_theta(self.params) if self.learn else self.params
        latent = Latent(
            self._site("z", 1.0) if z is None else jnp.asarray(z),
            self._site("offsets", jnp.exp(params.get("log_spread", 0.0))),
        )
        numpyro.factor("log_prior", _log_prior(params, latent, pairs, config))
        if simulate:
            directed = self.fit.graph.directed
            edges = simulate_edges(numpyro.prng_key(), params, latent, pairs.side, directed, config)
            numpyro.deterministic("edges", edges)
        else:
            numpyro.factor("log_likelihood", _log_likelihood(params, latent, pairs, config))
        return latent

    def _site(self, name: str, spread: Any) -> Array:
        # `log_prior` holds the density, so this normal is masked and only serves prior draws.
        normal = dist.Normal(0, spread).expand(self.start[name].shape).to_event(2)
        return numpyro.sample(name, normal.mask(False), infer={"event_dims": DIMS[name]})

    def to_result(self, samples: Mapping[str, Any]) -> Result:
        """A `Result` that holds these draws, so that every function of a fit works on them.

        Args:
            samples: Each site's (chain, draw, ...) array, or (draw, ...) for a single chain. The
                draws of z are rotated onto the fit's axes, which keep the fit's G_j and I_j.
        """
        sites = self._by_chain(samples)
        chains, draws = sites["z"].shape[:2]
        target = jnp.asarray(self.fit.embedding)

        def align(draw: dict[str, Array]) -> tuple[Array, Params]:
            return turned_to(target, draw["z"], with_sites(self.params, draw))

        z, params = jax.tree.map(np.array, jax.jit(jax.vmap(jax.vmap(align)))(sites))
        return replace(
            self.fit,
            config=replace(self.config, chains=chains, draws=draws),
            draws=z,
            offsets=sites["offsets"],
            params=params,
            notes=("The draws come from NumPyro; the dimension and its evidence, from the fit.",),
        )

    def _by_chain(self, samples: Mapping[str, Any]) -> dict[str, np.ndarray]:
        sites = {}
        for name, start in self.start.items():
            if name not in samples:
                raise ValueError(
                    f"The samples have no site {name!r}: pass those of a run of this model, and "
                    "name your own positions 'z'."
                )
            values = np.array(samples[name], np.float32)
            leading = values.ndim - start.ndim
            if leading not in (1, 2) or values.shape[leading:] != start.shape:
                raise ValueError(
                    f"The samples of {name!r} have shape {values.shape}: expected (chain, draw) "
                    f"or (draw,), followed by {start.shape}."
                )
            if not np.isfinite(values).all():
                raise ValueError(
                    f"The samples of {name!r} are not all finite, so the run diverged: lower its "
                    "step size."
                )
            sites[name] = values if leading == 2 else values[None]
        return sites
