"""What fills the window: the start page, the desk with its views, or a stage such as Present."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from kbedit.gui.app.session import Session
from kbedit.gui.views.desk import Desk, build_panel
from kbedit.gui.views.registry import PANELS
from kbedit.gui.views.start_page import StartPage
from kbedit.gui.widgets.panel import Panel


class Pages(QWidget):
    """Not a stack, which would keep the window as large as the largest page that was ever shown."""

    turned = Signal()

    def __init__(self, session: Session, start_page: StartPage) -> None:
        super().__init__()
        self._session = session
        self.desk = Desk(session)
        self._stages: dict[str, Panel] = {}
        self._current: QWidget = start_page
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.addWidget(start_page)
        self._column.addWidget(self.desk)
        self.desk.hide()
        session.document_edited.connect(self._leave_stage)
        session.panel_requested.connect(self.show_panel)

    @property
    def is_editing(self) -> bool:
        return self._current is self.desk

    @property
    def is_starting(self) -> bool:
        return isinstance(self._current, StartPage)

    def show_view(self, key: str) -> None:
        self.desk.show_view(key)
        self._turn_to(self.desk)
        if (area := self.desk.page.areas["main"]).isVisible():
            self.desk.panel(area.front).setFocus()

    def show_panel(self, key: str) -> Panel:
        if key in self.desk.specs:
            view = self.desk.view
            self.desk.bring_forward(key)
            self._turn_to(self.desk)
            if view != self.desk.view:  # whatever had the keys has gone with its view
                self.desk.panel(key).setFocus()
            return self.desk.panel(key)
        if key not in self._stages:
            spec = next(spec for spec in PANELS if spec.key == key)
            self._stages[key] = build_panel(spec, self._session)
            self._stages[key].dismissed.connect(self._leave_stage)
            self._column.addWidget(self._stages[key])
        self._turn_to(self._stages[key])
        return self._stages[key]

    def focus_panel(self, key: str) -> None:
        panel = self.show_panel(key)
        panel.activateWindow()
        panel.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _turn_to(self, page: QWidget) -> None:
        if page is not self._current:
            self.setFocus()  # or hiding the old page would pass the focus to the toolbar
            self._current.hide()
            self._current = page
            self.turned.emit()
            page.show()
            (page.focusWidget() or page).setFocus()

    def _leave_stage(self) -> None:
        """Also after a reload, which puts the stage's copy of the base out of date."""
        if self._current in self._stages.values():
            self._turn_to(self.desk)
