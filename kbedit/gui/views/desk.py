"""The views and their panels. There is one of each panel, and it goes to the view on show."""

from functools import partial
from importlib import import_module
from math import inf

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QMenu, QVBoxLayout, QWidget

from kbedit.collector import collector_paused
from kbedit.gui.app.session import Session
from kbedit.gui.views.area import Area
from kbedit.gui.views.floating import FloatingWindow, remember_floating, remembered_floating
from kbedit.gui.views.registry import PANELS, VIEWS, PanelSpec
from kbedit.gui.views.view_layout import ViewLayout, remembered_layout
from kbedit.gui.views.view_page import ViewPage
from kbedit.gui.widgets.panel import Panel


def build_panel(spec: PanelSpec, session: Session) -> Panel:
    module, name = spec.widget.split(":")
    with collector_paused(importing=True):
        kind = getattr(import_module(f"kbedit.gui.panels.{module}"), name)
    panel: Panel = kind(session)
    panel.setAccessibleName(spec.title)
    return panel


class Desk(QWidget):
    """Each command changes a little state, and `_arrange` then makes the screen agree with it."""

    view_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.specs = {spec.key: spec for spec in PANELS if spec.places}
        self.panels: dict[str, Panel] = {}  # those built so far
        self.floating: dict[str, FloatingWindow] = {}
        self._offered: set[str] = set()  # the optional panels that have a tab
        self._filled: str | None = None  # the area that fills the window
        self._lines = inf  # of text, in the height of the window
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._pages: dict[str, ViewPage] = {}
        self.view = next(iter(VIEWS))
        for key, geometry in remembered_floating().items():
            if key in self.specs:
                self._window_for(key).restoreGeometry(geometry)

    @property
    def page(self) -> ViewPage:
        if self.view not in self._pages:
            self._add_page(remembered_layout(VIEWS[self.view]))
        return self._pages[self.view]

    def panel(self, key: str) -> Panel:
        if key not in self.panels:
            self.panels[key] = build_panel(self.specs[key], self._session)
            self.panels[key].setParent(self)
        return self.panels[key]

    def add_below(self, widget: QWidget) -> None:
        self._column.addWidget(widget)

    def in_sight(self, key: str) -> bool:
        return key in self.panels and self.panels[key].isVisible()

    def show_view(self, key: str) -> None:
        self.view, self._filled = key, None
        self._arrange()
        self.view_changed.emit()

    def bring_forward(self, key: str) -> None:
        """In this view if it has the panel, or else in the first that does."""
        self._offered.add(key)
        if key in self.floating:
            self._arrange()
            self.floating[key].raise_()
            return
        places = self.specs[key].places
        view = self.view if self.view in places else next(iter(places))
        was, self.view = self.view, view
        area = self._places()[key]
        self.page.arranged.front[area] = key
        if (view, area) != (was, self._filled):
            self._filled = None
        self._arrange()
        self.view_changed.emit()

    def offer(self, key: str, offered: bool = True) -> None:
        """Give an optional panel its tab, or take it away."""
        if offered != (key in self._offered):
            self._offered ^= {key}
            self._arrange()

    def toggle_filling(self, area: str | None = None) -> None:
        """Fill the window with an area, by default the one with the focus, or come back."""
        focus = QApplication.focusWidget()
        areas = self.page.areas
        focused = (name for name in areas if focus and areas[name].isAncestorOf(focus))
        self._filled = None if self._filled else area or next(focused, "main")
        self._arrange()

    def float_panel(self, key: str) -> FloatingWindow:
        window = self._window_for(key)
        self._filled = None
        self._arrange()
        return window

    def reset_layout(self) -> None:
        for key in list(self.floating):
            self._give_back(key)
        old = self.page
        for panel in self.panels.values():
            if old.isAncestorOf(panel):
                panel.setParent(self)
        old.hide()
        old.deleteLater()
        self._add_page(ViewLayout())
        self.show_view(self.view)
        self.setFocus()

    def remember_layout(self) -> None:
        remember_floating(self.floating)
        for page in self._pages.values():
            page.arranged.remember(page.view)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        # A page that was made while the desk is hidden and being grabbed would never be painted.
        places = self.isVisible() and self._places()
        self._lines = self.window().height() / self.fontMetrics().height()
        if places and places != self._places():
            self._arrange()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if not event.spontaneous():  # a window that is minimised takes its tool windows along
            for window in self.floating.values():
                window.hide()

    def _add_page(self, arranged: ViewLayout) -> None:
        self._pages[self.view] = page = ViewPage(VIEWS[self.view], arranged)
        self._column.insertWidget(0, page, 1)
        for name, area in page.areas.items():
            area.chosen.connect(self.bring_forward)
            area.fill_toggled.connect(partial(self.toggle_filling, name))
            area.tabs.dropped.connect(partial(self._drop, area))
            area.tabs.customContextMenuRequested.connect(partial(self._show_menu, name))

    def _arrange(self) -> None:
        if not self.isVisible():
            return
        page, holders = self.page, dict[str, Area | FloatingWindow](self.floating)
        places, shown = self._places(), []
        if self._filled not in {places[key] for key in places if self._tabbed(key)}:
            self._filled = None
        for name, area in page.areas.items():
            specs = [self.specs[key] for key in places if places[key] == name and self._tabbed(key)]
            area.set_tabs(specs, page.arranged.front.get(name), name == self._filled)
            if specs and self._filled in (None, name):
                holders[area.front] = area
                shown.append(name)
        focus = QApplication.focusWidget()
        for key, panel in self.panels.items():
            if panel.parentWidget() is not holders.get(key):
                if focus and panel.isAncestorOf(focus):
                    self.setFocus()  # or Qt would pass it on to some button, for Space to press
                panel.hide()
        for other in self._pages.values():
            if other is not page:
                other.hide()
        for key, holder in holders.items():
            holder.hold(self.panel(key))
            self.panel(key).show()
        page.show_only(shown)
        for widget in (page, *self.floating.values()):
            widget.show()

    def _places(self) -> dict[str, str]:
        view = self.page.view
        joined = {fold.area: fold.into for fold in view.folds if self._lines < fold.lines}
        return {key: joined.get(at, at) for key, at in self.page.arranged.places(view).items()}

    def _tabbed(self, key: str) -> bool:
        return key not in self.floating and (key in self._offered or not self.specs[key].optional)

    def _window_for(self, key: str) -> FloatingWindow:
        self.floating[key] = window = FloatingWindow(self, self.specs[key].title)
        window.closed.connect(partial(self._dock, key))
        return window

    def _give_back(self, key: str) -> None:
        window = self.floating.pop(key)
        self.panel(key).setParent(self)
        window.hide()
        window.deleteLater()

    def _dock(self, key: str) -> None:
        if key in self.floating and self.isVisible():
            self._give_back(key)
            self.bring_forward(key)

    def _move(self, key: str, area: str) -> None:
        self.page.arranged.moved[key] = area
        self.bring_forward(key)

    def _drop(self, source: Area, point: QPoint) -> None:
        for name, area in self.page.areas.items():
            if area.isVisible() and area.rect().contains(area.mapFromGlobal(point)):
                self._move(source.front, name)
                return
        if not self.window().frameGeometry().contains(point):
            self.float_panel(source.front).move(point)

    def _show_menu(self, name: str, point: QPoint) -> None:
        area = self.page.areas[name]
        if (tab := area.tabs.tabAt(point)) >= 0:
            area.tabs.setCurrentIndex(tab)
        menu, key = QMenu(self), area.front
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction(area.fill.accessibleName(), partial(self.toggle_filling, name))
        menu.addAction("Open in a window of its own", partial(self.float_panel, key))
        for other, target in self.page.areas.items():
            if other != name and target.isVisible():
                title = f"Move beside {target.tabs.tabText(0)}"
                menu.addAction(title, partial(self._move, key, other))
        menu.popup(area.tabs.mapToGlobal(point))
