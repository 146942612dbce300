"""Work that reads every line, which in a large base is too long for the window's thread."""

from collections.abc import Callable
from typing import TypeVar

from kbedit.gui.app.session import Session
from kbedit.language.document.document import Document, Edit

T = TypeVar("T")

_LINES_AT_ONCE = 3_000


def read_everything(
    session: Session, read: Callable[[Document], T], on_result: Callable[[T], object]
) -> None:
    """A result that an edit has overtaken is dropped, with a word in the status bar."""
    document = session.document
    if document.line_count <= _LINES_AT_ONCE or session.halted:
        on_result(read(document))
        return
    snapshot = document.copy()

    def finish(result: T) -> None:
        if session.document is document and list(document) == list(snapshot):
            on_result(result)
        else:
            session.announced.emit("The text changed meanwhile, so nothing was done.")

    session.query(read_everything, lambda _: read(snapshot), finish)


def edit_everywhere(
    session: Session,
    build: Callable[[Document], Edit],
    label: str,
    on_done: Callable[[str | None], object],
) -> None:
    """`on_done` is given None, or the reason that `build` gave in a ValueError."""

    def attempt(document: Document) -> Edit | str:
        try:
            return build(document)
        except ValueError as error:
            return str(error)

    def finish(outcome: Edit | str) -> None:
        if isinstance(outcome, Edit):
            session.edit(outcome, label)
        on_done(outcome if isinstance(outcome, str) else None)

    read_everything(session, attempt, finish)
