"""One part of a view: a row of tabs over the panel that is in front."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QHBoxLayout, QTabBar, QToolButton, QVBoxLayout, QWidget

from kbedit.gui.views.registry import PanelSpec
from kbedit.gui.widgets.theme import set_icon

_FEWEST_DIGITS = 38  # across an area, for a name beside its range


class _Tabs(QTabBar):
    dropped = Signal(QPoint)  # where on the screen the current tab was let go

    def __init__(self) -> None:
        super().__init__(expanding=False, elideMode=Qt.TextElideMode.ElideNone)
        self.setAccessibleName("Panels")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self._is_held = False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        on_a_tab = self.tabAt(event.position().toPoint()) >= 0
        self._is_held = on_a_tab and event.button() == Qt.MouseButton.LeftButton

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._is_dragged(event):
            self.setCursor(Qt.CursorShape.DragMoveCursor)
        super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self.unsetCursor()
        if self._is_dragged(event):
            self.dropped.emit(event.globalPosition().toPoint())
        self._is_held = False

    def _is_dragged(self, event: QMouseEvent) -> bool:
        """A click that slips a little is no drag."""
        slack = self.height()
        near = self.rect().adjusted(-slack, -slack, slack, slack)
        return self._is_held and not near.contains(event.position().toPoint())


class Area(QWidget):
    chosen = Signal(str)
    fill_toggled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.keys: list[str] = []
        self.tabs = _Tabs()
        self.fill = QToolButton()
        self.fill.setObjectName("fill")
        self.fill.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.fill.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        top = QHBoxLayout()
        top.setContentsMargins(4, 0, 4, 0)
        top.addWidget(self.tabs, 1)
        top.addWidget(self.fill)
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(0)
        self._column.addLayout(top)
        self.tabs.currentChanged.connect(lambda: self.chosen.emit(self.front))
        self.tabs.tabBarDoubleClicked.connect(self.fill_toggled)
        self.fill.clicked.connect(self.fill_toggled)

    @property
    def front(self) -> str:
        return self.keys[self.tabs.currentIndex()]

    def minimumSizeHint(self) -> QSize:
        width = _FEWEST_DIGITS * self.fontMetrics().horizontalAdvance("0")
        return super().minimumSizeHint().expandedTo(QSize(width, 0))

    def set_tabs(self, specs: Sequence[PanelSpec], front: str | None, fills: bool) -> None:
        keys = [spec.key for spec in specs]
        with QSignalBlocker(self.tabs):
            if keys != self.keys:
                self.keys = keys
                while self.tabs.count():
                    self.tabs.removeTab(0)
                for spec in specs:
                    self.tabs.addTab(spec.title)
            self.tabs.setCurrentIndex(keys.index(front) if front in keys else 0)
        self.fill.setText("Back to the view" if fills else "")
        self.fill.setAccessibleName("Back to the view" if fills else "Fill the window")
        self.fill.setToolTip(f"{self.fill.accessibleName()} (F11)")
        set_icon(self.fill, "shrink" if fills else "expand", "text" if fills else "muted")

    def hold(self, panel: QWidget) -> None:
        if panel.parentWidget() is not self:
            self._column.addWidget(panel, 1)
            self.setTabOrder(self.tabs, panel)
