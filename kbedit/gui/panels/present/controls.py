"""The buttons under the stage, which lose their words as room gets short and fade when idle."""

from collections.abc import Iterable
from itertools import chain

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, QVariantAnimation
from PySide6.QtGui import QAction, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QGraphicsOpacityEffect,
    QHBoxLayout,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from kbedit.gui.widgets.buttons import button_for

_NARROW = 900  # up to which words matter more than the gaps between groups
_MILLISECONDS_OF_REST, _MILLISECONDS_OF_FADING = 3_000, 400
_WAKING = (QEvent.Type.MouseMove, QEvent.Type.MouseButtonPress, QEvent.Type.WindowStateChange)
_TABS = (Qt.Key.Key_Tab, Qt.Key.Key_Backtab)


class ControlRow(QWidget):
    def __init__(
        self, groups: Iterable[Iterable[QAction | QWidget]], wordiest: list[list[QAction]]
    ) -> None:
        """Each group in `wordiest` shows its words or none of them, the first for longest."""
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setStyleSheet("QToolButton { padding: 3px 1px; }")
        self.buttons: dict[QAction, QToolButton] = {}
        self._wordiest = wordiest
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
        for action in chain(*self._wordiest):
            self.buttons[action].setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for group in reversed(self._wordiest):
            if self._fits():
                break
            for action in group:
                self.buttons[action].setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)

    def _fits(self) -> bool:
        self._row.invalidate()
        gaps = max(6, (self.width() - _NARROW) // 12)
        return self._row.sizeHint().width() + gaps <= self.width()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_words()


class Fader(QObject):
    """In full screen, fades these widgets while the pointer rests. They keep their room."""

    def __init__(self, owner: QWidget, widgets: list[QWidget]) -> None:
        super().__init__(owner)
        self._owner = owner
        self._effects = [QGraphicsOpacityEffect(widget) for widget in widgets]
        for widget, effect in zip(widgets, self._effects, strict=True):
            widget.setGraphicsEffect(effect)
        self.rest = QTimer(self, singleShot=True, interval=_MILLISECONDS_OF_REST)
        self.rest.timeout.connect(self._fade)
        self.fading = QVariantAnimation(self)
        self.fading.setStartValue(1.0)
        self.fading.setEndValue(0.0)
        self.fading.setDuration(_MILLISECONDS_OF_FADING)
        self.fading.valueChanged.connect(self._set_opacity)
        self._set_opacity(1.0)

    def watch(self) -> None:
        """Follow the owner's window, which hears of the pointer whichever widget it is over."""
        self._owner.window().windowHandle().installEventFilter(self)
        self.wake()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind, focus = event.type(), QApplication.focusWidget()
        is_tab = isinstance(event, QKeyEvent) and event.key() in _TABS
        is_typed = kind == QEvent.Type.KeyPress and isinstance(focus, QAbstractSpinBox)
        if kind in _WAKING or is_tab or is_typed:
            self.wake()
        return False

    def wake(self) -> None:
        self.fading.stop()
        self._set_opacity(1.0)
        self.rest.start()

    def _fade(self) -> None:
        if QApplication.activePopupWidget():
            self.rest.start()
        elif self._owner.window().isFullScreen():
            self.fading.start()

    def _set_opacity(self, opacity: float) -> None:
        for effect in self._effects:
            effect.setOpacity(opacity)
            effect.setEnabled(opacity < 1)
