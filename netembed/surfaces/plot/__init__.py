"""Plots. Each draws on the Matplotlib axes `ax`, or on a new figure, and returns the axes."""

from .checks import comparison, reliability, traces
from .evidence import dimensions, paths, scree
from .nodes import embedding, network

__all__ = [
    "comparison",
    "dimensions",
    "embedding",
    "network",
    "paths",
    "reliability",
    "scree",
    "traces",
]
