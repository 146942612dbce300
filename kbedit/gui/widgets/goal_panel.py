"""What the panels that explain the chosen conclusion have in common."""

from kbedit.conditions.unification import match
from kbedit.explain.wording import short_name
from kbedit.gui.app.session import Session
from kbedit.gui.widgets.query_panel import QueryPanel
from kbedit.language import edits
from kbedit.language.syntax.statements import Statement
from kbedit.language.syntax.terms import Literal


def chosen_goal(session: Session) -> Literal | None:
    """The chosen atom, with the `not` of the last Ask if it is an answer to that."""
    ask, atom = session.last_ask, session.chosen_atom
    if atom is None:
        return None
    return Literal(atom, ask.form) if ask and match(ask.atom, atom) is not None else Literal(atom)


class GoalPanel(QueryPanel):
    how_to_restart = "Choose a conclusion or make an edit to start again."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        session.atom_chosen.connect(self.goal_changed)
        session.ask_changed.connect(self.invalidate)
        session.chaining_changed.connect(self.invalidate)

    @property
    def asked(self) -> bool:
        """Whether it is backward chaining's answer that is explained."""
        return self.session.backward

    @property
    def goal(self) -> Literal | None:
        return chosen_goal(self.session)

    def goal_changed(self) -> None:
        self.invalidate()

    def switch(self, statement: Statement, enabled: bool) -> None:
        """Every copy of it, as one undo step: a statement that is repeated is one source."""
        session, step = self.session, object()
        label = f"Switch {'on' if enabled else 'off'} {short_name(statement)}"
        for entry in session.document.find(statement, not enabled):
            session.edit(edits.switch(session.document, entry, enabled), label, step)
