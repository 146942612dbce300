"""Which case it is, and New, Keep and the rest."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QWidget

from kbedit.explain.wording import counted
from kbedit.gui.panels.consult.current import CurrentCase
from kbedit.gui.widgets.buttons import button_for, local_action
from kbedit.gui.widgets.panel import plain_label
from kbedit.gui.widgets.tables import filter_box
from kbedit.gui.widgets.theme import set_icon


class CaseBar(QWidget):
    named = Signal(str)

    def __init__(
        self,
        panel: QWidget,
        current: CurrentCase,
        keep: Callable[[], object],
        after: Callable[[Callable[[], object]], object],
    ) -> None:
        """`after` does something to the case, and then shows it."""
        super().__init__()
        self._current = current
        self._shown_name = ""  # the case may have been renamed since
        self.name = QComboBox(editable=True)
        self.name.setAccessibleName("Case")
        self.name.setToolTip("Choose a case, or type a name for this one")
        self.name.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.name.setCompleter(None)  # type: ignore[arg-type]
        self.name.setMinimumContentsLength(9)
        self.name.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.name.textActivated.connect(self.named)
        if line := self.name.lineEdit():
            line.editingFinished.connect(self.finish_naming)
        self.new = local_action(panel, "New", lambda: after(current.new), icon="new")
        self.new.setToolTip("Start another case (Ctrl+Shift+N)")
        self.keep = local_action(panel, "Keep", keep, icon="save")
        self.keep.setToolTip("Write it into the base, with its results as tests (Ctrl+Shift+K)")
        self.outcome = QAction("It turned out to be…", panel)
        self.outcome.setIconText(self.outcome.text())  # or a button drops the ellipsis
        self.outcome.setToolTip("Count what really happened as a trial, and keep the case")
        self.back = local_action(
            panel, "Step back", lambda: after(current.step_back), "Alt+Left", icon="undo"
        )
        self.discard = local_action(
            panel, "Discard the answers that are not kept", lambda: after(current.discard)
        )
        set_icon(self.discard, "delete")
        self.state = plain_label(role="muted")
        self.state.setMinimumWidth(1)
        self.search = filter_box("Find a question")
        self.search.setMaximumWidth(30 * self.fontMetrics().horizontalAdvance("0"))
        self.buttons = {
            action: button_for(action, with_text=action in (self.new, self.keep))
            for action in (self.new, self.keep, self.outcome, self.back, self.discard)
        }
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(4)
        for widget in (plain_label("Case"), self.name, *self.buttons.values(), self.state):
            row.addWidget(widget)
        row.addStretch()
        row.addWidget(self.search, 1, Qt.AlignmentFlag.AlignRight)

    def finish_naming(self) -> None:
        if self.name.currentText() not in (self._shown_name, self._current.consultation.name):
            self.named.emit(self.name.currentText())

    def show_case(self) -> None:
        current, consultation = self._current, self._current.consultation
        self._shown_name = consultation.name
        names = list(dict.fromkeys([*current.names, consultation.name]))
        blocked = self.name.blockSignals(True)
        self.name.clear()
        self.name.addItems(names)
        self.name.setCurrentIndex(names.index(consultation.name))
        self.name.blockSignals(blocked)
        self.back.setEnabled(current.draft.can_step_back)
        self.discard.setEnabled(current.is_unkept)
        state = ", not kept" if current.is_unkept else ", kept" if current.draft.kept else ""
        self.state.setText(counted(len(consultation.findings), "answer") + state)
