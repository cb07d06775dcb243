import os
import signal
import tempfile
from pathlib import Path

import pytest


def pytest_configure(config):
    """Compile each program once in a run, whichever worker or subprocess needs it first."""
    if "JAX_COMPILATION_CACHE_DIR" not in os.environ:
        folder = tempfile.TemporaryDirectory()
        config.add_cleanup(folder.cleanup)
        os.environ["JAX_COMPILATION_CACHE_DIR"] = folder.name


@pytest.fixture(scope="session")
def shared() -> Path:
    """The folder of real graphs and sample files that sits next to the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the real graphs are not in ../shared, next to the checkout")
    return folder


@pytest.fixture
def ctrl_c():
    """A shell's background job ignores the signal, and a fit leaves it that way."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, handler)
