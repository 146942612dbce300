"""The dialogs that choose a file or its encoding, and the one that shows it being read."""

from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QProgressDialog, QWidget

from kbedit.files.decoding import ENCODINGS, codec, telling_word
from kbedit.formats.grid import TABLE_SUFFIXES
from kbedit.formats.importing import SUFFIXES
from kbedit.gui.app.worker import Job, Worker
from kbedit.gui.widgets.messages import show_error
from kbedit.language.syntax.diagnostics import KBError

_SECONDS_WORTH_WAITING = 0.05
_MILLISECONDS_BEFORE_PROGRESS = 300


def choose_source(window: QWidget, folder: Path) -> Path | None:
    kinds = {
        "Everything kbedit reads": [".kb", *TABLE_SUFFIXES, *SUFFIXES],
        "Knowledge bases": [".kb"],
        "Tables of cases": TABLE_SUFFIXES,
        "Other tools' files": SUFFIXES,
        "All files": [""],
    }
    filters = ";;".join(f"{kind} (*{' *'.join(ends)})" for kind, ends in kinds.items())
    name, _ = QFileDialog.getOpenFileName(window, "Open", str(folder), filters)
    return Path(name) if name else None


def choose_target(window: QWidget, title: str, suggested: Path, kind: str) -> Path | None:
    dialog = QFileDialog(window, title, str(suggested.parent), kind)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suggested.suffix)
    dialog.selectFile(suggested.name)
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return path


def choose_encoding(window: QWidget, data: bytes, current: str) -> str | None:
    """Each encoding is listed with a word of `data`, so the user need not know its name."""
    labels = {f"{word}    ({name})": name for name, word in _readings(data)}
    dialog = QInputDialog(window)
    dialog.setWindowTitle("Choose the encoding")
    dialog.setLabelText("Which of these is spelled as in your file?")
    dialog.setOption(QInputDialog.InputDialogOption.UseListViewForComboBoxItems)
    dialog.setComboBoxItems(list(labels))
    dialog.setTextValue(next((label for label in labels if labels[label] == current), ""))
    dialog.resize(380, 480)
    chosen = labels.get(dialog.textValue()) if dialog.exec() else None
    dialog.deleteLater()
    return chosen


def read_with_progress(window: QWidget, reader: Worker, job: Job, name: str) -> None:
    reader.close()
    reader.start(job)
    if reader.collect(_SECONDS_WORTH_WAITING):
        return
    # Modal, so that no edit is made to a document that is about to be replaced.
    dialog = QProgressDialog("Reading the file…", "Cancel", 0, 0, window)
    dialog.setWindowTitle(f"Opening {name}")
    dialog.setWindowModality(Qt.WindowModality.WindowModal)
    dialog.canceled.connect(reader.abandon)
    reader.freed.connect(dialog.reset)
    reader.freed.connect(dialog.deleteLater)
    dialog.setMinimumDuration(_MILLISECONDS_BEFORE_PROGRESS)
    dialog.setValue(0)


def report(window: QWidget, headline: str, error: Exception, advice: str = "") -> None:
    """Say why a file could not be read or written."""
    if not isinstance(error, OSError | KBError):
        raise error
    cause = getattr(error, "strerror", None) or str(error)
    show_error(window, headline, f"{cause}. {advice}" if advice else cause)


def _readings(data: bytes) -> Iterator[tuple[str, str]]:
    lines = (line for line in data.splitlines() if not line.isascii() or b"\x1b" in line)
    line = next(lines, b"")
    for name in ENCODINGS:
        if name.startswith("utf-16") and b"\0" not in data:
            continue
        yield name, telling_word(codec(name).decode(line, "replace")[0])[1]
