"""The panels, docked. The arrangement is remembered."""

from collections.abc import Iterable
from importlib import import_module

from PySide6.QtCore import QByteArray, QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QColor, QHideEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import (
    QDockWidget,
    QHBoxLayout,
    QMainWindow,
    QTabBar,
    QTabWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from kbedit.gui.app.preferences import preferences
from kbedit.gui.app.session import Session
from kbedit.gui.views.registry import PanelSpec
from kbedit.gui.widgets.panel import Panel, plain_label
from kbedit.gui.widgets.theme import set_icon, theme

_WIDTHS = {"left": 0.345, "centre": 0.4, "right": 0.255}
_UPPER_SHARE = 0.63


def build_panel(spec: PanelSpec, session: Session) -> Panel:
    module, name = spec.widget.split(":")
    panel: Panel = getattr(import_module(f"kbedit.gui.panels.{module}"), name)(session)
    panel.setAccessibleName(spec.title)
    return panel


class Dock(QDockWidget):
    """Builds its panel when it first comes into sight."""

    def __init__(self, spec: PanelSpec, session: Session) -> None:
        super().__init__(spec.title)
        self.setObjectName(spec.key)
        self.spec = spec
        self._session = session
        self._panel: Panel | None = None
        self.in_sight = False
        self._title = self._title_bar()
        self._no_title = QWidget(self)
        self.setWidget(holder := QWidget())
        self._layout = QVBoxLayout(holder)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self.setTitleBarWidget(self._title)
        self.visibilityChanged.connect(self._come_into_sight)

    @property
    def panel(self) -> Panel:
        if self._panel is None:
            self._panel = build_panel(self.spec, self._session)
            self._layout.addWidget(self._panel)
        return self._panel

    def set_tabbed(self, tabbed: bool) -> None:
        """A tab already names the panel, and can be dragged as a title can."""
        title = self._no_title if tabbed else self._title
        if self.titleBarWidget() is not title:
            self.setTitleBarWidget(title)

    def paintEvent(self, event: QPaintEvent) -> None:
        """With a title bar of our own, a floating panel gets no frame from the system."""
        super().paintEvent(event)
        if self.isFloating():
            with QPainter(self) as painter:
                painter.setPen(QColor(theme.colours.muted))
                painter.drawRect(self.rect().adjusted(0, 0, -1, -1))

    def _come_into_sight(self, visible: bool) -> None:
        self.in_sight = visible
        # Qt moves a covered tab off the screen without hiding it.
        if visible or self._panel:
            self.panel.setVisible(visible)

    def _title_bar(self) -> QWidget:
        bar = QWidget(self)
        close = QToolButton()
        close.setObjectName("close")
        close.setAccessibleName(f"Close {self.spec.title}")
        close.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        set_icon(close, "close", "muted")
        close.clicked.connect(self.close)
        row = QHBoxLayout(bar)
        row.setContentsMargins(0, 0, 4, 1)
        title = plain_label(self.spec.title, "tab")
        title.setIndent(0)
        row.addWidget(title)
        row.addStretch()
        row.addWidget(close)
        return bar


class Workspace(QMainWindow):
    def __init__(self, specs: Iterable[PanelSpec], session: Session) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self._let_tabs_tear_off(False)
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self.docks = {spec.key: Dock(spec, session) for spec in specs}
        self._arranged = False
        self._put_away: list[QWidget] = []  # floating panels, while another page is showing
        self._layout_when_hidden = QByteArray()
        self._rearranged = QTimer(self, singleShot=True, interval=0)
        self._rearranged.timeout.connect(self._show_titles)
        for dock in self.docks.values():
            for signal in (dock.dockLocationChanged, dock.topLevelChanged, dock.visibilityChanged):
                signal.connect(self._show_titles_soon)
            dock.topLevelChanged.connect(lambda: self._let_tabs_tear_off(False))
        self._place_docks()

    def bring_forward(self, key: str) -> Panel:
        dock = self.docks[key]
        dock.show()
        dock.raise_()
        dock.panel.show()
        return dock.panel

    def reset_layout(self) -> None:
        self.hide()  # or each panel would come into sight on the way, and start its work
        self._put_away.clear()
        for dock in self.docks.values():
            dock.setFloating(False)
            self.removeDockWidget(dock)
        self._place_docks()
        for dock in self.docks.values():
            dock.show()
        for first in self._first_docks().values():
            first.raise_()
        self.show()
        self.setFocus()
        self._size_docks()

    def remember_layout(self) -> None:
        if self._arranged:
            state = self.saveState() if self.isVisible() else self._layout_when_hidden
            preferences().setValue(self._layout_key(), state)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        needs_sizes = not (self._arranged or self._restore_layout())
        self._arranged = True
        self._hide_spare_tab_bars()
        self._show_titles()
        if needs_sizes:
            self._size_docks()
        while self._put_away:
            self._put_away.pop().show()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if not event.spontaneous():  # a window that is minimised takes its floating panels along
            self._layout_when_hidden = self.saveState()
            self._put_away = [window for window in self._floating() if window.isVisible()]
            for window in self._put_away:
                window.hide()

    def eventFilter(self, tab_bar: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonRelease):
            self._let_tabs_tear_off(event.type() == QEvent.Type.MouseButtonPress)
        return False

    def _let_tabs_tear_off(self, allowed: bool) -> None:
        """Only while a tab is held: the same option merges floating panels, which crashes Qt."""
        option = QMainWindow.DockOption
        always = option.AllowNestedDocks | option.AllowTabbedDocks
        self.setDockOptions(always | option.GroupedDragging if allowed else always)

    def _restore_layout(self) -> bool:
        """Not before the first showing: floating panels would appear at once, under the window."""
        saved = preferences().value(self._layout_key())
        restored = isinstance(saved, QByteArray) and self.restoreState(saved)
        # Qt stops painting while it turns a page, and would not start again for these.
        for window in self._floating():
            window.setUpdatesEnabled(True)
        return restored

    def _floating(self) -> set[QWidget]:
        return {dock.window() for dock in self.docks.values()} - {self.window()}

    def _layout_key(self) -> str:
        """A layout saved with another set of panels would leave some without a place."""
        return f"layout-{len(self.docks)}"

    def _first_docks(self) -> dict[str, Dock]:
        return {dock.spec.place: dock for dock in reversed(self.docks.values())}

    def _place_docks(self) -> None:
        first = self._first_docks()
        self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, first["left"])
        for old, new, direction in (
            ("left", "centre", Qt.Orientation.Horizontal),
            ("left", "lower left", Qt.Orientation.Vertical),
            ("centre", "lower centre", Qt.Orientation.Vertical),
            ("centre", "right", Qt.Orientation.Horizontal),
        ):
            if old in first and new in first:
                self.splitDockWidget(first[old], first[new], direction)
        for dock in self.docks.values():
            if dock is not first[dock.spec.place]:
                self.tabifyDockWidget(first[dock.spec.place], dock)
        for dock in first.values():
            dock.raise_()

    def _size_docks(self) -> None:
        first = self._first_docks()
        widths = {place: round(share * self.width()) for place, share in _WIDTHS.items()}
        widths["lower centre"] = widths["centre"] + widths["right"]
        upper = round(_UPPER_SHARE * self.height())
        heights = {place: self.height() - upper if "lower" in place else upper for place in first}
        for sizes, direction in (
            (widths, Qt.Orientation.Horizontal),
            (heights, Qt.Orientation.Vertical),
        ):
            places = [place for place in sizes if place in first]
            self.resizeDocks([first[p] for p in places], [sizes[p] for p in places], direction)

    def _hide_spare_tab_bars(self) -> None:
        """Qt leaves old ones lying over the panels. Laying out shows again those still in use."""
        for bar in self.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly):
            bar.hide()
        if layout := self.layout():
            layout.invalidate()
            layout.activate()

    def _show_titles_soon(self) -> None:
        self._rearranged.start()

    def _show_titles(self) -> None:
        for dock in self.docks.values():
            others = self.tabifiedDockWidgets(dock)
            dock.set_tabbed(any(not other.isHidden() for other in others))
        for bar in self.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly):
            bar.setAccessibleName("Panels")
            bar.installEventFilter(self)
