"""What the panels that explain the chosen conclusion have in common."""

from collections.abc import Callable
from typing import TypeVar

from kbedit.explain.wording import short_name
from kbedit.gui.panel import Panel
from kbedit.gui.session import Session
from kbedit.language import edits
from kbedit.language.statements import Fact, Rule
from kbedit.language.terms import Literal
from kbedit.reasoning.errors import ReasoningError
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.unification import match

T = TypeVar("T")


class GoalPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._is_waiting = False
        session.cancelled.connect(self._cancelled)
        session.atom_chosen.connect(self.goal_changed)
        session.ask_changed.connect(self.invalidate)
        session.beliefs_changed.connect(self.invalidate)

    @property
    def asked(self) -> bool:
        """The chosen atom is an answer to the last Ask, so backward chaining explains it."""
        ask, atom = self.session.last_ask, self.session.chosen_atom
        return ask is not None and atom is not None and match(ask.atom, atom) is not None

    @property
    def goal(self) -> Literal | None:
        ask, atom = self.session.last_ask, self.session.chosen_atom
        if atom is None:
            return None
        return Literal(atom, ask.form) if ask and self.asked else Literal(atom)

    def goal_changed(self) -> None:
        self.invalidate()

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

    def reveal(self, statement: Fact | Rule) -> None:
        find = self.session.document.find
        if entries := find(statement) or find(statement, enabled=False):
            self.session.reveal(entries[0])
        else:
            self.session.announced.emit(f"{short_name(statement)} is not in the file")

    def switch(self, statement: Fact | Rule, enabled: bool) -> None:
        """Every copy of it, as one undo step: a statement that is repeated is one source."""
        session, step = self.session, object()
        label = f"Switch {'on' if enabled else 'off'} {short_name(statement)}"
        for entry in session.document.find(statement, not enabled):
            session.edit(edits.switch(session.document, entry, enabled), label, step)

    def _cancelled(self) -> None:
        if self._is_waiting:
            self.show_nothing("Cancelled. Choose a conclusion or make an edit to start again.")

    def _failed(self, error: Exception) -> None:
        if not isinstance(error, ReasoningError):
            raise error
        self.show_nothing(f"This cannot be worked out: {error}")
