"""Decides what the reasoning thread does next, and knows whether its numbers are current."""

import threading
import time
from collections.abc import Hashable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from kbedit.belief.ranges import Belief
from kbedit.gui.app.revisions import Revision, patch, revise
from kbedit.gui.app.worker import Job, Worker
from kbedit.language.syntax.terms import Atom
from kbedit.progress import Progress
from kbedit.workspace.updates import Reviser

_SECONDS_WORTH_WAITING = 0.015
_MILLISECONDS_UNNOTICED = 100


class Scheduler(QObject):
    """Updates go first and in order, so a query always sees the document as it stands."""

    revised = Signal(object)
    busy_changed = Signal(bool)
    stale_changed = Signal(bool)
    overdue_changed = Signal()

    def __init__(self, parent: QObject, reviser: Reviser) -> None:
        super().__init__(parent)
        self.reviser = reviser
        self.worker = Worker(self)
        self.beliefs: dict[Atom, Belief] = {}
        self.busy = False
        self.stale = False
        self.overdue: set[Hashable] = set()  # keys of queries that are slow or were cancelled
        self._queries: dict[Hashable, Job] = {}
        self._running_query: tuple[Hashable, Job] | None = None
        self._revising = self._is_announcing = False
        self._slow = QTimer(self, interval=_MILLISECONDS_UNNOTICED)
        self._slow.timeout.connect(self._show_delay)
        self._painted = threading.Event()
        self._painted.set()
        self.worker.freed.connect(self._advance)

    @property
    def idle(self) -> bool:
        return self.worker.job is None

    @property
    def behind(self) -> bool:
        return self._revising or self.reviser.halted or bool(self.reviser.waiting)

    def interrupt(self) -> None:
        """Call it when an update is queued, so that no work goes on for the old text."""
        self._painted.set()
        if self._running_query and not self.idle:
            key, job = self._running_query
            self._drop(key)
            self._queries[key] = job  # to start again after the update
        waiting = self.reviser.waiting
        if self._revising and waiting and waiting[0].restart is not None:
            self.worker.abandon()

    def catch_up(self) -> None:
        """Start on the updates and wait a moment, so that a small base never looks behind."""
        deadline = time.monotonic() + (0 if self.busy else _SECONDS_WORTH_WAITING)
        self._advance()
        while self.behind and self.worker.collect(max(deadline - time.monotonic(), 0)):
            pass

    def ask(self, key: Hashable, job: Job) -> None:
        self._drop(key)
        self._queries[key] = job
        if not self._is_announcing:  # or a query might start that its panel is about to replace
            self._advance()

    def forget(self, key: Hashable) -> None:
        self._drop(key)
        self._set_overdue(self.overdue - {key})

    def _drop(self, key: Hashable) -> None:
        self._queries.pop(key, None)
        if self._running_query and self._running_query[0] == key:
            self._running_query = None
            self.worker.abandon()

    def cancel(self) -> None:
        self._mark_overdue()
        self._queries.clear()
        self._running_query = None
        self.worker.abandon()
        if self.behind:
            self._halt()

    def _halt(self) -> None:
        self.reviser.halt()
        self.stale = True
        self.stale_changed.emit(True)

    def _advance(self) -> None:
        if self.idle:
            if self._running_query:
                self._set_overdue(self.overdue - {self._running_query[0]})
            self._running_query = None
            self._revising = bool(self.reviser.waiting)
            if self._revising:
                work = partial(revise, self.reviser, self.reviser.waiting.popleft(), self.beliefs)
                self.worker.start(Job(work, self._adopt, self._fail))
            elif self._queries and not self.reviser.halted:
                key = next(iter(self._queries))
                self._running_query = key, self._queries.pop(key)
                job = self._running_query[1]
                self.worker.start(replace(job, run=partial(self._once_painted, job)))
        if self.idle:
            self._slow.stop()
        elif not self._slow.isActive():
            self._slow.start()
        self._show(busy=self.busy and not self.idle, stale=self.stale and self.behind)

    def _once_painted(self, job: Job, progress: Progress) -> object:
        """Let the window paint new beliefs first, without a rival for the interpreter's lock."""
        self._painted.wait(_SECONDS_WORTH_WAITING)
        return job.run(progress)

    def _show_delay(self) -> None:
        self._mark_overdue()
        self._show(busy=True, stale=self.behind)

    def _mark_overdue(self) -> None:
        running = self._running_query[:1] if self._running_query else ()
        self._set_overdue(self.overdue.union(self._queries, running))

    def _set_overdue(self, keys: set[Hashable]) -> None:
        if keys != self.overdue:
            self.overdue = keys
            self.overdue_changed.emit()

    def _show(self, *, busy: bool, stale: bool) -> None:
        if busy != self.busy:
            self.busy = busy
            self.busy_changed.emit(busy)
        if stale != self.stale:
            self.stale = stale
            self.stale_changed.emit(stale)

    def _adopt(self, revision: Revision) -> None:
        self._revising = False
        if revision.beliefs is not None:
            self.beliefs = revision.beliefs
        else:
            patch(self.beliefs, revision.changes.values())
        if revision.step and revision.cause == "edit":
            revision.step.changes, revision.step.moved = revision.net, len(revision.net)
        self._painted.clear()
        self._is_announcing = True
        self.revised.emit(revision)
        self._is_announcing = False
        QTimer.singleShot(0, self, self._painted.set)

    def _fail(self, error: Exception) -> None:
        self._halt()
        raise error
