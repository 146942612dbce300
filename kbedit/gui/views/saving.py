"""Saving one file, with the questions that keep it or another program's changes from being lost."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from kbedit.decoding import UTF_8
from kbedit.explain.wording import listed
from kbedit.gui.app.session import Session
from kbedit.gui.views.file_dialogs import report
from kbedit.gui.widgets.messages import Button, ask
from kbedit.language.syntax.diagnostics import KBError
from kbedit.text_file import DoesNotFit, FileChanged
from kbedit.workspace.file import File


def save_file(window: QWidget, session: Session, file: File, path: Path) -> bool:
    encoding, force = None, False
    while True:
        try:
            session.save(file, path, encoding, force)
            return True
        except FileChanged:
            question = f"{file.name} was changed by another program. Save over it?"
            reason, force = "Its changes would be lost. Save As keeps both.", True
        except (OSError, KBError) as error:
            if encoding or not isinstance(error, DoesNotFit):
                advice = "Your work is still here, and Save As can put it elsewhere."
                report(window, f"Could not save {path.name}, and left it as it was.", error, advice)
                return False
            question, encoding = f"Save {file.name} as UTF-8?", UTF_8
            reason = f"Line {error.diagnostics[0].line}: {error.diagnostics[0].cause}."
            if notice := file.disk.notice:
                reason += f"\n\nThe text will stay as it looks here. It was {notice.cause} first."
        if ask(window, question, reason, Button.Save | Button.Cancel, Button.Cancel) != Button.Save:
            return False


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
