"""Saving, with the questions that keep edits or another program's changes from being lost."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from kbedit.explain.wording import listed
from kbedit.files.decoding import UTF_8
from kbedit.files.text_file import DoesNotFit, FileChanged
from kbedit.gui.app.session import Session
from kbedit.gui.views.file_dialogs import report
from kbedit.gui.widgets.messages import Button, ask
from kbedit.language.syntax.diagnostics import KBError
from kbedit.workspace.file import File
from kbedit.workspace.files import Files
from kbedit.workspace.moving import destinations, is_in_one_folder

_Terms = tuple[str | None, bool]  # another encoding, and whether to save over changes


def save_base(window: QWidget, session: Session, path: Path) -> dict[File, Path]:
    """The main file goes to `path`. Returns the files saved, or nothing if one was not.

    Every question is asked before anything is written, since one edit may span several files.
    """
    files, agreed = session.files, {}
    due = destinations(files, path)
    for file, target in due.items():
        if not (terms := _attempt(window, files, file, target, file.check, (None, False))):
            return {}
        agreed[file] = terms
    for file, target in due.items():
        if not _attempt(window, files, file, target, partial(session.save, file), agreed[file]):
            return {}
    return due


def way_to_keep(files: Files, file: File) -> str:
    """For a file that cannot be saved where it is."""
    if file is files.main:
        return "Save As can put your version elsewhere."
    if file in files.members and is_in_one_folder(files):
        return "Save As, into another folder, puts your version there with the whole base."
    return "To keep your version, copy it from its tab in Text."


def _attempt(
    window: QWidget,
    files: Files,
    file: File,
    path: Path,
    save: Callable[[Path, str | None, bool], None],
    terms: _Terms,
) -> _Terms | None:
    """Returns the terms on which it worked."""
    encoding, force = terms
    while True:
        try:
            save(path, encoding, force)
            return encoding, force
        except FileChanged:
            question = f"{file.name} was changed by another program. Save over it?"
            reason, force = f"Its changes would be lost. {way_to_keep(files, file)}", True
        except (OSError, KBError) as error:
            if encoding or not isinstance(error, DoesNotFit):
                advice = f"Your work is still here. {way_to_keep(files, file)}"
                report(window, f"Could not save {path.name}, and left it as it was.", error, advice)
                return None
            question, encoding = f"Save {file.name} as UTF-8?", UTF_8
            reason = f"Line {error.diagnostics[0].line}: {error.diagnostics[0].cause}."
            if notice := file.disk.notice:
                reason += f"\n\nThe text will stay as it looks here. It was {notice.cause} first."
        if ask(window, question, reason, Button.Save | Button.Cancel, Button.Cancel) != Button.Save:
            return None


def may_drop_answers(window: QWidget, session: Session) -> bool:
    """Whether every consultation is kept, or the user is content to lose those that are not."""
    if not session.unkept:
        return True
    names = list(session.unkept)
    question = f"Discard the answers of {listed(names)}?"
    reason = "They have not been kept. Keep, in Consult, writes a case into the base."
    buttons = Button.Discard | Button.Cancel
    if ask(window, question, reason, buttons, Button.Cancel) == Button.Discard:
        return True
    session.show_panel("consult")
    session.consultation_requested.emit(names[0])
    return False
