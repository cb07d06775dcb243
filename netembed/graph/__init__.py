"""The graph type, adapters, readers, small datasets and generators."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submodules=["datasets", "generators"])
