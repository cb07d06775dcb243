"""Moving a chain into narrower arrays once it has dropped enough axes, which speeds its steps."""

import jax
import numpy as np

from netembed.model.config import Config
from netembed.model.decoder import first_layer, with_first_layer
from netembed.sampler.kernel import State
from netembed.sampler.learning import init_learner

NARROW = 8
# On fewer nodes, compiling a second width takes longer than it saves.
LARGE = 50_000


def can_narrow(n_nodes: int, config: Config) -> bool:
    linear = config.output == "tied" and config.hidden is None and config.bend == Config.bend
    return linear and n_nodes >= LARGE and config.max_dim == 2 * NARROW


def narrowed(state: State, config: Config) -> State:
    """The first `NARROW` axes of a chain on the host, and as many hidden units.

    The units are all but linear, so a rotation can gather their variance in a few of them.
    """
    params, layer = state.params, first_layer(state.params)
    basis, mirror = _leading_units(np.vstack([layer["kernel"], layer["bias"]]), params["mirror"])
    params = with_first_layer(
        params, kernel=layer["kernel"][:NARROW] @ basis, bias=layer["bias"] @ basis
    )
    params["mirror"] = mirror
    if "twist" in params:
        params |= {"twist": basis.T @ params["twist"] @ basis, "current": params["current"] @ basis}
    if prior := params.get("prior"):
        precision = prior["precision"][:NARROW, :NARROW]
        params["prior"] = {"loadings": prior["loadings"][:, :NARROW], "precision": precision}
    by_axis = (state.latent.z, state.z_motion, state.information, state.active)
    z, motion, information, active = jax.tree.map(lambda leaf: leaf[..., :NARROW], by_axis)
    return state._replace(
        latent=state.latent._replace(z=z),
        params=params,
        z_motion=motion,
        learner=init_learner(params, config),
        information=information,
        active=active,
    )


def _leading_units(weights: np.ndarray, mirror: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The directions that hold most of the weights. None mixes mirrored units with plain ones."""
    basis, variance = np.zeros((len(mirror), len(mirror)), np.float32), np.zeros(len(mirror))
    for alike in (mirror > 0, mirror < 0):
        block = weights[:, alike]
        variance[alike], basis[np.ix_(alike, alike)] = np.linalg.eigh(block.T @ block)
    kept = np.argsort(-variance, kind="stable")[:NARROW]
    return basis[:, kept], mirror[kept]
