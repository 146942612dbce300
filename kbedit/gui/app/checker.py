"""Keeps the diagnostics current without holding up typing or reasoning."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from kbedit.gui.app.scheduler import Scheduler
from kbedit.gui.app.worker import Job, Worker
from kbedit.language.document.document import Document
from kbedit.language.syntax.diagnostics import Diagnostic, Problem
from kbedit.progress import Progress
from kbedit.workspace.checking import problems_of_files
from kbedit.workspace.workspace import Workspace, in_order

_MILLISECONDS_OF_QUIET = 250
_LINES_A_MILLISECOND = 100  # a check that takes longer waits for a longer pause


class Checker(QObject):
    """Checks a copy of the document, on a thread of its own, once the edits pause."""

    checked = Signal()

    def __init__(self, scheduler: Scheduler, workspace: Workspace) -> None:
        super().__init__(scheduler)
        self.diagnostics: list[Diagnostic] = []
        self._scheduler = scheduler
        self._workspace = workspace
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

    def check_soon(self, workspace: Workspace) -> None:
        self.stop()
        if workspace is not self._workspace:
            self._workspace = workspace
            self._publish([])
        self._quiet.start(_MILLISECONDS_OF_QUIET + len(workspace.document) // _LINES_A_MILLISECOND)

    def close(self) -> None:
        self.stop()
        self._worker.close()

    def _gather(self) -> None:
        if self._worker.job or not self._scheduler.idle:
            self._quiet.start()
            return
        copy = self._workspace.document.copy()
        if self._workspace.reviser.halted:
            self._locate(copy, [])
        else:
            job = Job(partial(self._reasoning_problems, copy), partial(self._locate, copy))
            self._scheduler.ask(self, job)

    def _reasoning_problems(self, document: Document, progress: Progress) -> list[Problem]:
        reasoner = self._workspace.reviser.reasoner
        reasoner.progress = progress
        return problems_of_files(reasoner, document.statements(), self._workspace.case)

    def _locate(self, document: Document, problems: list[Problem]) -> None:
        errors = self._workspace.files.include_errors()
        job = Job(lambda _: in_order(document.diagnostics(problems), errors), self._publish)
        self._worker.start(job)

    def _publish(self, diagnostics: list[Diagnostic]) -> None:
        self.diagnostics = diagnostics
        self.checked.emit()
