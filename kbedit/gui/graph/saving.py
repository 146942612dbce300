"""Asks where to export a picture, and writes it there."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from kbedit.files.disk import write_atomically
from kbedit.gui.widgets.messages import show_error


def ask_where(
    parent: QWidget, title: str, suggestion: Path, kinds: Mapping[str, str]
) -> Path | None:
    """`kinds` names each suffix. One that was typed wins over the chosen filter."""
    filters = {f"{name} (*{suffix})": suffix for suffix, name in kinds.items()}
    dialog = QFileDialog(parent, title, str(suggestion.parent))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(filters))
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda name: dialog.setDefaultSuffix(filters[name]))
    dialog.selectFile(suggestion.stem)
    chosen = dialog.selectedFiles() if dialog.exec() else []
    dialog.deleteLater()
    if not chosen:
        return None
    path = Path(chosen[0])
    if path.suffix.lower() in kinds:
        return path
    endings = f"{'one of ' * (len(kinds) > 1)}{', '.join(kinds)}"
    show_error(parent, f"{path.name} was not written.", f"Its name must end in {endings}.")
    return None


def write(parent: QWidget, path: Path, data: bytes) -> bool:
    """If it cannot be written, the user is told why."""
    try:
        write_atomically(path, data)
    except OSError as error:
        show_error(parent, f"{path.name} was not written.", error.strerror or str(error))
        return False
    return True
