"""A line on standard error that shows how far long work has come."""

import math
import shutil
import sys
import time

PATIENCE = 0.5  # seconds of work before the line appears, so that quick commands do not flicker
REFRESH = 0.1


class ProgressLine:
    """A `Progress` callback that draws only on a terminal."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._drawn = -math.inf
        self._width = 0

    def __call__(self, stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        is_due = now - self._started >= PATIENCE and now - self._drawn >= REFRESH
        if not (is_due and sys.stderr.isatty()):
            return
        self._drawn = now
        count = f"{done:,} of {total:,}" if total else f"{done:,}"
        self._draw(f"{stage}: {count}"[: shutil.get_terminal_size().columns - 1])

    def clear(self) -> None:
        if self._width:
            self._draw("")

    def _draw(self, text: str) -> None:
        # Spaces rather than an escape code, which older Windows consoles would print.
        sys.stderr.write(f"\r{text.ljust(self._width)}\r")
        sys.stderr.flush()
        self._width = len(text)
