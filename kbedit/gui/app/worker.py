"""Runs one job at a time off the window's thread."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from kbedit.gui.app.heap import heap
from kbedit.progress import Cancelled, Progress

_SECONDS_BETWEEN_REPORTS = 0.05
_SECONDS_OF_A_LONG_JOB = 0.1


@dataclass(eq=False)
class Job:
    """`run` is called on the worker's thread, and the callbacks on the window's."""

    run: Callable[[Progress], Any]
    on_result: Callable[[Any], object]
    on_error: Callable[[Exception], object] | None = None  # None shows it as unexpected


class Worker(QObject):
    progressed = Signal(str, int, int)
    freed = Signal()
    _finished = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.job: Job | None = None
        self._outcome: Future[Any] = Future()
        self._abandoned = threading.Event()
        self._thread: threading.Thread | None = None
        self._next_report = 0.0
        self._was_long = False
        self._finished.connect(self.collect, Qt.ConnectionType.QueuedConnection)

    def start(self, job: Job) -> None:
        self.job = job
        self._outcome = Future()
        self._abandoned.clear()
        heap.job_started()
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
        heap.job_ended(self._was_long)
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
        start = time.thread_time()
        try:
            settle = partial(outcome.set_result, job.run(self._report))
        except Exception as error:
            settle = partial(outcome.set_exception, error)
        self._was_long = time.thread_time() - start > _SECONDS_OF_A_LONG_JOB
        settle()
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
