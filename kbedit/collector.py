"""Pausing Python's garbage collector while many lasting objects are made."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused(importing: bool = False) -> Iterator[None]:
    """The collector would walk the growing heap again and again, and find nothing to free.

    What `importing` makes is sure to last, however little it is.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            if (importing or gc.get_count()[0] > 100_000) and not gc.get_freeze_count():
                # Files everything as old without walking it, which the next edit would pay for.
                gc.freeze()
                gc.unfreeze()
            gc.enable()
