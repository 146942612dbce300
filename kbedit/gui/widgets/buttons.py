"""Small buttons and the keys that go with them."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QToolButton, QWidget

from kbedit.gui.widgets.theme import set_icon


def local_action(
    owner: QWidget, text: str, run: Callable[[], object], *keys: str, icon: str = ""
) -> QAction:
    """An action whose keys work while the focus is in `owner`. `icon` is "name [colour]"."""
    action = QAction(text, owner)
    action.setShortcuts([QKeySequence(key) for key in keys])
    action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
    if shortcut := action.shortcut().toString(QKeySequence.SequenceFormat.NativeText):
        action.setToolTip(f"{action.iconText()} ({shortcut})")
    action.triggered.connect(lambda: run())
    if icon:
        set_icon(action, *icon.split())
    owner.addAction(action)
    return action


def is_undo_claim(event: QEvent) -> bool:
    """Whether Qt is asking if a widget wants Undo or Redo for itself, ahead of the menu."""
    keys = QKeySequence.StandardKey
    return (
        isinstance(event, QKeyEvent)
        and event.type() == QEvent.Type.ShortcutOverride
        and (event.matches(keys.Undo) or event.matches(keys.Redo))
    )


def button_for(action: QAction, *, with_text: bool = False) -> QToolButton:
    button = QToolButton()
    button.setDefaultAction(action)
    button.setAccessibleName(action.iconText())
    if with_text and not action.icon().isNull():
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button
