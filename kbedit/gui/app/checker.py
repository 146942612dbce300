"""Keeps the diagnostics current without holding up typing or reasoning."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from kbedit.expectations import failed_expectations
from kbedit.gui.app.scheduler import Scheduler
from kbedit.gui.app.worker import Job, Worker
from kbedit.language.document.document import Document
from kbedit.language.syntax.diagnostics import Diagnostic, Problem
from kbedit.progress import Progress

_MILLISECONDS_OF_QUIET = 250
_LINES_A_MILLISECOND = 100  # a check that takes longer waits for a longer pause


class Checker(QObject):
    """Checks a copy of the document, on a thread of its own, once the edits pause."""

    checked = Signal()

    def __init__(self, scheduler: Scheduler) -> None:
        super().__init__(scheduler)
        self.diagnostics: list[Diagnostic] = []
        self._scheduler = scheduler
        self._document = Document()
        self._with_reasoning = True
        self._worker = Worker(self)
        self._quiet = QTimer(self, singleShot=True)
        self._quiet.timeout.connect(self._gather)

    @property
    def idle(self) -> bool:
        return self._worker.job is None and not self._quiet.isActive()

    def stop(self) -> None:
        self._quiet.stop()
        self._scheduler.forget(self)
        self._worker.abandon()

    def check_soon(self, document: Document, *, with_reasoning: bool) -> None:
        self.stop()
        self._with_reasoning = with_reasoning
        if document is not self._document:
            self._document = document
            self._publish([])
        self._quiet.start(_MILLISECONDS_OF_QUIET + len(document) // _LINES_A_MILLISECOND)

    def close(self) -> None:
        self.stop()
        self._worker.close()

    def _gather(self) -> None:
        if self._worker.job or not self._scheduler.idle:
            self._quiet.start()
        elif self._scheduler.halted or not self._with_reasoning:
            self._locate(self._document.copy(), [])
        else:
            copy = self._document.copy()
            job = Job(partial(self._reasoning_problems, copy), partial(self._locate, copy))
            self._scheduler.ask(self, job)

    def _reasoning_problems(self, document: Document, progress: Progress) -> list[Problem]:
        reasoner = self._scheduler.reviser.reasoner
        reasoner.progress = progress
        return [*reasoner.problems(), *failed_expectations(reasoner, document.statements())]

    def _locate(self, document: Document, problems: list[Problem]) -> None:
        self._worker.start(Job(lambda _: document.diagnostics(problems), self._publish))

    def _publish(self, diagnostics: list[Diagnostic]) -> None:
        self.diagnostics = diagnostics
        self.checked.emit()
