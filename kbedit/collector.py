"""Pausing Python's garbage collector while many lasting objects are made."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """The collector would walk the growing heap again and again, and find nothing to free."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            if gc.get_count()[0] > 100_000 and not gc.get_freeze_count():
                # Files everything as old without walking it, which the next edit would pay for.
                gc.freeze()
                gc.unfreeze()
            gc.enable()
