"""Cells and number boxes hold what is typed until Enter, which a user about to save may skip."""

from PySide6.QtWidgets import QAbstractItemView, QAbstractSpinBox, QApplication


def finish_typing() -> None:
    """Have the focused cell or number box make its edit now."""
    widget = QApplication.focusWidget()
    if isinstance(widget, QAbstractSpinBox):
        widget.interpretText()
    while widget and not isinstance(widget, QAbstractItemView):
        widget = widget.parentWidget()
    if widget:
        widget.setFocus()  # a cell's editor commits when it loses the focus
