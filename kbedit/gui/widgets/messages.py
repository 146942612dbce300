"""Message boxes. Their text is always plain, since it may quote a user's file."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

Button = QMessageBox.StandardButton


def show_error(parent: QWidget | None, headline: str, cause: str, details: str = "") -> QMessageBox:
    """Show the message without waiting for it to be closed."""
    box = _box(parent, QMessageBox.Icon.Critical, headline, cause)
    box.setDetailedText(details)
    box.setStandardButtons(Button.Ok)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
    return box


def ask(parent: QWidget, question: str, reason: str, buttons: Button, default: Button) -> Button:
    box = _box(parent, QMessageBox.Icon.Warning, question, reason)
    box.setStandardButtons(buttons)
    box.setDefaultButton(default)
    answer = Button(box.exec())
    box.deleteLater()
    return answer


def _box(parent: QWidget | None, icon: QMessageBox.Icon, headline: str, body: str) -> QMessageBox:
    box = QMessageBox(icon, "kbedit", f"{headline}\n\n{body}", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box
