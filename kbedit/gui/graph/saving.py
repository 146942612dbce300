"""Asking where an export should go, and writing it there."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from kbedit.files.disk import write_atomically
from kbedit.gui.widgets.messages import Button, ask, show_error
from kbedit.workspace.folder import OutsideFolder, check_inside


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


def write(parent: QWidget, path: Path, data: bytes | str) -> bool:
    """Write an export, and return whether that was done. If it fails, the user is told why."""
    try:
        check_inside(path, path)
    except OutsideFolder as error:
        question = f"{path.name} is a link out of its folder. Write to it?"
        reason, buttons = f"This would change {error.target}.", Button.Save | Button.Cancel
        if ask(parent, question, reason, buttons, Button.Cancel) != Button.Save:
            return False
    try:
        write_atomically(path, data)
    except OSError as error:
        show_error(parent, f"{path.name} was not written.", error.strerror or str(error))
        return False
    return True
