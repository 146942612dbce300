"""What the last edit did, how many problems there are, and the progress of long work."""

from collections import Counter

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QStatusBar, QToolButton

from kbedit.explain.wording import capital, counted
from kbedit.gui.app.revisions import Revision
from kbedit.gui.app.session import Session
from kbedit.gui.widgets.panel import plain_label
from kbedit.gui.widgets.theme import set_icon

_MILLISECONDS_SHOWN = 12_000
_PREFIXES = {"edit": "", "undo": "Undid: ", "redo": "Redid: "}


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setSizeGripEnabled(False)
        self.stage = plain_label(role="muted")
        self.progress = QProgressBar(textVisible=False)
        self.progress.setMaximumWidth(140)
        self.progress.setAccessibleName("Progress")
        self.cancel = QToolButton()
        self.cancel.setText("Cancel")
        self.cancel.clicked.connect(session.cancel)
        self.size_label = plain_label(role="muted")
        self.problems = QToolButton()
        self.problems.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.problems.clicked.connect(lambda: session.show_panel("problems"))
        for widget in (self.stage, self.progress, self.cancel, self.size_label, self.problems):
            self.addPermanentWidget(widget)
        self._show_busy(False)
        self.problems.hide()
        session.busy_changed.connect(self._show_busy)
        session.progressed.connect(self._show_progress)
        session.beliefs_changed.connect(self._show_revision)
        session.diagnostics_changed.connect(self._show_problems)
        session.announced.connect(self._announce)

    def _announce(self, text: str) -> None:
        self.showMessage(text, _MILLISECONDS_SHOWN)

    def _show_busy(self, busy: bool) -> None:
        if not busy:
            self._show_progress("Working", 0, 0)
        for widget in (self.stage, self.progress, self.cancel):
            widget.setVisible(busy)

    def _show_progress(self, stage: str, done: int, total: int) -> None:
        self.stage.setText(f"{capital(stage)}…")
        self.progress.setRange(0, total)
        self.progress.setValue(done)

    def _show_revision(self, revision: Revision) -> None:
        self.size_label.setText(counted(len(self._session.beliefs), "belief"))
        if revision.cause in _PREFIXES:
            moved = counted(len(revision.net), "belief") if revision.net else "no belief"
            self._announce(f"{_PREFIXES[revision.cause]}{revision.label} — {moved} moved")
        else:
            self.clearMessage()

    def _show_problems(self) -> None:
        counts = Counter(diagnostic.severity for diagnostic in self._session.diagnostics)
        worst = min(counts.keys() - {"hint"}, default="success")
        set_icon(self.problems, worst, worst if worst in counts else "muted")
        parts = [counted(count, severity) for severity, count in sorted(counts.items())]
        self.problems.setText(", ".join(parts) or "No problems")
        self.problems.setToolTip(
            "Statements with errors are left out of the reasoning" if "error" in counts else ""
        )
        self.problems.show()
