"""What the window shows before a file is open."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from kbedit.gui.app.preferences import recent_files
from kbedit.gui.views.file_commands import FileCommands
from kbedit.gui.widgets.panel import plain_label
from kbedit.gui.widgets.shrinking_label import ShrinkingLabel
from kbedit.gui.widgets.theme import icon, set_icon
from kbedit.resources import SAMPLES

_FIRST_SAMPLES = (
    "tweety.kb",
    "screening.kb",
    "car_faults.kb",
    "breathlessness.kb",
    "tweety_lecture.kb",
    "bayes_lecture.kb",
)


def sample_titles() -> dict[Path, str]:
    """Each sample with its opening comment, those to begin with first."""
    paths = [SAMPLES / name for name in _FIRST_SAMPLES]
    paths += sorted(set(SAMPLES.glob("*.kb")) - set(paths))
    return {
        path: path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ") for path in paths
    }


class StartPage(QScrollArea):
    def __init__(self, files: FileCommands) -> None:
        super().__init__()
        self._files = files
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName("Start")

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        page = QWidget()
        page.setMaximumWidth(1060)
        grid = QGridLayout(page)
        grid.setContentsMargins(32, 28, 32, 16)
        grid.setHorizontalSpacing(32)
        grid.setVerticalSpacing(20)
        grid.addLayout(_masthead(), 0, 0, 1, 2)
        grid.addLayout(self._own_files(), 1, 0)
        grid.addLayout(self._samples(), 1, 1)
        grid.setColumnStretch(0, 1)
        grid.setColumnStretch(1, 2)
        self.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self.setWidget(page)

    def _own_files(self) -> QVBoxLayout:
        column = QVBoxLayout()
        column.setSpacing(6)
        column.addWidget(plain_label("Start", "heading"))
        for text, glyph, command in (
            ("New knowledge base", "new", self._files.new),
            ("Paste or type a table of rules", "table", self._files.new_in_grid),
            ("Open a file…", "open", self._files.choose_and_open),
        ):
            button = QPushButton(f" {text}")
            button.setProperty("role", "card")
            set_icon(button, glyph, "accent")
            button.clicked.connect(command)
            column.addWidget(button)
        column.addSpacing(12)
        column.addWidget(plain_label("Recent", "heading"))
        paths = [path for path in recent_files() if path.exists()]
        for path in paths[:6]:
            column.addWidget(_card(path.name, str(path.parent), partial(self._files.open, path)))
        if not paths:
            column.addWidget(plain_label("Nothing yet. You can also drop a file here.", "muted"))
        column.addStretch()
        return column

    def _samples(self) -> QVBoxLayout:
        column = QVBoxLayout()
        column.setSpacing(6)
        column.addWidget(plain_label("Samples", "heading"))
        for path, title in sample_titles().items():
            column.addWidget(_card(title, path.name, partial(self._files.open_sample, path)))
        column.addStretch()
        return column


def _masthead() -> QHBoxLayout:
    logo = QLabel()
    logo.setPixmap(icon("kbedit").pixmap(56))
    words = QVBoxLayout()
    words.setSpacing(0)
    words.addWidget(plain_label("kbedit", "title"))
    words.addWidget(
        plain_label("Write facts and default rules, and see what follows and how surely.", "muted")
    )
    row = QHBoxLayout()
    row.setSpacing(14)
    row.addWidget(logo)
    row.addLayout(words, 1)
    return row


def _card(title: str, detail: str, command: Callable[[], None]) -> QPushButton:
    card = QPushButton()
    card.setAccessibleName(title)
    card.setCursor(Qt.CursorShape.PointingHandCursor)
    card.clicked.connect(lambda: command())
    lines = QVBoxLayout(card)
    lines.setContentsMargins(12, 6, 12, 6)
    lines.setSpacing(0)
    for text, role in ((title, "link"), (detail, "muted")):
        label = ShrinkingLabel(role)
        label.setText(text)
        lines.addWidget(label)
    card.setMinimumHeight(lines.sizeHint().height())
    return card
