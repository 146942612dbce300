"""A panel in a window of its own, such as the graph on a second screen."""

from PySide6.QtCore import QByteArray, Qt, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from kbedit.gui.app.preferences import preferences


class FloatingWindow(QWidget):
    """A tool window, so the main window's keys work in it."""

    closed = Signal()

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent, Qt.WindowType.Tool)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_MacAlwaysShowToolWindow)
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self.resize(640, 440)

    def hold(self, panel: QWidget) -> None:
        if panel.parentWidget() is not self:
            self._column.addWidget(panel)

    def closeEvent(self, event: QCloseEvent) -> None:
        super().closeEvent(event)
        self.closed.emit()


def remember_floating(windows: dict[str, FloatingWindow]) -> None:
    preferences().setValue("floating", {key: each.saveGeometry() for key, each in windows.items()})


def remembered_floating() -> dict[str, QByteArray]:
    geometries = preferences().value("floating")
    return geometries if isinstance(geometries, dict) else {}
