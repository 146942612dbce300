"""The beliefs as the table shows them, where cutoffs make that differ from the session's."""

from PySide6.QtCore import QObject, QTimer, Signal

from kbedit.belief.ranges import Belief
from kbedit.explain.analysis.chaining import full_belief, marked_if_moved
from kbedit.gui.app.session import Session
from kbedit.gui.widgets.goal_panel import chosen_goal
from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.reasoner import Reasoner

_MOST_COMPARED = 100


class ShownBeliefs(QObject):
    """The chosen belief follows Forward or Backward, and a cutoff marks only what it moved.

    That takes the full answer, which is asked for the rows that have come into sight.
    """

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._backward: dict[Atom, Belief] = {}
        self._full: dict[Atom, Belief] = {}
        self._wanted: dict[Atom, None] = {}
        self._asking = QTimer(self, singleShot=True, interval=0)
        self._asking.timeout.connect(self._ask)
        session.document_replaced.connect(self._forget)
        for signal in (session.atom_chosen, session.ask_changed, session.chaining_changed):
            signal.connect(self._ask)
        session.beliefs_changed.connect(self._ask)
        self._ask()

    def known(self, atom: Atom) -> Belief:
        """With no question asked, so it is safe on another thread."""
        belief, full = self._backward.get(atom) or self._session.belief(atom), self._full.get(atom)
        return marked_if_moved(belief, full) if full else belief

    def in_sight(self, atom: Atom) -> Belief:
        if self._session.belief(atom).status == "cutoff" and atom not in self._wanted:
            self._wanted[atom] = None
            self._asking.start()
        return self.known(atom)

    def in_full(self, atom: Atom) -> Belief | None:
        return self._full.get(atom)

    def _forget(self) -> None:
        self._backward, self._full, self._wanted = {}, {}, {}

    def _ask(self) -> None:
        session, settings = self._session, self._session.settings
        cut = [atom for atom in self._wanted if session.belief(atom).status == "cutoff"]
        self._wanted = dict.fromkeys(cut := cut[-_MOST_COMPARED:])
        may_cut = session.backward and (settings.c1 > 0 or settings.c2 < 1)
        goal = chosen_goal(session) if may_cut else None

        def answer(reasoner: Reasoner) -> tuple[dict[Atom, Belief], dict[Atom, Belief]]:
            backward = {goal.atom: reasoner.ask_trace(goal)(goal.atom).belief} if goal else {}
            return backward, {atom: full_belief(reasoner, atom) for atom in (*cut, *backward)}

        if cut or goal:  # a goal that rests on something faulty is for Why to explain
            session.query(self, answer, self._take, lambda _: self._take(({}, {})))
        else:
            session.forget(self)
            self._take(({}, {}))

    def _take(self, answers: tuple[dict[Atom, Belief], dict[Atom, Belief]]) -> None:
        if answers != (self._backward, self._full):
            self._backward, self._full = answers
            self.changed.emit()
