"""Keeps Python's garbage collector from stalling the window. Used from the window's thread only.

A collection holds up every thread while it walks the heap, which takes seconds for a large base,
and one that started on a worker's thread could destroy a widget there. So there is none while a
job runs, and what a long job leaves is frozen out of the collector's sight.
"""

import gc
import sys

# About a gigabyte. Past it, the pause is a fair price for freeing bases that are no longer used.
_BLOCKS_ALWAYS_ALLOWED = 15_000_000


class Heap:
    def __init__(self) -> None:
        self._jobs = 0
        self._has_grown = False
        self._blocks_allowed = _BLOCKS_ALWAYS_ALLOWED

    def job_started(self) -> None:
        self._jobs += 1
        gc.disable()

    def job_ended(self, was_long: bool) -> None:
        self._jobs -= 1
        self._has_grown |= was_long
        if was_long and sys.getallocatedblocks() > self._blocks_allowed:
            gc.unfreeze()
            gc.collect()
            self._blocks_allowed = max(_BLOCKS_ALWAYS_ALLOWED, 2 * sys.getallocatedblocks())
        if self._jobs == 0:
            if self._has_grown:
                gc.freeze()
            self._has_grown = False
            gc.enable()


heap = Heap()
