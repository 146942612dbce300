"""How long work reports its progress and learns that it is no longer wanted."""

from collections.abc import Callable

# Called as progress(stage, done, total), with total 0 if unknown. It may raise Cancelled.
Progress = Callable[[str, int, int], None]


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""


def quietly(stage: str, done: int, total: int) -> None:
    """The progress callback for callers with nobody to tell."""
