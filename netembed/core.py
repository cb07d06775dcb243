"""The functional core: pure functions over pytrees, for `jit`, `vmap`, `grad` and `scan`."""

from .model.decoder import Latent, decode
from .model.layers import Decoder
from .model.likelihood import log_likelihood
from .model.network import Network, prepare
from .model.pairs import Pairs, all_pairs, sample_pairs
from .model.penalty import penalty, proximal_step
from .model.prior import log_prior
from .model.relevance import importance
from .sampler.axes import arrange_axes
from .sampler.kernel import Info, State, init, move, step
from .sampler.selection import importance_threshold, select_dimension
from .sampler.sghmc import Motion, at_rest, sghmc_step

__all__ = [
    "Decoder",
    "Info",
    "Latent",
    "Motion",
    "Network",
    "Pairs",
    "State",
    "all_pairs",
    "arrange_axes",
    "at_rest",
    "decode",
    "importance",
    "importance_threshold",
    "init",
    "log_likelihood",
    "log_prior",
    "move",
    "penalty",
    "prepare",
    "proximal_step",
    "sample_pairs",
    "select_dimension",
    "sghmc_step",
    "step",
]
