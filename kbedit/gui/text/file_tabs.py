"""A tab for each file of the base, above the text. A base of one file needs none."""

from collections import Counter

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QTabBar

from kbedit.gui.app.session import Session
from kbedit.gui.text.view import TextView
from kbedit.gui.widgets.panel import plain_tooltip
from kbedit.workspace.file import File


class FileTabs(QTabBar):
    """Each file keeps its cursor's place while another is in front."""

    def __init__(self, session: Session, view: TextView) -> None:
        super().__init__()
        self.setAccessibleName("Files of the base")
        self.setDrawBase(False)
        self.setExpanding(False)
        self.setElideMode(Qt.TextElideMode.ElideNone)
        self._session = session
        self._view = view
        self._places: dict[File, tuple[int, int]] = {}
        view.cursorPositionChanged.connect(self._remember_place)
        self.currentChanged.connect(self.turn_to)
        session.document_replaced.connect(self._places.clear)
        session.shown_changed.connect(self._restore_place)
        session.history_changed.connect(self._follow)
        self._follow()

    def turn_to(self, index: int) -> None:
        members = self._session.files.members
        self._session.show_file(members[index % len(members)])

    def _remember_place(self) -> None:
        if self._view.mirror.is_in_step:
            self._places[self._session.shown] = self._view.place

    def _restore_place(self) -> None:
        self._view.go_to(*self._places.get(self._session.shown, (1, 1)))
        self._follow()

    def _follow(self) -> None:
        members = self._session.files.members
        names = Counter(file.name for file in members)
        self.setVisible(len(members) > 1)
        with QSignalBlocker(self):
            while self.count() > len(members):
                self.removeTab(self.count() - 1)
            for index, file in enumerate(members):
                if index == self.count():
                    self.addTab("")
                path = file.disk.path
                name = file.name if names[file.name] == 1 else f"{path.parent.name}/{file.name}"
                self.setTabText(index, name.replace("&", "&&") + "*" * file.modified)
                self.setTabToolTip(index, plain_tooltip(str(file.path or "Not saved yet")))
            self.setCurrentIndex(members.index(self._session.shown))
