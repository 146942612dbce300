"""What the last edit did, how many problems there are, and the progress of long work."""

from collections import Counter

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QStatusBar, QToolButton

from kbedit.belief.ranges import Belief
from kbedit.explain.analysis.chaining import traces_for
from kbedit.explain.wording import capital, counted, per_cent_belief
from kbedit.gui.app.live_words import words_of
from kbedit.gui.app.revisions import Revision
from kbedit.gui.app.session import Session
from kbedit.gui.widgets.goal_panel import chosen_goal
from kbedit.gui.widgets.meanings import UNMOVED
from kbedit.gui.widgets.panel import plain_label, plain_tooltip
from kbedit.gui.widgets.theme import set_icon
from kbedit.language.syntax.statements import Setting

_MILLISECONDS_SHOWN = 12_000
_PREFIXES = {"edit": "", "undo": "Undid: ", "redo": "Redid: "}


def _settings_changed(revision: Revision) -> set[str]:
    edits = [edit for _, edit in revision.step.edits[-1:]] if revision.step else []
    touched = (each for edit in edits for each in edit.added_statements + edit.removed_statements)
    return {each.key for each in touched if isinstance(each, Setting)}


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
        self.setToolTip(plain_tooltip(text))  # a narrow window cuts the message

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
        self._session.forget(self)
        self.size_label.setText(counted(len(self._session.beliefs), "belief"))
        if revision.cause in _PREFIXES:
            said = f"{_PREFIXES[revision.cause]}{revision.label}"
            moved = counted(len(revision.net), "belief") if revision.net else "no belief"
            changed = set() if revision.net else _settings_changed(revision)
            reasons = [UNMOVED[key] for key in changed if key in UNMOVED]
            if changed & {"g", "method"} and self._session.settings.c1:
                reasons = ["it acts only on trials, and c1 skips small changes"]
            self._announce(": ".join([f"{said} — {moved} moved", *reasons[:1]]))
            if changed & {"c1", "c2"}:
                self._tell_of_backward(said)
        else:
            self.clearMessage()

    def _tell_of_backward(self, said: str) -> None:
        """The chosen belief is worked out apart from the others, and a cutoff may shorten it."""
        session = self._session
        if not (session.backward and (goal := chosen_goal(session))):
            return

        def tell(belief: Belief) -> None:
            if belief.status == "cutoff":
                name, shown = words_of(session).of(goal.atom), per_cent_belief(belief)
                self._announce(f"{said} — a cutoff shortens {name} to {shown}")

        session.query(
            self,
            lambda reasoner: traces_for(reasoner, goal, asked=True).of(goal.atom).belief,
            tell,
            lambda _: None,  # a goal that rests on something faulty is for Why to explain
        )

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
