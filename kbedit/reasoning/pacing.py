"""Keeping long work visible, cancellable and free of pauses."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

from kbedit.progress import Progress

_STEPS_BETWEEN_REPORTS = 16
ITEMS_IN_A_STEP = 256
_SIZED = (list, tuple, dict)

T = TypeVar("T")
Tick = Callable[[], None]  # one step of work, and a chance to be cancelled


def no_tick() -> None:
    """For work that is short, or that must not be left half done."""


def paced(items: Iterable[T], tick: Tick) -> Iterable[T]:
    """The items, with a tick for every few hundred. It costs next to nothing for each."""
    if isinstance(items, _SIZED) and len(items) <= ITEMS_IN_A_STEP:
        return items
    return chain.from_iterable(_batches(iter(items), tick))


def _batches(items: Iterator[T], tick: Tick) -> Iterator[Iterable[T]]:
    yield islice(items, ITEMS_IN_A_STEP)
    for first in items:
        tick()
        yield chain([first], islice(items, ITEMS_IN_A_STEP - 1))


class Pacer:
    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self._stage = "Weighing rules"
        self._done = self._total = self._steps = 0

    def report(self, stage: str, done: int, total: int) -> None:
        self.progress(stage, done, total)

    def begin(self, stage: str, total: int) -> None:
        self._stage, self._done, self._total = stage, 0, total

    def advance(self, count: int) -> None:
        self._done += count
        self.tick(count)

    def tick(self, steps: int = 1) -> None:
        """A chance to be cancelled, for work whose share of the whole is not known."""
        self._steps += steps
        if self._steps >= _STEPS_BETWEEN_REPORTS:
            self._steps = 0
            self.progress(self._stage, self._done, self._total)
