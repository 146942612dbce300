"""A line across the window that says something is out of the ordinary, and what can be done."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton

from kbedit.gui.widgets.panel import plain_label


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.label = plain_label()
        self.label.setWordWrap(True)
        self.buttons: dict[str, QPushButton] = {}
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(10, 3, 6, 3)
        self._row.addWidget(self.label, 1)
        self.hide()

    def offer(self, text: str, choices: Mapping[str, Callable[[], object]]) -> None:
        for button in self.buttons.values():
            button.hide()
            button.deleteLater()
        self.label.setText(text)
        self.buttons = {title: QPushButton(title) for title in choices}
        for title, button in self.buttons.items():
            button.clicked.connect(lambda _=False, choice=choices[title]: choice())
            self._row.addWidget(button)
        self.show()
