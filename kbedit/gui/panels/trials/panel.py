"""Log trials of the chosen rule or fact, and see what they do to its range."""

from functools import partial
from itertools import islice

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from kbedit.explain.trial_curves import TrialCurves, trial_curves
from kbedit.explain.wording import capital, per_cent_range
from kbedit.gui.app.live_words import words_of
from kbedit.gui.app.session import Session
from kbedit.gui.forms.trial_logging import log_trial
from kbedit.gui.panels.trials.log import LiveLog, TrialLog
from kbedit.gui.widgets.buttons import button_for, local_action
from kbedit.gui.widgets.panel import Panel, plain_label
from kbedit.gui.widgets.range_plot import RangePlot
from kbedit.gui.widgets.shrinking_label import ShrinkingLabel
from kbedit.language.document.document import Entry
from kbedit.language.syntax.statements import Fact, Rule, Strength
from kbedit.workspace.commands import obstacle_to_trials

_ENTRIES_SEARCHED = 5_000  # for one to show, since that can happen at every keystroke
_DIGITS_BESIDE = 26
_DIGITS_FOR_BOTH = 100  # the width at which the log fits beside a plot
_EMPTY_LOG = "No trials logged yet. Press Success or Failure."
_NO_PLOT = "Choose a counted rule, or one with a range, to see what trials do to it."


class TrialsPanel(Panel):
    shows_beliefs = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._entry: Entry | None = None
        self._words = words_of(session)
        self.title, self.summary = ShrinkingLabel("heading"), plain_label(role="muted")
        self.success = local_action(
            self, "Success", partial(self._log, True), "+", "=", icon="tally evidence_for"
        )
        self.failure = local_action(
            self, "Failure", partial(self._log, False), "-", icon="tally evidence_against"
        )
        self.show_log = local_action(self, "Log", self._arrange, icon="table")
        self.show_log.setCheckable(True)
        self.show_log.setToolTip("List the logged trials, to correct them or add notes")
        self._live_log = LiveLog(self, session)
        self._can_move = False  # trials would only draw flat lines otherwise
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
        for signal in (session.statement_chosen, session.history_changed, self._words.changed):
            signal.connect(self.invalidate)
        self._drawn: object = None

    def _lay_out(self) -> None:
        """The words and buttons stand beside the plots, which need a low panel's height."""
        beside = QWidget()
        beside.setFixedWidth(_DIGITS_BESIDE * self.fontMetrics().horizontalAdvance("0"))
        side, tally, logging = QVBoxLayout(beside), QHBoxLayout(), QHBoxLayout()
        buttons = [button_for(action, with_text=True) for action in (self.success, self.failure)]
        for button in buttons:
            button.setProperty("role", "tally")
            button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            tally.addWidget(button)
        self._log_buttons = [button_for(action) for action in self.log.table.actions()]
        for button in (button_for(self.show_log, with_text=True), *self._log_buttons):
            logging.addWidget(button)
        logging.addStretch()
        # The buttons come first, so that words which grow cannot move them under the pointer.
        side.addLayout(tally)
        side.addLayout(logging)
        self.summary.setWordWrap(True)
        self.summary.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.summary.setMinimumHeight(self.fontMetrics().height())
        side.addWidget(self.summary, 1)
        self._instead = plain_label(role="hint")
        self._instead.setAlignment(self.hint.alignment())
        self._instead.setWordWrap(True)
        row = QHBoxLayout(content := QWidget())
        for layout in (row, side):
            layout.setContentsMargins(0, 0, 0, 0)
            layout.setSpacing(4)
        side.setContentsMargins(4, 2, 4, 0)
        row.addWidget(beside)
        for widget in (self.by_trial, self.by_g, self.log.table, self._instead):
            row.addWidget(widget, 2 if widget is self.by_g else 3)
        self.column.addWidget(self.title)
        self.set_content(content)
        self.setFocusProxy(buttons[0])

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
        log, settings = self._live_log.of(statement.name), self.session.settings
        self.title.setText(self._words.named(statement))
        self.show_log.setText(f"Log ({len(log):,})")
        self.log.follow(log)
        strength = statement.strength
        self._can_move = not (
            strength.is_certain or (strength.stated and not strength.stated.width)
        )
        drawing = strength, log, settings.g, settings.method
        if drawing != self._drawn:
            self._drawn = drawing
            curves = trial_curves(strength, [logged.trial for logged in log], settings)
            self.summary.setText(_summary(strength, curves))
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
        is_wide = self.width() > _DIGITS_FOR_BOTH * self.fontMetrics().horizontalAdvance("0")
        wants_log, has_rows = self.show_log.isChecked(), bool(self.log.items)
        is_plotted = self._can_move and (is_wide or not wants_log)
        self.by_trial.setVisible(is_plotted)
        self.by_g.setVisible(is_plotted and not wants_log)
        for widget in (self.log.table, *self._log_buttons):
            widget.setVisible(wants_log and has_rows)
        self._instead.setText(_EMPTY_LOG if wants_log else _NO_PLOT)
        self._instead.setVisible(not has_rows if wants_log else not self._can_move)

    def _log(self, success: bool) -> None:
        if self._entry:
            log_trial(self, self.session, self._entry, success)


def _summary(strength: Strength, curves: TrialCurves) -> str:
    totals, now = curves.totals, per_cent_range(curves.logged[-1][1], 1)
    if strength.is_certain:
        return "Certain. Log a trial to count it."
    if strength.stated is None:
        return f"{totals} gives {now}"
    stated = per_cent_range(strength.stated, 1)
    if strength.stated.low == strength.stated.high:
        return f"{capital(stated)} is precise, so trials do not move it."
    return (
        f"{capital(stated)} and {totals} give {now}"
        if totals.trials
        else f"Stated as {now}, no trials"
    )
