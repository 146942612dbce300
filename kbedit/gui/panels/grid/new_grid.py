"""Asks what a new grid concludes."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from kbedit.workspace.grids.chances import ChanceGrid
from kbedit.workspace.grids.decisions import DecisionGrid, ScoreGrid

Button = QDialogButtonBox.StandardButton
KINDS = {
    ChanceGrid.kind: "How often each sign goes with each value",
    DecisionGrid.kind: "Which answers lead to which value",
    ScoreGrid.kind: "Points for each criterion",
}


class NewGridDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("New grid")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.title = QLineEdit(placeholderText="Diagnosis")
        self.values = QLineEdit(placeholderText="Flu, Cold, Hay fever; or nothing, for yes and no")
        self.kind = QComboBox()
        for kind, meaning in KINDS.items():
            self.kind.addItem(f"{kind}: {meaning.lower()}", kind)
        buttons = QDialogButtonBox(Button.Ok | Button.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        ok = buttons.button(Button.Ok)
        ok.setEnabled(False)
        self.title.textChanged.connect(lambda text: ok.setEnabled(bool(text.strip())))
        self.kind.currentIndexChanged.connect(
            lambda: self.values.setEnabled(self.kind.currentData() != ScoreGrid.kind)
        )
        form = QFormLayout(self)
        form.addRow("&Conclusion", self.title)
        form.addRow("&Values", self.values)
        form.addRow("&Kind", self.kind)
        form.addRow(buttons)
