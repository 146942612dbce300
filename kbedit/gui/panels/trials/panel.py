"""Log trials of the chosen rule or fact, and see what they do to its range."""

from functools import partial
from itertools import islice

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from kbedit.explain.trial_curves import TrialCurves, trial_curves
from kbedit.explain.wording import short_name, short_range
from kbedit.gui.app.session import Session
from kbedit.gui.forms.trial_logging import log_trial
from kbedit.gui.panels.trials.log import TrialLog, logged_trials
from kbedit.gui.widgets.buttons import button_for, local_action
from kbedit.gui.widgets.panel import Panel, plain_label
from kbedit.gui.widgets.range_plot import RangePlot
from kbedit.gui.widgets.shrinking_label import ShrinkingLabel
from kbedit.language.document.document import Entry
from kbedit.language.syntax.statements import Fact, Rule, Strength
from kbedit.workspace.commands import obstacle_to_trials

_ENTRIES_SEARCHED = 5_000  # for one to show, since that can happen at every keystroke
_LINES_FOR_BOTH = 21  # the height, in lines of text, at which the log fits under the plots


class TrialsPanel(Panel):
    shows_beliefs = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._entry: Entry | None = None
        self.title, self.summary = ShrinkingLabel("heading"), ShrinkingLabel("muted")
        self.success = local_action(
            self, "Success", partial(self._log, True), "+", "=", icon="tally evidence_for"
        )
        self.failure = local_action(
            self, "Failure", partial(self._log, False), "-", icon="tally evidence_against"
        )
        self.show_log = local_action(self, "Log", self._arrange, icon="table")
        self.show_log.setCheckable(True)
        self.show_log.setToolTip("List the logged trials, to correct them or add notes")
        self.log = TrialLog(self, session)
        self.by_trial = RangePlot("The range, trial by trial", "trials", whole_numbers=True)
        self.by_trial.setToolTip(
            "The low and high ends of the range as trials came in.\n"
            "Dots: logged trials. Plain: the written count, at a steady rate.\n"
            "Dashed: if more trials go the same way."
        )
        self.by_g = RangePlot("The range against g", "gullibility g")
        self.by_g.setToolTip("The range that these trials give at each g, with today's marked.")
        self._lay_out()
        for signal in (session.statement_chosen, session.history_changed):
            signal.connect(self.invalidate)
        self._drawn: object = None

    def _lay_out(self) -> None:
        top, second = QHBoxLayout(), QHBoxLayout()
        top.addWidget(self.title, 1)
        for action in (self.success, self.failure, self.show_log):
            top.addWidget(button := button_for(action, with_text=True))
            if action is self.success:
                first_button = button
        second.addWidget(self.summary, 1)
        self._log_buttons = [button_for(action) for action in self.log.table.actions()]
        for button in self._log_buttons:
            second.addWidget(button)
        self.column.setSpacing(2)
        self.column.addLayout(top)
        self.column.addLayout(second)
        self._plots = QWidget()
        row, column = QHBoxLayout(self._plots), QVBoxLayout(content := QWidget())
        for layout in (row, column):
            layout.setContentsMargins(0, 0, 0, 0)
            layout.setSpacing(4)
        row.addWidget(self.by_trial, 3)
        row.addWidget(self.by_g, 2)
        self._empty_log = plain_label("No trials logged yet. Press Success or Failure.", "hint")
        self._empty_log.setAlignment(self.hint.alignment())
        self._empty_log.setWordWrap(True)
        column.addWidget(self._plots, 3)
        column.addWidget(self.log.table, 2)
        column.addWidget(self._empty_log, 2)
        self.set_content(content)
        self.setFocusProxy(first_button)

    def refresh(self) -> None:
        self._entry = entry = self._subject()
        statement = entry and entry.statement
        obstacle = obstacle_to_trials(entry) if entry else "Choose a rule or a fact to log trials."
        self.show_hint(obstacle)
        for action in (self.success, self.failure, self.show_log):
            action.setEnabled(obstacle is None)
        if obstacle or not isinstance(statement, Fact | Rule):
            self.title.setText("")
            self.summary.setText("")
            self.show_log.setText("Log")
            self.log.follow([])
            self._drawn = None
        else:
            self._show(statement)
        self._arrange()

    def restyle(self) -> None:
        self._drawn = None
        self.invalidate()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def _subject(self) -> Entry | None:
        """The chosen statement, or failing that the last one shown or one worth counting."""
        document = self.session.document
        for entry in (self.session.chosen_entry, self._entry):
            if entry and entry in document and isinstance(entry.statement, Fact | Rule):
                return entry
        strengths = {
            entry: statement.strength
            for entry in islice(document, _ENTRIES_SEARCHED)
            if entry.enabled
            and isinstance(statement := entry.statement, Fact | Rule)
            and (isinstance(statement, Rule) or statement.strength.is_counted)
        }
        return min(
            strengths,
            key=lambda e: (
                isinstance(e.statement, Fact),
                not strengths[e].is_counted,
                strengths[e].is_certain,
            ),
            default=None,
        )

    def _show(self, statement: Fact | Rule) -> None:
        log, settings = logged_trials(self.session.document, statement.name), self.session.settings
        self.log.follow(log)
        self.title.setText(short_name(statement))
        self.show_log.setText(f"Log ({len(log):,})")
        trials = [logged.trial for logged in log]
        drawing = statement.strength, trials, settings.g, settings.method
        if drawing != self._drawn:
            self._drawn = drawing
            curves = trial_curves(statement.strength, trials, settings)
            self.summary.setText(_summary(statement.strength, curves))
            self._plot(curves, settings.g)

    def _plot(self, curves: TrialCurves, g: float) -> None:
        trials, now = curves.logged[-1]
        self.by_trial.start(0, curves.outlook[-1][0] if curves.outlook else 10)
        self.by_trial.add_band(curves.counted, "line")
        self.by_trial.add_band(curves.outlook, "dashes")
        self.by_trial.add_band(curves.logged, "points")
        self.by_trial.mark(trials, now)
        self.by_g.start(0, 1)
        self.by_g.add_band(curves.against_g, "line")
        self.by_g.mark(g, now)

    def _arrange(self) -> None:
        has_room = self.height() >= _LINES_FOR_BOTH * self.fontMetrics().height()
        wanted, has_rows = self.show_log.isChecked(), bool(self.log.items)
        self._plots.setVisible(has_room or not wanted)
        self.log.table.setVisible(wanted and has_rows)
        self._empty_log.setVisible(wanted and not has_rows)
        for button in self._log_buttons:
            button.setVisible(wanted and has_rows)

    def _log(self, success: bool) -> None:
        if self._entry:
            log_trial(self, self.session, self._entry, success)


def _summary(strength: Strength, curves: TrialCurves) -> str:
    totals, now = curves.totals, short_range(curves.logged[-1][1])
    if strength.is_certain:
        return "Certain, so trials do not move it until it is counted."
    if strength.stated is None:
        return f"{totals} gives {now}"
    stated = short_range(strength.stated)
    if strength.stated.low == strength.stated.high:
        return f"{stated} is precise, so trials do not move it."
    return f"{stated} and {totals} give {now}" if totals.trials else f"Stated as {now}, no trials"
