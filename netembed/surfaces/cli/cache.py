"""Keeping compiled code between runs of the command."""

import os
import sys
import warnings
from contextlib import suppress
from pathlib import Path


def use_compilation_cache() -> Path | None:
    """Turn on JAX's persistent cache unless the user has turned it off, and return its folder."""
    if "jax" in sys.modules:
        return None  # Called from a program, whose settings are its own.
    switch = os.environ.get("JAX_ENABLE_COMPILATION_CACHE", "true").lower()
    if switch in ("0", "false", "f", "no", "n", "off"):
        return None
    if "JAX_COMPILATION_CACHE_DIR" not in os.environ and (folder := private_folder()):
        os.environ["JAX_COMPILATION_CACHE_DIR"] = str(folder)
        # A full disk or a damaged entry only costs a compilation.
        warnings.filterwarnings("ignore", "Error (reading|writing) persistent compilation cache")
    os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0")
    named = os.environ.get("JAX_COMPILATION_CACHE_DIR")
    return Path(named) if named else None


def private_folder() -> Path | None:
    """The user's cache folder, or None. It holds code that gets run, so no one else may write."""
    with suppress(OSError, RuntimeError):
        base = Path(os.environ.get("XDG_CACHE_HOME", ""))
        folder = (base if base.is_absolute() else Path.home() / ".cache") / "netembed" / "jax"
        for level in (folder.parent, folder):
            level.mkdir(0o700, parents=True, exist_ok=True)
            status = level.stat()
            if hasattr(os, "getuid") and (status.st_uid != os.getuid() or status.st_mode & 0o022):
                return None
        return folder if os.access(folder, os.W_OK) else None
    return None
