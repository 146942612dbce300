"""Work that reads every line, which in a large base is too long for the window's thread."""

from collections.abc import Callable
from typing import TypeVar

from kbedit.gui.app.session import Session
from kbedit.language.document.document import Document
from kbedit.workspace.commands import Command
from kbedit.workspace.file import File

T = TypeVar("T")

_LINES_AT_ONCE = 3_000


def read_everything(
    session: Session,
    read: Callable[[Document], T],
    on_result: Callable[[T], object],
    file: File | None = None,
) -> None:
    """Read the whole base, or one file of it.

    A result that an edit has overtaken is dropped, with a word in the status bar.
    """
    files, document = session.files, (file or session).document
    if document.line_count <= _LINES_AT_ONCE or session.halted:
        on_result(read(document))
        return
    snapshot = document.copy()

    def finish(result: T) -> None:
        if session.files is files and list((file or session).document) == list(snapshot):
            on_result(result)
        else:
            session.announced.emit("The text changed meanwhile, so nothing was done.")

    session.query(read_everything, lambda _: read(snapshot), finish)


def edit_everywhere(
    session: Session,
    command: Callable[[Document], Command],
    on_done: Callable[[str | None], object],
    file: File | None = None,
) -> None:
    """`on_done` is given None, or the reason why the command refused."""

    def attempt(document: Document) -> Command | str:
        try:
            return command(document)
        except ValueError as error:
            return str(error)

    def finish(outcome: Command | str) -> None:
        if isinstance(outcome, Command):
            session.edit(*outcome, file=file)
        on_done(outcome if isinstance(outcome, str) else None)

    read_everything(session, attempt, finish, file)
