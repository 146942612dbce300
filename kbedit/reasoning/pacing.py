"""Keeping long work visible, cancellable and free of pauses."""

from kbedit.progress import Progress

_STEPS_BETWEEN_REPORTS = 16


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
