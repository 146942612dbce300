"""The graph, the beliefs and the controls in large type, on a copy that is never saved."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFont, QHideEvent, QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from kbedit.explain.wording import short_name
from kbedit.gui.app.session import Session
from kbedit.gui.forms.trial_logging import log_trial
from kbedit.gui.panels.beliefs.panel import BeliefsPanel
from kbedit.gui.panels.graph import GraphPanel
from kbedit.gui.panels.present.lecture import Lecture
from kbedit.gui.widgets.buttons import button_for, local_action
from kbedit.gui.widgets.panel import Panel, plain_label
from kbedit.gui.widgets.settings_bar import SettingsBar
from kbedit.gui.widgets.shrinking_label import ShrinkingLabel
from kbedit.gui.widgets.theme import code_font
from kbedit.language.document.document import Entry
from kbedit.language.syntax.statements import Rule

_LINES_QUOTED = 4
_LONGEST_CAPTION = 280


class PresentPanel(Panel):
    shows_beliefs = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.stage = stage = Session(self)
        self.lecture = Lecture(stage, stage.document)
        self._rules: list[Entry] = []
        self._scale = 0.0
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)  # its type fits
        self.caption = plain_label()
        self.caption.setWordWrap(True)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.quotes = [ShrinkingLabel("link") for _ in range(_LINES_QUOTED)]
        self.graph, self.beliefs = GraphPanel(stage), BeliefsPanel(stage)
        for clutter in (
            self.graph.toolbar,
            self.beliefs.filter,
            self.beliefs.scope,
            self.beliefs.group_button,
        ):
            clutter.hide()
        self.settings_bar = SettingsBar(stage)
        self.settings_bar.choices["method"].hide()
        self.rule = QComboBox()
        self.rule.setAccessibleName("Rule to log a trial of")
        self.rule.activated.connect(lambda row: stage.choose_entry(self._rules[row]))
        self.place = plain_label(role="muted")
        act = partial(local_action, self)
        self.success = act("Success", partial(self._log, True), "+", "=", icon="tally evidence_for")
        self.failure = act("Failure", partial(self._log, False), "-", icon="tally evidence_against")
        self.back = act("Back", self._go_back, "Left", "PgUp", icon="previous")
        self.forward = act("Next", self._go_forward, "Right", "PgDown", icon="next")
        self.leave = act("Leave", self.dismissed.emit, "Esc", icon="close")
        self.full_screen = act("Full screen", self._fill_screen, "F11", icon="fit")
        self._lay_out()
        for control in self.settings_bar.fractions.values():
            control.number.lineEdit().returnPressed.connect(self.setFocus)  # frees the arrow keys
        session.document_replaced.connect(self.invalidate)
        session.document_edited.connect(self.invalidate)
        session.closing.connect(stage.close)
        stage.history_changed.connect(self._list_rules)

    def _lay_out(self) -> None:
        self._heading, self._quoted = QWidget(), QWidget()
        heading, quotes = QHBoxLayout(self._heading), QVBoxLayout(self._quoted)
        heading.setContentsMargins(18, 6, 12, 6)
        heading.setSpacing(24)
        heading.addWidget(self.caption, 62)
        heading.addWidget(self._quoted, 38)
        quotes.setContentsMargins(0, 0, 0, 0)
        quotes.setSpacing(0)
        quotes.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        for quote in self.quotes:
            quotes.addWidget(quote)
        middle, bottom = QHBoxLayout(), QHBoxLayout()
        middle.addWidget(self.graph, 62)
        middle.addWidget(self.beliefs, 38)
        bottom.setContentsMargins(4, 0, 4, 0)
        bottom.addWidget(plain_label("Trial of", "heading"))
        bottom.addWidget(self.rule)
        for action in (self.success, self.failure):
            bottom.addWidget(button_for(action, with_text=True))
        bottom.addStretch(1)
        bottom.addWidget(self.settings_bar.choices["combine"])
        bottom.addStretch(1)
        bottom.addWidget(button_for(self.back, with_text=True))
        bottom.addWidget(self.place)
        bottom.addWidget(button_for(self.forward, with_text=True))
        bottom.addSpacing(8)
        bottom.addWidget(button_for(self.full_screen))
        bottom.addWidget(button_for(self.leave, with_text=True))
        column = QVBoxLayout(content := QWidget())
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self._heading)
        column.addLayout(middle, 1)
        column.addWidget(self.settings_bar)
        self._content = content
        self.set_content(content)
        self.column.addLayout(bottom)
        content.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.hint.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def refresh(self) -> None:
        self.lecture = Lecture(self.stage, self.session.document)
        self.stage.choose_atom(self.session.chosen_atom)
        self._show_paragraph()

    def restyle(self) -> None:
        """A new style sheet resets the fonts. No refresh, so that the lecture keeps its place."""
        if self._scale:
            self._enlarge(QApplication.font().pointSizeF() * self._scale)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        scale = round(max(1, min(self.width() / 900, self.height() / 490, 3)), 1)
        if scale != self._scale:
            self._scale = scale
            self._enlarge(QApplication.font().pointSizeF() * scale)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if not event.spontaneous() and self.window().isFullScreen():
            self._fill_screen()

    def _fill_screen(self) -> None:
        """Or give it back."""
        window = self.window()
        window.setWindowState(window.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _enlarge(self, points: float) -> None:
        def resize(widget: QWidget, font: QFont, share: float = 1) -> None:
            font.setPointSizeF(points * share)
            widget.setFont(font)

        # Under a style sheet, a font does not pass from a widget to its children.
        for widget in self.findChildren(QWidget):
            is_small = isinstance(widget, QLabel) and widget.property("role") == "muted"
            resize(widget, widget.font(), 0.8 if is_small else 1)
        resize(self.graph.view, self.graph.view.font(), 1.15)
        resize(self.caption, self.caption.font(), 1.3)
        for quote in self.quotes:
            resize(quote, code_font(), 0.9)
        metrics = self.rule.fontMetrics()
        # Tall enough for most paragraphs, so that the graph does not jump from one to the next.
        self._heading.setMinimumHeight(round((_LINES_QUOTED + 0.7) * metrics.height()))
        for button in self.findChildren(QToolButton):
            button.setIconSize(QSize(metrics.ascent(), metrics.ascent()))
        self.rule.setFixedWidth(metrics.horizontalAdvance("0" * 14))
        self.beliefs.table.verticalHeader().setDefaultSectionSize(round(1.9 * metrics.height()))
        for control in self.settings_bar.fractions.values():
            control.number.setFixedWidth(metrics.horizontalAdvance("0.000") + 14)

    def _go_forward(self) -> None:
        self.lecture.forward()
        self._show_paragraph()

    def _go_back(self) -> None:
        self.lecture.back()
        self._show_paragraph()

    def _show_paragraph(self) -> None:
        shown, total = self.lecture.shown, len(self.lecture.paragraphs)
        self.place.setText(f"{shown} of {total}")
        self.show_hint(None if total else "There is nothing to present yet. Esc goes back.")
        self.setFocusProxy(self._content if total else self.hint)
        if not total:
            return
        caption, entries = self.lecture.paragraphs[shown - 1]
        # The file's own line breaks stay only in a title, which has no statements under it.
        caption = caption.replace("\n", " ") if entries else caption
        self.caption.setText(caption[:_LONGEST_CAPTION] + "…" * (len(caption) > _LONGEST_CAPTION))
        lines = [str(entry.statement) for entry in entries[:_LINES_QUOTED]]
        if len(entries) > _LINES_QUOTED:
            lines[-1] = f"and {len(entries) - _LINES_QUOTED + 1:,} more"
        self._quoted.setVisible(bool(lines))
        for number, quote in enumerate(self.quotes):
            quote.setText(lines[number] if number < len(lines) else "")
            quote.setVisible(number < len(lines))

    def _list_rules(self) -> None:
        """Those that a trial can move. The latest is offered until the lecturer picks one."""
        rules = {
            entry: entry.statement
            for entry in self.stage.document
            if type(entry.statement) is Rule
            and not entry.statement.strength.is_certain
            and not entry.statement.derivations
        }
        self._rules, chosen = list(rules), self.stage.chosen_entry
        self.rule.clear()
        self.rule.addItems([short_name(rule) for rule in rules.values()])
        self.rule.setCurrentIndex(self._rules.index(chosen) if chosen in rules else len(rules) - 1)
        for control in (self.rule, self.success, self.failure):
            control.setEnabled(bool(rules))

    def _log(self, success: bool) -> None:
        log_trial(self, self.stage, self._rules[self.rule.currentIndex()], success)
