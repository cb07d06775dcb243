"""Keeping the garbage collector away from objects that will stay."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def old_objects_spared() -> Iterator[None]:
    """Tracing sets off garbage collections, which need not walk through every imported library."""
    if gc.get_freeze_count():  # the caller has frozen them already
        yield
        return
    # Young garbage would come back as old, and linger.
    gc.collect(1)
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
