"""The controls above a table: which file, which column to predict, and which page."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path

from PySide6.QtWidgets import (
    QButtonGroup,
    QComboBox,
    QHBoxLayout,
    QPushButton,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from kbedit.formats.grid import TABLE_SUFFIXES
from kbedit.gui.app.session import Session
from kbedit.gui.widgets.panel import plain_label
from kbedit.gui.widgets.theme import set_icon
from kbedit.resources import SAMPLES

_OPENING_LINES = 20


class TableBar(QWidget):
    def __init__(self, purposes: Mapping[str, str]) -> None:
        """`purposes` has the title and the tooltip of each page."""
        super().__init__()
        self.open = QPushButton("Open table…")
        set_icon(self.open, "table")
        self.companion = QPushButton()
        self.reading = QPushButton("Columns…")
        self.target = QComboBox()
        self.target.setAccessibleName("Column to predict")
        self.target.setToolTip("The column to learn rules for and to score; a picked row hides it")
        self.target.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        label = plain_label("Predict")
        label.setBuddy(self.target)
        files = QHBoxLayout()
        for widget in (self.open, self.companion, self.reading, label):
            files.addWidget(widget)
        files.addWidget(self.target, 1)
        files.addStretch()

        self.buttons = {title: QPushButton(title) for title in purposes}
        self.pages = QButtonGroup(self)
        pages = QHBoxLayout()
        for index, (title, button) in enumerate(self.buttons.items()):
            button.setCheckable(True)
            button.setChecked(index == 0)
            button.setToolTip(purposes[title])
            self.pages.addButton(button, index)
            pages.addWidget(button)
        self._for_a_table = [self.reading, label, self.target, *self.buttons.values()]
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addLayout(files)
        column.addLayout(pages)

    def show_state(self, has_table: bool, companion: Path | None) -> None:
        for widget in self._for_a_table:
            widget.setVisible(has_table)
        self.companion.setVisible(companion is not None)
        if companion:
            self.companion.setText(f"Open {companion.name}".replace("&", "&&"))

    def offer_targets(self, names: Sequence[str], chosen: str | None) -> None:
        self.target.clear()
        self.target.addItem("nothing", None)
        for name in names:
            self.target.addItem(name, name)
        self.target.setCurrentIndex(max(self.target.findData(chosen), 0))


def companion_table(session: Session) -> Path | None:
    """The table that the base's opening comments name. A sample is opened without a path."""
    folder = session.path.parent if session.path else SAMPLES
    opening = "".join(entry.text for entry in islice(session.document, _OPENING_LINES))
    paths = (folder / name for name in re.findall(r"\b[\w-]{1,60}\.\w{3,4}\b", opening))
    return next((p for p in paths if p.suffix.lower() in TABLE_SUFFIXES and p.is_file()), None)
