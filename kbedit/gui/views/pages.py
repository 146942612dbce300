"""What fills the window: the start page, the docked panels, or one panel alone."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget

from kbedit.gui.app.session import Session
from kbedit.gui.views.docks import Workspace, build_panel
from kbedit.gui.views.registry import PANELS
from kbedit.gui.views.start_page import StartPage
from kbedit.gui.widgets.panel import Panel


class Pages(QStackedWidget):
    def __init__(self, session: Session, start_page: StartPage) -> None:
        super().__init__()
        self._session = session
        self.workspace = Workspace([s for s in PANELS if s.place != "stage"], session)
        self._stages: dict[str, Panel] = {}
        self.addWidget(start_page)
        self.addWidget(self.workspace)
        session.document_edited.connect(self._leave_stage)
        session.panel_requested.connect(self.show_panel)

    @property
    def is_editing(self) -> bool:
        return self.currentWidget() is self.workspace

    def show_workspace(self) -> None:
        self.setCurrentWidget(self.workspace)

    def show_panel(self, key: str) -> Panel:
        if key in self.workspace.docks:
            self.show_workspace()
            return self.workspace.bring_forward(key)
        if key not in self._stages:
            spec = next(spec for spec in PANELS if spec.key == key)
            self._stages[key] = build_panel(spec, self._session)
            self._stages[key].dismissed.connect(self.show_workspace)
            self.addWidget(self._stages[key])
        self.setCurrentWidget(self._stages[key])
        return self._stages[key]

    def focus_panel(self, key: str) -> None:
        panel = self.show_panel(key)
        panel.activateWindow()
        panel.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _leave_stage(self) -> None:
        """A stage shows a copy, which a reload has just put out of date."""
        if self.currentWidget() in self._stages.values():
            self.show_workspace()
