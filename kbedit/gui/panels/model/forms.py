"""The small controls and dialogs that the Model panel's panes share."""

from collections.abc import Callable, Collection, Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLabel,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QSizePolicy,
    QWidget,
)

from kbedit.bayes import editing
from kbedit.bayes.errors import ModelError
from kbedit.bayes.network import BayesianNetwork
from kbedit.gui.app.session import Session
from kbedit.gui.widgets.panel import plain_label
from kbedit.language.syntax.diagnostics import KBError


def cause_of(error: Exception) -> str:
    return error.diagnostics[0].cause if isinstance(error, KBError) else str(error)


def attempt(action: Callable[[], object], complaints: QLabel) -> bool:
    """Do it, or say in the label why it cannot be done."""
    try:
        action()
    except (ModelError, KBError) as error:
        say(complaints, cause_of(error))
        return False
    say(complaints, "")
    return True


def message_label(role: str, text: str = "") -> QLabel:
    """Wraps, never widens its panel, and takes no room while it is empty."""
    label = plain_label(text, role)
    label.setWordWrap(True)
    label.setMinimumWidth(1)
    if not text:
        label.hide()
    return label


def say(label: QLabel, text: str) -> None:
    label.setText(text)
    label.setVisible(bool(text))


class VariableChooser(QComboBox):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(4)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._names: list[str] = []

    def offer(self, names: Iterable[str], default: int = 0) -> None:
        """Keeps the choice if it can."""
        if (listed := sorted(names, key=str.casefold)) != self._names:
            chosen, self._names = self.currentText(), listed
            self.clear()
            self.addItems(listed)
            self.setCurrentIndex(listed.index(chosen) if chosen in listed else default)


class VariableChecklist(QListWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._names: list[str] = []

    def offer(self, names: Iterable[str], ticked: Collection[str]) -> None:
        if (listed := sorted(names, key=str.casefold)) != self._names:
            self._names = listed
            self.clear()
            for name in listed:
                item = QListWidgetItem(name)
                item.setCheckState(
                    Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked
                )
                self.addItem(item)

    def ticked(self) -> list[str]:
        items = map(self.item, range(self.count()))
        return [item.text() for item in items if item.checkState() == Qt.CheckState.Checked]


class _EditDialog(QDialog):
    """Stays open, and says why, for as long as its edit cannot be made."""

    def __init__(self, parent: QWidget, title: str, make_edit: Callable[[], object]) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(380)
        self.complaint = message_label("error")
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self._confirm)
        buttons.rejected.connect(self.reject)
        self._last_rows = (self.complaint, buttons)
        self._make_edit = make_edit
        self.form = QFormLayout(self)

    def _confirm(self) -> None:
        if attempt(self._make_edit, self.complaint):
            self.accept()

    def finish_form(self) -> None:
        for widget in self._last_rows:
            self.form.addRow(widget)


class VariableDialog(_EditDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Add variable", self._add)
        self._session = session
        self.name, self.values = QLineEdit(), QLineEdit()
        self.name.setPlaceholderText("sky")
        self.values.setPlaceholderText("sunny, cloudy, rain")
        self.form.addRow("&Name", self.name)
        self.form.addRow("&Values", self.values)
        self.form.addRow(message_label("muted", "Leave the values empty for true and false."))
        self.finish_form()

    def _add(self) -> None:
        if not (name := self.name.text().strip()):
            raise ModelError("give the variable a name")
        edit = editing.add_variable(self._session.document, name, self.values.text())
        self._session.edit(edit, f"Add variable {name}")


class ParentsDialog(_EditDialog):
    def __init__(
        self, parent: QWidget, session: Session, network: BayesianNetwork, name: str
    ) -> None:
        super().__init__(parent, "Parents", self._set)
        self._session, self._name = session, name
        self.parents = VariableChecklist("Parents")
        self.parents.offer(
            editing.possible_parents(network, name), network.block_of[name].table.parents
        )
        self.form.addRow(message_label("", f"Tick the variables that {name} depends on directly."))
        self.form.addRow(self.parents)
        note = "Its descendants are not listed. Removing a parent averages the rows."
        self.form.addRow(message_label("muted", note))
        self.finish_form()

    def _set(self) -> None:
        edit = editing.set_parents(self._session.document, self._name, self.parents.ticked())
        self._session.edit(edit, f"Change the parents of {self._name}")
