"""A scrolling list of offered rules, each with its buttons."""

from collections import defaultdict
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QPushButton, QScrollArea, QSizePolicy, QWidget

from kbedit.gui.widgets.panel import plain_label, plain_tooltip


class OfferList(QScrollArea):
    """Fill it between `start` and `finish`."""

    def __init__(self, name: str) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName(name)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.start()

    def start(self) -> None:
        self.buttons: defaultdict[str, list[QPushButton]] = defaultdict(list)
        self._content = QWidget()
        self._grid = QGridLayout(self._content)
        self._grid.setColumnStretch(0, 1)
        self._grid.setVerticalSpacing(2)

    def add_line(self, text: str, role: str) -> None:
        self._grid.addWidget(_wrapped(text, role), self._grid.rowCount(), 0, 1, -1)

    def add_gap(self, height: int) -> None:
        self._grid.setRowMinimumHeight(self._grid.rowCount(), height)

    def add_offer(self, text: str, note: str, rules: str, **actions: Callable[[], None]) -> None:
        """`rules` is what would be written, and each action gets a button with its name."""
        self.add_gap(4)
        row = self._grid.rowCount()
        label = _wrapped(text)
        label.setToolTip(plain_tooltip(rules))
        self._grid.addWidget(label, row, 0)
        self._grid.addWidget(_wrapped(note, "muted"), row + 1, 0)
        for column, (title, act) in enumerate(actions.items(), start=1):
            button = QPushButton(title)
            button.setAccessibleName(f"{title} {rules}")
            button.setToolTip(plain_tooltip(rules))
            button.clicked.connect(lambda _=False, act=act: act())
            self.buttons[title].append(button)
            self._grid.addWidget(button, row, column, 2, 1)

    def finish(self) -> None:
        self._grid.setRowStretch(self._grid.rowCount(), 1)
        if old := self.takeWidget():
            old.deleteLater()
        self.setWidget(self._content)


def _wrapped(text: str, role: str = "") -> QLabel:
    label = plain_label(text, role)
    label.setWordWrap(True)
    policy = label.sizePolicy()
    policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)  # a long name must not hide the buttons
    label.setSizePolicy(policy)
    return label
