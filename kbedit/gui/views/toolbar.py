"""Above the panels: the views, the commonest commands, and every setting."""

from collections.abc import Mapping
from itertools import pairwise

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QToolButton, QVBoxLayout, QWidget

from kbedit.gui.views.registry import PANELS, VIEWS
from kbedit.gui.widgets.buttons import button_for, segmented
from kbedit.gui.widgets.settings_bar import SettingsBar

_FEWEST_DIGITS = 90  # across the window, for the settings with their captions above them


class Toolbar(QFrame):
    """Outside Edit the settings fold away, so that a stray click cannot edit the base."""

    def __init__(self, actions: Mapping[str, QAction], settings_bar: SettingsBar) -> None:
        super().__init__()
        self.setObjectName("toolbar")
        self._settings_bar = settings_bar
        self._is_editing = True
        titles = [view.title for view in VIEWS.values()]
        titles += [spec.title for spec in PANELS if not spec.places]
        self._commands = commands = QHBoxLayout()
        commands.setSpacing(1)
        commands.addWidget(segmented([button_for(actions[title]) for title in titles], "views"))
        for names in (["Open", "Save", "Undo", "Redo"], ["Add fact", "Add rule"]):
            commands.addSpacing(4)
            for name in names:
                button = button_for(actions[name], with_text=name.startswith("Add"))
                button.setIconSize(QSize(16, 16))
                commands.addWidget(button)
        self._seldom = QWidget()
        row = QHBoxLayout(self._seldom)
        row.setContentsMargins(0, 0, 0, 0)
        for key in ("combine", "signs", "method"):
            row.addWidget(settings_bar.choices[key])
        self.unfold = QToolButton()
        self.unfold.setText("Settings")
        self.unfold.setToolTip("Show all the settings. Changing one edits the base.")
        self.unfold.setCheckable(True)
        self.unfold.toggled.connect(self._arrange)
        self._top = top = QHBoxLayout()
        top.addLayout(commands)
        top.addStretch(1)
        top.addWidget(self._seldom)
        top.addWidget(self.unfold)
        self._column = column = QVBoxLayout(self)
        column.setContentsMargins(4, 2, 4, 5)
        column.setSpacing(4)
        column.addLayout(top)
        column.addWidget(settings_bar)
        for one, following in pairwise(settings_bar.choices.values()):
            self.setTabOrder(one.box, following.box)

    def show_view(self, key: str) -> None:
        if self._is_editing != (key == "edit"):
            self._is_editing = key == "edit"
            self.unfold.setChecked(False)
            self._arrange()

    def minimumSizeHint(self) -> QSize:
        width = _FEWEST_DIGITS * self.fontMetrics().horizontalAdvance("0")
        return QSize(width, self._commands.sizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def _arrange(self) -> None:
        """The seldom used settings stand in the first row if they fit, or unfold as a third."""
        room = self.width() - self._commands.sizeHint().width() - 20
        is_whole = self._is_editing and self._seldom.sizeHint().width() < room
        if (home := self._top if is_whole else self._column).indexOf(self._seldom) < 0:
            home.addWidget(self._seldom, 0, Qt.AlignmentFlag.AlignRight)
        self.unfold.setHidden(is_whole)
        self._seldom.setVisible(is_whole or self.unfold.isChecked())
        self._settings_bar.setVisible(self._is_editing or self.unfold.isChecked())

    def go_to_settings(self) -> None:
        self.unfold.setChecked(True)
        self._settings_bar.fractions["g"].slider.setFocus()
