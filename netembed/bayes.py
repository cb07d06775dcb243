"""A fit as a NumPyro model, the sampler as a NumPyro kernel, and the draws for ArviZ."""

from .surfaces.bayes.arviz_data import to_arviz
from .surfaces.bayes.numpyro_kernel import SGHMC
from .surfaces.bayes.numpyro_model import GraphModel

__all__ = ["SGHMC", "GraphModel", "to_arviz"]
