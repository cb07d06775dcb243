"""Network embedding with a selected dimension and honest uncertainty."""

import lazy_loader

__version__ = "0.2.0"

# The public names are listed in __init__.pyi and load on first use, so the import is instant.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
