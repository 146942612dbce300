"""Runs one job at a time off the window's thread."""

import gc
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any, ClassVar

from PySide6.QtCore import QObject, Qt, Signal

from kbedit.progress import Cancelled, Progress

_SECONDS_BETWEEN_REPORTS = 0.05
_OBJECTS_WORTH_FREEZING = 100_000


@dataclass(eq=False)
class Job:
    """`run` is called on the worker's thread, and the callbacks on the window's."""

    run: Callable[[Progress], Any]
    on_result: Callable[[Any], object]
    on_error: Callable[[Exception], object] | None = None  # None shows it as unexpected


class Worker(QObject):
    """Garbage collection is paused while any job runs.

    A collection stalls the window for as long as it takes, and one that started on the worker's
    thread could destroy a widget there.
    """

    progressed = Signal(str, int, int)
    freed = Signal()
    _finished = Signal()
    _running: ClassVar[int] = 0

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.job: Job | None = None
        self._outcome: Future[Any] = Future()
        self._abandoned = threading.Event()
        self._thread: threading.Thread | None = None
        self._next_report = 0.0
        self._finished.connect(self.collect, Qt.ConnectionType.QueuedConnection)

    def start(self, job: Job) -> None:
        self.job = job
        self._outcome = Future()
        self._abandoned.clear()
        Worker._running += 1
        gc.disable()
        self._thread = threading.Thread(target=self._run, args=(job, self._outcome), daemon=True)
        self._thread.start()

    def abandon(self) -> None:
        """Stop the job at its next progress report. Neither of its callbacks will be called."""
        self._abandoned.set()

    def collect(self, seconds: float = 0) -> bool:
        """Hand over the job's outcome if it has one within the time, and say whether it had."""
        job, outcome = self.job, self._outcome
        if job is None or not wait([outcome], seconds).done:
            return False
        self.job = None
        _resume_collection()
        try:
            if not self._abandoned.is_set():
                _deliver(job, outcome)
        finally:
            self.freed.emit()
        return True

    def close(self) -> None:
        self.abandon()
        if self._thread:
            self._thread.join()
        self.collect()

    def _run(self, job: Job, outcome: "Future[Any]") -> None:
        try:
            outcome.set_result(job.run(self._report))
        except Exception as error:
            outcome.set_exception(error)
        self._finished.emit()

    def _report(self, stage: str, done: int, total: int) -> None:
        if self._abandoned.is_set():
            raise Cancelled
        if (now := time.monotonic()) >= self._next_report:
            self._next_report = now + _SECONDS_BETWEEN_REPORTS
            # In thousandths, because Qt's integers have 32 bits.
            self.progressed.emit(stage, total and 1000 * min(done, total) // total, total and 1000)


def _deliver(job: Job, outcome: "Future[Any]") -> None:
    error = outcome.exception()
    if error is None:
        job.on_result(outcome.result())
    elif job.on_error and isinstance(error, Exception):
        job.on_error(error)
    else:
        raise error


def _resume_collection() -> None:
    Worker._running -= 1
    if Worker._running == 0:
        if gc.get_count()[0] > _OBJECTS_WORTH_FREEZING:
            gc.freeze()  # or the next collection would walk the whole base
        gc.enable()
