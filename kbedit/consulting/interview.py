"""A consultation on a workspace, as Python and the terminal hold it."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

from kbedit.belief.ranges import Belief
from kbedit.belief.totals import Totals
from kbedit.consulting.adviser import Adviser
from kbedit.consulting.answers import topic_named
from kbedit.consulting.consultation import Consultation, checked_name
from kbedit.explain.questions.ranking import Question
from kbedit.language.parsing.parser import parse_literal
from kbedit.language.syntax.diagnostics import errors_among, refusal
from kbedit.language.syntax.statements import Case, Statement
from kbedit.language.syntax.terms import Atom, Literal
from kbedit.reasoning.logic.forms import belief_in
from kbedit.workspace import commands
from kbedit.workspace.cases import kept_cases
from kbedit.workspace.workspace import Workspace


class Interview:
    """One case, held apart from the base until `keep`. It follows edits of the base.

    Bad input raises KBError, and leaves the case as it was.
    """

    def __init__(self, workspace: Workspace, name: str | None = None) -> None:
        self._workspace = workspace
        self._advising: tuple[list[Statement], Adviser] | None = None
        kept = kept_cases(workspace.statements)
        if name is None:
            self.consultation = Consultation.new(kept)
            return
        with _refusing(name):
            name = checked_name(unicodedata.normalize("NFC", str(name)))
        self.consultation = (
            Consultation.of(kept[name]) if name in kept else Consultation(name, name)
        )

    @property
    def name(self) -> str:
        return self.consultation.name

    @property
    def adviser(self) -> Adviser:
        statements = self._workspace.statements
        if self._advising is None or self._advising[0] != statements:
            self._advising = list(statements), Adviser(self._workspace.reasoner)
        return self._advising[1]

    @property
    def kept(self) -> Case | None:
        """As the base has it."""
        return kept_cases(self._workspace.statements).get(self.name)

    def answer(self, question: str | Question, value: object) -> None:
        """True, False, a value, a (low, high) range, or None to take the answer back."""
        adviser = self.adviser
        with _refusing(question):
            new = self.consultation.answered(adviser.questionnaire, self._topic(question), value)
            if cause := adviser.refusal(new) or self._error_brought_by(new):
                raise ValueError(cause)
        self.consultation = new

    def skip(self, question: str | Question) -> None:
        """Nobody knows the answer, so do not ask for it."""
        with _refusing(question):
            topic = self._topic(question)
        self.consultation = self.consultation.skipping(self.adviser.questionnaire, topic)

    def goals(self) -> list[tuple[Atom, Belief]]:
        """Best first."""
        results = self.adviser.results(self.consultation)
        return [(each.atom, each.belief) for each in results if not each.total]

    def scores(self) -> dict[str, Totals]:
        """The least and the greatest that each score can come to."""
        scores = self.adviser.reasoner(self.consultation).scores().items()
        about = ((), (self.consultation.subject,))
        return {str(atom): totals for atom, totals in scores if atom.args[:1] in about}

    def questions(self, *goals: str | Atom) -> list[Question]:
        """Best first, for these goals or else for all. With none left, no answer could matter."""
        atoms = [self._literal(goal).atom for goal in goals]
        return self.adviser.questions(self.consultation, atoms).questions

    def belief(self, goal: str | Atom | Literal) -> Belief:
        literal = self._ground(goal)
        reasoner = self.adviser.reasoner(self.consultation)
        return belief_in(literal.form, reasoner.belief(literal.atom))

    def why(self, goal: str | Atom | Literal) -> str:
        from kbedit.explain.text.why import why  # it is slow to import

        reasoner, document = self.adviser.reasoner(self.consultation), self._workspace.document
        return str(why(reasoner, self._ground(goal), document=document))

    def keep(self) -> Case:
        """Write the case into the base, with its present results as expectations."""
        case = self.adviser.case(self.consultation, self.kept)
        self._workspace.commit(commands.keep_case(self._workspace.document, case).edit)
        return case

    def _error_brought_by(self, new: Consultation) -> str | None:
        """Such as a value computed outside its limits. There is no Problems panel to show it."""

        def errors(consultation: Consultation) -> list[str]:
            return [p.cause for p in errors_among(self.adviser.reasoner(consultation).problems())]

        found = errors(new)
        earlier = errors(self.consultation) if found else []
        return next((cause for cause in found if cause not in earlier), None)

    def _topic(self, question: str | Question) -> Atom:
        if isinstance(question, Question):
            return question.topic
        return topic_named(self.adviser.questionnaire, str(question), self.consultation.subject)

    def _literal(self, goal: str | Atom | Literal) -> Literal:
        """A predicate's name alone is taken to be about the case's subject."""
        questionnaire = self.adviser.questionnaire
        if predicate := questionnaire.vocabulary.named(str(goal)):
            return Literal(questionnaire.pattern(predicate, self.consultation.subject))
        return parse_literal(str(goal))

    def _ground(self, goal: str | Atom | Literal) -> Literal:
        literal = self._literal(goal)
        if variables := literal.variables():
            raise refusal(f"put a name in place of {variables[0]} in {literal}", len(str(goal)))
        return literal


@contextmanager
def _refusing(about: object) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise refusal(str(error), len(str(about))) from None
