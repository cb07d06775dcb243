"""Questions answered from a result: links, groups, classes, positions, new nodes."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submodules=["evaluation"])
