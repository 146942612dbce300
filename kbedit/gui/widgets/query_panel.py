"""A panel that shows the reasoner's answer to a question, or says why there is none."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtGui import QHideEvent

from kbedit.explain.wording import short_name
from kbedit.gui.app.session import Session
from kbedit.gui.widgets.panel import Panel
from kbedit.language.syntax.statements import Statement
from kbedit.reasoning.errors import ReasoningError
from kbedit.reasoning.program.implicit_rules import ImplicitRule, Rest
from kbedit.reasoning.reasoner import Reasoner

T = TypeVar("T")


class QueryPanel(Panel):
    how_to_restart = "Make an edit to start again."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._is_waiting = False
        session.cancelled.connect(self._cancelled)
        session.beliefs_changed.connect(self.invalidate)

    def query(self, question: Callable[[Reasoner], T], on_result: Callable[[T], object]) -> None:
        def answered(result: T) -> None:
            self._is_waiting = False
            on_result(result)

        self._is_waiting = True
        self.session.query(self, question, answered, self._failed)

    def show_nothing(self, hint: str) -> None:
        self.session.forget(self)
        self._is_waiting = False
        self.show_hint(hint)

    def reveal(self, statement: Statement) -> None:
        find = self.session.document.find
        if isinstance(statement, ImplicitRule):
            statement = statement.siblings[0] if isinstance(statement, Rest) else statement.lines[0]
        if entries := find(statement) or find(statement, enabled=False):
            self.session.reveal(entries[0])
        else:
            self.session.announced.emit(f"{short_name(statement)} is not in the file")

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if self._is_waiting and not event.spontaneous():  # a minimised window works on
            self._is_waiting = False
            self.session.forget(self)
            self.invalidate()

    def _cancelled(self) -> None:
        if self._is_waiting:
            self.show_nothing(f"Cancelled. {self.how_to_restart}")

    def _failed(self, error: Exception) -> None:
        if not isinstance(error, ReasoningError):
            raise error
        self.show_nothing(f"This cannot be worked out: {error}")
