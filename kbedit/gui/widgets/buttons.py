"""Small buttons and the keys that go with them."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QButtonGroup, QFrame, QHBoxLayout, QSizePolicy, QToolButton, QWidget

from kbedit.gui.widgets.keys import shortcuts
from kbedit.gui.widgets.theme import set_icon


def local_action(
    owner: QWidget, text: str, run: Callable[[], object], *keys: str, icon: str = ""
) -> QAction:
    """An action whose keys work while the focus is in `owner`. `icon` is "name [colour]"."""
    action = QAction(text, owner)
    action.setShortcuts(shortcuts(*keys))
    action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
    if shortcut := action.shortcut().toString(QKeySequence.SequenceFormat.NativeText):
        action.setToolTip(f"{action.iconText()} ({shortcut})")
    action.triggered.connect(lambda: run())
    if icon:
        set_icon(action, *icon.split())
    owner.addAction(action)
    return action


def is_undo(event: QEvent) -> bool:
    return isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Undo)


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


def segmented(buttons: Sequence[QToolButton], name: str = "") -> QFrame:
    """Buttons joined into one control, of which one is on."""
    frame = QFrame()
    frame.setObjectName(name)
    frame.setProperty("role", "segmented")
    frame.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    row = QHBoxLayout(frame)
    row.setContentsMargins(1, 1, 1, 1)
    row.setSpacing(0)
    for button in buttons:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
        row.addWidget(button)
    return frame


class Switch(QWidget):
    """A few named choices side by side, each with its tooltip."""

    switched = Signal(str)  # by the user

    def __init__(self, name: str, choices: Mapping[str, str]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.buttons = {title: QToolButton() for title in choices}
        self._group = QButtonGroup(self)
        for title, button in self.buttons.items():
            button.setText(title)
            button.setToolTip(choices[title])
            button.setCheckable(True)
            self._group.addButton(button)
        self._group.buttonClicked.connect(lambda button: self.switched.emit(button.text()))
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(segmented(list(self.buttons.values())), 0, Qt.AlignmentFlag.AlignLeft)

    @property
    def choice(self) -> str:
        return next(title for title, button in self.buttons.items() if button.isChecked())

    def show_choice(self, title: str) -> None:
        self.buttons[title].setChecked(True)
