"""The row of buttons under the stage, which lose their words as room gets short."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QToolButton, QWidget

from kbedit.gui.widgets.buttons import button_for

_NARROW = 900  # up to which words matter more than the gaps between groups


class ControlRow(QWidget):
    def __init__(
        self, groups: Iterable[Iterable[QAction | QWidget]], wordiest: list[QAction], spare: QWidget
    ) -> None:
        """The actions of `wordiest` show their words, the first for longest. `spare` goes first."""
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setStyleSheet("QToolButton { padding: 3px 1px; }")
        self.buttons: dict[QAction, QToolButton] = {}
        self._wordiest, self._spare = wordiest, spare
        self._row = row = QHBoxLayout(self)
        row.setContentsMargins(2, 0, 0, 0)
        row.setSpacing(1)
        for group in groups:
            if row.count():
                row.addStretch(1)
            for item in group:
                if isinstance(item, QAction):
                    self.buttons[item] = button_for(item)
                    self.buttons[item].setFocusPolicy(Qt.FocusPolicy.TabFocus)
                row.addWidget(self.buttons[item] if isinstance(item, QAction) else item)

    def fit_words(self) -> None:
        for action in self._wordiest:
            self.buttons[action].setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._spare.show()
        self._spare.setVisible(self._fits())
        for action in reversed(self._wordiest):
            if self._fits():
                break
            self.buttons[action].setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)

    def _fits(self) -> bool:
        self._row.invalidate()
        gaps = max(6, (self.width() - _NARROW) // 12)
        return self._row.sizeHint().width() + gaps <= self.width()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_words()
