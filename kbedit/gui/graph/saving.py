"""Asks where to export a picture, and writes it there."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from kbedit.explain.graphs.diagram import FILE_KINDS
from kbedit.files import write_atomically
from kbedit.gui.graph.export import exported
from kbedit.gui.graph.picture import Picture

_FILTERS = {f"{name} (*{suffix})": suffix for suffix, name in FILE_KINDS.items()}


def ask_and_export(parent: QWidget, picture: Picture, suggestion: Path) -> Path | None:
    """The file written, if any. A suffix that was typed wins over the chosen filter."""
    dialog = QFileDialog(parent, "Export Graph", str(suggestion.parent))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(_FILTERS))
    dialog.setDefaultSuffix(".svg")
    dialog.filterSelected.connect(lambda name: dialog.setDefaultSuffix(_FILTERS[name]))
    dialog.selectFile(suggestion.stem)
    chosen = dialog.selectedFiles() if dialog.exec() else []
    dialog.deleteLater()
    if not chosen:
        return None
    path = Path(chosen[0])
    if (suffix := path.suffix.lower()) not in FILE_KINDS:
        _complain(parent, path, f"its name must end in one of {', '.join(FILE_KINDS)}")
        return None
    try:
        write_atomically(path, exported(picture.diagram, picture.tag, suffix, picture.downward))
    except OSError as error:
        _complain(parent, path, error.strerror or str(error))
        return None
    return path


def _complain(parent: QWidget, path: Path, cause: str) -> None:
    text = f"{path.name} was not written: {cause}."
    box = QMessageBox(QMessageBox.Icon.Warning, "Export Graph", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
