"""Above the panels: the views, the commonest commands, and every setting."""

from collections.abc import Mapping
from itertools import pairwise

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout, QWidget

from kbedit.gui.views.registry import PANELS, VIEWS
from kbedit.gui.widgets.buttons import button_for, segmented
from kbedit.gui.widgets.settings_bar import SettingsBar


class Toolbar(QFrame):
    def __init__(self, actions: Mapping[str, QAction], settings_bar: SettingsBar) -> None:
        super().__init__()
        self.setObjectName("toolbar")
        titles = [view.title for view in VIEWS.values()]
        titles += [spec.title for spec in PANELS if not spec.places]
        self._top = top = QHBoxLayout()
        top.setSpacing(1)
        top.addWidget(segmented([button_for(actions[title]) for title in titles], "views"))
        for names in (["Open", "Save", "Undo", "Redo"], ["Add fact", "Add rule"]):
            top.addSpacing(4)
            for name in names:
                top.addWidget(button := button_for(actions[name], with_text=name.startswith("Add")))
                button.setIconSize(QSize(16, 16))
        top.addStretch(1)
        self._seldom = QWidget()
        row = QHBoxLayout(self._seldom)
        row.setContentsMargins(0, 0, 0, 0)
        for key in ("combine", "signs", "method"):
            row.addWidget(settings_bar.choices[key])
        self._column = column = QVBoxLayout(self)
        column.setContentsMargins(4, 2, 4, 5)
        column.setSpacing(4)
        column.addLayout(top)
        column.addWidget(settings_bar)
        self._settings_bar = settings_bar
        self._is_wrapped = False
        top.addWidget(self._seldom)
        for one, following in pairwise(settings_bar.choices.values()):
            self.setTabOrder(one.box, following.box)

    def minimumSizeHint(self) -> QSize:
        return QSize(self._settings_bar.minimumSizeHint().width(), self.sizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        """What the first row has no room for goes to a third."""
        super().resizeEvent(event)
        needed = self._top.minimumSize().width() + self._is_wrapped * self._seldom.width()
        if self._is_wrapped != (is_short := needed + 8 > self.width()):
            self._is_wrapped = is_short
            target = self._column if is_short else self._top
            target.addWidget(self._seldom, 0, Qt.AlignmentFlag.AlignRight)
