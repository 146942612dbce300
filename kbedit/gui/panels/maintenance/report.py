"""Writing the base, or the open case, as a document for a domain expert."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEventLoop, QUrl
from PySide6.QtGui import QDesktopServices, QHideEvent
from PySide6.QtWidgets import QHBoxLayout, QWidget

from kbedit.gui.app.session import Session
from kbedit.gui.graph.printing import print_pdf
from kbedit.gui.graph.saving import ask_where, write
from kbedit.gui.widgets.buttons import button_for, local_action
from kbedit.gui.widgets.query_panel import QueryPanel
from kbedit.language.syntax.diagnostics import errors_among
from kbedit.maintenance.report.report import FILE_KINDS, ReportedBase, report, suffix_of
from kbedit.progress import Progress
from kbedit.workspace.cases import OpenCase

_HINT = (
    "A report is one web page or PDF that an expert can read and sign without kbedit: "
    "the vocabulary, the rules as sentences, and each case with its results and reasons."
)


def _print_off_the_main_thread(
    parts: Sequence[str], title: str, footer: str, progress: Progress
) -> bytes:
    QEventLoop()  # gives this thread a dispatcher, without which Qt's text layout warns of timers
    return print_pdf(parts, title, footer, progress)


class ReportPanel(QueryPanel):
    shows_beliefs = False
    how_to_restart = "No report was written."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._written: Path | None = None
        self.whole = local_action(self, "On the whole base…", self.export, icon="export")
        self.one_case = local_action(self, "On the open case…", self.export_case, icon="export")
        self.view = local_action(self, "Open the report", self._open, icon="open")
        row = QHBoxLayout()
        for action in (self.whole, self.one_case, self.view):
            row.addWidget(button_for(action, with_text=True))
        row.addStretch()
        self.column.addLayout(row)
        self.set_content(QWidget())
        self.show_hint(_HINT)
        session.case_changed.connect(self.invalidate)
        session.document_replaced.connect(self._forget)

    def refresh(self) -> None:
        case = self.session.case
        self.one_case.setEnabled(case is not None and not case.alone)
        self.view.setEnabled(self._written is not None)

    def export(self) -> None:
        self._export(None)

    def export_case(self) -> None:
        self._export(self.session.case)

    def hideEvent(self, event: QHideEvent) -> None:
        if self._is_waiting and not event.spontaneous():
            self.show_hint(_HINT)
            self.session.announced.emit("The report was not written, as its panel was left")
        super().hideEvent(event)

    def _export(self, case: OpenCase | None) -> None:
        files = self.session.files
        if errors_among([*files.include_errors(), *files.document.errors()]):
            self.show_nothing("The base has errors, which a report would leave out. See Problems.")
            return
        near = self.session.path or Path(files.main.name)
        suggestion = near.with_stem(f"{near.stem}-{'case' if case else 'report'}")
        if path := ask_where(self, "Export a report", suggestion, FILE_KINDS):
            printer = _print_off_the_main_thread if suffix_of(path) == ".pdf" else None
            job = partial(report, ReportedBase.of(files), printer, case, None)
            self.show_hint(f"Writing {path.name}…")
            self.query(lambda reasoner: job(reasoner.progress), partial(self._write, path))

    def _write(self, path: Path, data: bytes) -> None:
        is_written = write(self, path, data)
        self._written = path if is_written else None
        self.show_hint(f"The report is in {path}" if is_written else _HINT)
        self.refresh()

    def _forget(self) -> None:
        self._written = None
        self.show_nothing(_HINT)
        self.invalidate()

    def _open(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(self._written)))
