"""The library's sampler as a kernel for `numpyro.infer.MCMC`."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, PRNGKeyArray
from numpyro.infer.mcmc import MCMCKernel
from numpyro.util import is_prng_key

from netembed.model.decoder import Latent
from netembed.sampler.axes import arrange_axes
from netembed.sampler.kernel import RUNAWAY, State, init, kinetic_temperature, move, step
from netembed.sampler.learning import init_learner
from netembed.sampler.slopes import sample_slopes

from .numpyro_model import GraphModel
from .theta import as_sites, turned_to, with_sites

# The steps from one sample to the next. A chain that learns θ arranges its axes this often.
STEPS = 10


class SGHMCState(NamedTuple):
    """Any field can be collected through `extra_fields`."""

    z: dict[str, Array]  # the sites' values, under the name that NumPyro's own kernels use
    chain: State
    temperature: Array  # the momentum's mean square: near τ at equilibrium
    diverging: Array
    rng_key: PRNGKeyArray


class SGHMC(MCMCKernel):
    """The sampler of `fit`, for a `GraphModel`. Its cost grows with the edges, not the pairs.

    Chains start at the fit's last draw unless `MCMC.run` is given `init_params`. If the model
    learns θ, then θ follows its penalised gradient, as in `fit`, and is not drawn from a posterior.
    """

    sample_field = "z"
    default_fields = ("z", "diverging")

    def __init__(self, model: GraphModel) -> None:
        if not isinstance(model, GraphModel):
            raise ValueError(
                f"SGHMC takes a GraphModel, not a {type(model).__name__}: pass GraphModel(result), "
                "or run a larger model of your own under NUTS or SVI."
            )
        self.model = model
        self._compiled_begin = jax.jit(self._begin)

    def init(
        self,
        rng_key: PRNGKeyArray,
        num_warmup: int,
        init_params: Mapping[str, Array] | None,
        model_args: tuple[Any, ...],
        model_kwargs: Mapping[str, Any],
    ) -> SGHMCState:
        if model_args or model_kwargs:
            raise ValueError("SGHMC passes no arguments to its model: call run with the key alone.")
        given = dict(init_params or {})
        chains = () if is_prng_key(rng_key) else (len(rng_key),)
        expected = {name: chains + value.shape for name, value in self.model.start.items()}
        for name, value in given.items():
            if jnp.shape(value) != expected.get(name):
                raise ValueError(
                    f"init_params[{name!r}] has shape {jnp.shape(value)}, which fits no site: "
                    f"give any of {expected}."
                )
        return _for_each_chain(self._compiled_begin, rng_key)(rng_key, given)

    def sample(self, state: SGHMCState, model_args: Any, model_kwargs: Any) -> SGHMCState:
        return _for_each_chain(self._advance, state.rng_key)(state)

    def get_diagnostics_str(self, state: SGHMCState) -> str:
        return f"temperature={state.temperature:.2f}"

    def _begin(self, key: PRNGKeyArray, given: dict[str, Array]) -> SGHMCState:
        model, fit = self.model, self.model.fit
        given = jax.tree.map(jnp.float32, given)
        latent = Latent(*((model.start | given)[name] for name in Latent._fields))
        params = with_sites(model.params, given)
        # The chain carries on where the fit stopped, so its schedules and its θ have settled.
        chain = init(key, model.network, model.config, latent.z)._replace(
            latent=latent,
            params=params,
            learner=init_learner(params, model.config),
            information=jnp.float32(fit.information[: fit.dim]),
            steps=jnp.int32(fit.history.step[-1]),
        )
        return self._report(chain, key)

    def _advance(self, state: SGHMCState) -> SGHMCState:
        model, chain = self.model, state.chain
        key, phase_key, step_key = jax.random.split(state.rng_key, 3)
        if model.learn and model.fit.dim:
            phase = jax.random.uniform(phase_key, dtype=jnp.float32)
            chain, _ = arrange_axes(phase, chain, model.network, model.config, model.fit.dim)
        chain, _ = jax.lax.scan(self._step, chain, jax.random.split(step_key, STEPS))
        return self._report(chain, key)

    def _step(self, chain: State, key: PRNGKeyArray) -> tuple[State, None]:
        network, config = self.model.network, self.model.config
        if self.model.learn:
            return step(key, chain, network, config)[0], None
        slopes = sample_slopes(key, chain.steps, self.model.params, chain.latent, network, config)
        chain = move(key, chain, slopes.latent, network, config, noisy=slopes.noisy)
        return chain._replace(steps=chain.steps + 1), None

    def _report(self, chain: State, key: PRNGKeyArray) -> SGHMCState:
        model, sites = self.model, chain.latent._asdict()
        if model.learn:
            # Arranging the axes flips their signs at random, which would ruin any summary of z.
            sites["z"], params = turned_to(model.fit.embedding, chain.latent.z, chain.params)
            sites |= as_sites(params)
        temperature = kinetic_temperature(chain, model.network)
        limit = RUNAWAY * jnp.maximum(model.config.at("temperature", chain.steps), 1)
        return SGHMCState(sites, chain, temperature, ~(temperature < limit), key)


def _for_each_chain(function: Callable[..., SGHMCState], key: PRNGKeyArray) -> Any:
    """NumPyro hands vectorised chains over as a batch, for the kernel to map."""
    return function if is_prng_key(key) else jax.vmap(function)
