"""What the panels that explain the chosen conclusion have in common."""

from kbedit.explain.wording import short_name
from kbedit.gui.app.session import Session
from kbedit.gui.widgets.query_panel import QueryPanel
from kbedit.language import edits
from kbedit.language.syntax.statements import Statement
from kbedit.language.syntax.terms import Literal
from kbedit.reasoning.logic.unification import match


class GoalPanel(QueryPanel):
    how_to_restart = "Choose a conclusion or make an edit to start again."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        session.atom_chosen.connect(self.goal_changed)
        session.ask_changed.connect(self.invalidate)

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

    def switch(self, statement: Statement, enabled: bool) -> None:
        """Every copy of it, as one undo step: a statement that is repeated is one source."""
        session, step = self.session, object()
        label = f"Switch {'on' if enabled else 'off'} {short_name(statement)}"
        for entry in session.document.find(statement, not enabled):
            session.edit(edits.switch(session.document, entry, enabled), label, step)
