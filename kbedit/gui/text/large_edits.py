"""Edits that may touch every line, and so take too long to work out on the window's thread."""

from collections.abc import Callable

from kbedit.gui.session import Session
from kbedit.language.document import Document, Edit

_LINES_AT_ONCE = 3_000


def edit_everywhere(
    session: Session,
    build: Callable[[Document], Edit],
    label: str,
    on_done: Callable[[str | None], object],
) -> None:
    """`on_done` is given None, or the reason that `build` gave in a ValueError."""
    document = session.document
    snapshot = document.copy()

    def attempt() -> Edit | str:
        try:
            return build(snapshot)
        except ValueError as error:
            return str(error)

    def finish(outcome: Edit | str) -> None:
        if session.document is not document or list(document) != list(snapshot):
            outcome = "the text changed meanwhile, so nothing was done"
        if isinstance(outcome, Edit):
            session.edit(outcome, label)
        on_done(outcome if isinstance(outcome, str) else None)

    if document.line_count <= _LINES_AT_ONCE or session.halted:
        finish(attempt())
    else:
        session.query(edit_everywhere, lambda _: attempt(), finish)
