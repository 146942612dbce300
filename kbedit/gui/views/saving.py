"""Saving, with the questions that keep edits or another program's changes from being lost."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from kbedit.explain.wording import listed
from kbedit.files.decoding import UTF_8
from kbedit.files.disk import real_path
from kbedit.files.journal import PartlySaved
from kbedit.files.text_file import DoesNotFit, FileChanged
from kbedit.gui.app.session import Session
from kbedit.gui.views.file_dialogs import report
from kbedit.gui.widgets.messages import Button, ask
from kbedit.language.syntax.diagnostics import KBError
from kbedit.workspace.file import File
from kbedit.workspace.files import Files
from kbedit.workspace.folder import OutsideFolder
from kbedit.workspace.moving import plan_save
from kbedit.workspace.saving import Consent, Save


def save_base(
    window: QWidget, session: Session, path: Path, allowed: set[Path]
) -> dict[File, Path]:
    """Save with the main file at `path`. Returns the files saved, which are all or none.

    Every question is asked before anything is written. `allowed` holds the files outside the
    base's folder that the user has agreed to, and is added to.
    """
    try:
        save = plan_save(session.files, path)
        if not all(_agree(window, session.files, save, file, allowed) for file in save.places):
            return {}
        session.save(save)
    except PartlySaved as error:
        report(window, f"Could not finish saving {path.name}.", error, "Your work is still here.")
        return {}
    except (OSError, KBError) as error:
        name = Path(getattr(error, "filename", None) or path).name
        advice = "Your work is still here, and Save As can put it elsewhere."
        report(window, f"Could not save {name}, and left it as it was.", error, advice)
        return {}
    return save.places


def way_to_keep(files: Files, file: File) -> str:
    """Say how to keep the edits of a file that is not to be saved where it is."""
    if file is files.main:
        return "Save As can put your version elsewhere."
    return f"Save As puts your version in a copy, and leaves {file.name} alone."


def _agree(window: QWidget, files: Files, save: Save, file: File, allowed: set[Path]) -> bool:
    """Ask for each consent that writing this file needs. Returns whether all were given."""
    consent = Consent(allow_outside=real_path(save.places[file]) in allowed)
    while True:
        save.consents[file] = consent
        try:
            save.prepare(file)
        except OutsideFolder as error:
            question = f"{file.name} is outside the base's folder. Write to it?"
            reason = f"This would change {error.target}. {way_to_keep(files, file)}"
            consent = consent._replace(allow_outside=True)
        except FileChanged:
            question = f"{file.name} was changed by another program. Save over it?"
            reason = f"Its changes would be lost. {way_to_keep(files, file)}"
            consent = consent._replace(force=True)
        except DoesNotFit as error:
            if consent.encoding:
                raise
            question, consent = f"Save {file.name} as UTF-8?", consent._replace(encoding=UTF_8)
            reason = f"Line {error.diagnostics[0].line}: {error.diagnostics[0].cause}."
            if notice := file.disk.notice:
                reason += f"\n\nThe text will stay as it looks here. It was {notice.cause} first."
        else:
            if consent.allow_outside:
                allowed.add(real_path(save.places[file]))
            return True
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
