"""Where the diagnostics are now, since edits go on between one check and the next."""

from bisect import bisect_left, bisect_right
from dataclasses import replace
from operator import attrgetter

from PySide6.QtCore import QObject, Signal

from kbedit.gui.app.session import Session
from kbedit.language import edits
from kbedit.language.document.document import Edit
from kbedit.language.entries.splicing import lines_in
from kbedit.language.syntax.diagnostics import Diagnostic, Fix

_MOST_SHIFTS = 500  # past this, waiting for the next check is quicker than following them
_line = attrgetter("line")


class LiveDiagnostics(QObject):
    """A diagnostic moves with its statement, and is gone once that statement is edited."""

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._shifts: list[tuple[int, int, int]] = []  # line, lines removed, lines added
        session.diagnostics_changed.connect(self._checked)
        session.document_edited.connect(self._follow)

    def on_line(self, line: int) -> list[Diagnostic]:
        """As they were reported, so with the line that they had then."""
        then = self._carry(line, backwards=True)
        if then is None:
            return []
        found = self._session.diagnostics
        return found[bisect_left(found, then, key=_line) : bisect_right(found, then, key=_line)]

    def on_shown_line(self, line: int) -> list[Diagnostic]:
        """The same, for a line of the file whose text is in front."""
        session = self._session
        if line > session.shown.document.line_count:
            return []
        return self.on_line(session.files.lines_before(session.shown) + line)

    def marks_on(self, line: int) -> list[Diagnostic]:
        """Return those on a shown line that are underlined, which a hint is not."""
        return [each for each in self.on_shown_line(line) if each.severity != "hint"]

    def line_of(self, diagnostic: Diagnostic) -> int | None:
        line = self._carry(diagnostic.line, backwards=False)
        return line if line and line <= self._session.document.line_count else None

    def apply(self, diagnostic: Diagnostic, fix: Fix) -> None:
        session, line = self._session, self.line_of(diagnostic)
        if line is None or diagnostic not in self.on_line(line):
            session.announced.emit("The text has changed since this fix was offered.")
        else:
            edit = edits.apply_fix(session.document, replace(diagnostic, line=line), fix)
            session.edit(edit, f"Fix line {session.document.locate(line)[1]}: {fix.title}")

    def _carry(self, line: int, *, backwards: bool) -> int | None:
        if len(self._shifts) > _MOST_SHIFTS:
            return None
        for start, removed, added in reversed(self._shifts) if backwards else self._shifts:
            old, new = (added, removed) if backwards else (removed, added)
            if line >= start + old:
                line += new - old
            elif line >= start:
                return None
        return line

    def _checked(self) -> None:
        self._shifts.clear()
        self.changed.emit()

    def _follow(self, edit: Edit) -> None:
        splices = edit.splices[: _MOST_SHIFTS + 1]
        self._shifts += [(line, lines_in(old), lines_in(new)) for line, old, new in splices]
        self.changed.emit()
