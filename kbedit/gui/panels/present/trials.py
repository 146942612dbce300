"""Logs a trial of a fact or a rule on stage."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QComboBox, QStyle, QStyleOptionComboBox, QStylePainter, QWidget

from kbedit.gui.app.live_words import LiveWords
from kbedit.gui.app.session import Session
from kbedit.gui.forms.trial_logging import log_trial
from kbedit.gui.widgets.buttons import local_action
from kbedit.gui.widgets.panel import plain_tooltip
from kbedit.language.document.document import Entry
from kbedit.language.syntax.statements import Fact, Rule
from kbedit.workspace.commands import obstacle_to_trials


class TrialChooser(QComboBox):
    """Lists what a trial can move. The keys work wherever the focus is in `owner`."""

    def __init__(self, stage: Session, owner: QWidget, words: LiveWords) -> None:
        super().__init__()
        self._stage, self._owner, self._words = stage, owner, words
        self._rules: list[Entry] = []
        self.setAccessibleName("What to log a trial of")
        act = partial(local_action, owner)
        self.success = act("Success", partial(self._log, True), "+", "=", icon="tally evidence_for")
        self.failure = act("Failure", partial(self._log, False), "-", icon="tally evidence_against")
        self.currentTextChanged.connect(lambda name: self.setToolTip(plain_tooltip(name)))
        self.activated.connect(lambda row: stage.choose_entry(self._rules[row]))
        stage.history_changed.connect(self._list_rules)
        stage.statement_chosen.connect(self._list_rules)

    def paintEvent(self, event: QPaintEvent) -> None:
        """A long name ends in dots, and its tooltip has the whole."""
        self.initStyleOption(option := QStyleOptionComboBox())
        box, field = QStyle.ComplexControl.CC_ComboBox, QStyle.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(box, option, field, self).width()
        elided = self.fontMetrics().elidedText(
            self.currentText(), Qt.TextElideMode.ElideRight, room
        )
        option.currentText = elided
        with (painter := QStylePainter(self)):
            painter.drawComplexControl(box, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def _list_rules(self) -> None:
        """The latest counted one is offered until the lecturer picks another."""
        rules = {
            entry: entry.statement
            for entry in self._stage.document
            if isinstance(entry.statement, Fact | Rule)
            and not entry.statement.strength.is_certain
            and not obstacle_to_trials(entry)
        }
        self._rules, chosen = list(rules), self._stage.chosen_entry
        ranks = [
            (e is chosen, rule.strength.is_counted, isinstance(rule, Rule), n)
            for n, (e, rule) in enumerate(rules.items())
        ]
        self.clear()
        self.addItems([rule.name or self._words.sentence(rule) for rule in rules.values()])
        self.setCurrentIndex(max(ranks)[-1] if ranks else -1)
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, self._owner.width()))
        for control in (self, self.success, self.failure):
            control.setEnabled(bool(rules))

    def _log(self, success: bool) -> None:
        log_trial(self._owner, self._stage, self._rules[self.currentIndex()], success)
