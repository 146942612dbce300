"""A consultation on a workspace, as Python and the terminal hold it."""

import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from kbedit.belief.ranges import Belief
from kbedit.belief.totals import Totals
from kbedit.consulting.adviser import Adviser
from kbedit.consulting.answers import topic_named
from kbedit.consulting.consultation import Consultation, checked_name
from kbedit.consulting.draft import Draft
from kbedit.consulting.keeping import Keeping, keeping
from kbedit.consulting.view import CaseView
from kbedit.explain.questions.ranking import Question
from kbedit.language.parsing.parser import parse_literal
from kbedit.language.syntax.diagnostics import refusal
from kbedit.language.syntax.statements import Case
from kbedit.language.syntax.terms import Atom, Literal, show_term
from kbedit.reasoning.logic.forms import belief_in
from kbedit.workspace import commands
from kbedit.workspace.cases import kept_cases
from kbedit.workspace.workspace import Workspace

if TYPE_CHECKING:
    from kbedit.tables.counting.gains import Gain

# The cases of one base share its adviser, which takes longer to make than a case does to run.
_ADVISERS = WeakKeyDictionary[Workspace, tuple[int, Adviser]]()


class Interview:
    """One case, held apart from the base until `keep`. It follows edits of the base.

    Bad input raises KBError, and leaves the case as it was.
    """

    def __init__(self, workspace: Workspace, name: str | None = None) -> None:
        self._workspace = workspace
        if name is None:
            name = Consultation.new(kept_cases(workspace.statements)).name
        with _refusing(name):
            name = checked_name(unicodedata.normalize("NFC", str(name)))
        self._draft = Draft.named(workspace, name)

    @property
    def draft(self) -> Draft:
        self._draft.follow()
        return self._draft

    @property
    def consultation(self) -> Consultation:
        return self.draft.consultation

    @consultation.setter
    def consultation(self, consultation: Consultation) -> None:
        self.draft.change(consultation)

    @property
    def name(self) -> str:
        return self.consultation.name

    @property
    def adviser(self) -> Adviser:
        workspace = self._workspace
        if workspace not in _ADVISERS or _ADVISERS[workspace][0] != workspace.edits_made:
            _ADVISERS[workspace] = workspace.edits_made, Adviser(workspace.reasoner)
        return _ADVISERS[workspace][1]

    def answer(self, question: str | Question, value: object) -> None:
        """Give True, False, a value or a (low, high) range, or None to take the answer back."""
        adviser, old = self.adviser, self.consultation
        with _refusing(question):
            new = old.answered(adviser.questionnaire, self._topic(question, value), value)
            if cause := adviser.refusal(new, old):
                raise ValueError(cause)
        self._draft.change(new)

    def skip(self, question: str | Question) -> None:
        """Say that nobody knows the answer, so that it is not asked for."""
        with _refusing(question):
            topic = self._topic(question, None)
        self.consultation = self.consultation.skipping(self.adviser.questionnaire, topic)

    def step_back(self) -> None:
        """Take back the last answer, correction or skip."""
        self.draft.step_back()

    def go_on(self) -> None:
        """Ask on, past the cutoffs c1 and c2."""
        self.consultation = self.consultation.going_on()

    def view(self) -> CaseView:
        """Return the whole case as it stands: answers, results, reasons and next questions."""
        return self.adviser.whole_view(self.consultation, self._workspace.document.notes())

    def advice(self) -> dict[str, str]:
        """Return yes, no, the best value or undecided for each goal. `view` says if it is final."""
        return {goal.name: goal.advice for goal in self._results().goals}

    def goals(self) -> list[tuple[Atom, Belief]]:
        """Return each attribute's values, best first, and then the other goals."""
        return [(each.atom, each.belief) for each in self._results().results if not each.totals]

    def scores(self) -> dict[str, Totals]:
        """Return the least and the greatest that each score can come to."""
        return {str(each.atom): each.totals for each in self._results().scores if each.totals}

    def questions(self, *goals: str | Atom) -> list[Question]:
        """Return the questions, best first, for these goals or else for all.

        With none left, no answer could matter, unless a warning says what stopped the search.
        """
        atoms = [self._literal(goal).atom for goal in goals]
        view = self.adviser.with_questions(self._results(), atoms, self._workspace.document.notes())
        if not (view.questions or view.is_complete):
            warnings.warn(view.closing, stacklevel=2)
        return list(view.questions)

    def belief(self, goal: str | Atom | Literal) -> Belief:
        literal = self._ground(goal)
        reasoner = self.adviser.reasoner(self.consultation)
        return belief_in(literal.form, reasoner.belief(literal.atom))

    def why(self, goal: str | Atom | Literal) -> str:
        from kbedit.explain.text.why import why  # it is slow to import

        whole = next((each for each in self._results().goals if each.name == goal), None)
        if whole and not whole.results:
            return whole.why
        literal = Literal(whole.results[0].atom) if whole else self._ground(goal)
        document = self._workspace.document
        proviso = self.adviser.proviso(self.consultation, literal.atom).text
        reasoner = self.adviser.reasoner(self.consultation)
        return str(why(reasoner, literal, asked=False, document=document, proviso=proviso))

    def keeping(self, renew_all: bool = False) -> Keeping:
        """Return what `keep` would write, with the expectations that it would renew."""
        draft = self.draft
        with _refusing(self.name):
            return keeping(self.adviser, draft.consultation, draft.kept, draft.marked, renew_all)

    def keep(self, renew_all: bool = False) -> Case:
        """Write the case into the base, with its present results as expectations.

        It first warns of each expectation that it renews. Those that it did not write stay as they
        are, unless `renew_all`.
        """
        plan = self.keeping(renew_all)
        for renewal in plan.renewals:
            warnings.warn(f"in case {show_term(self.name)}, {renewal}", stacklevel=2)
        self.write(plan)
        return plan.case

    def outcome(self, goal: str, value: object) -> "list[Gain]":
        """Keep the case with what it turned out to be, and return the rules that gain its trial.

        Another value moves the trial, and None takes it back.
        """
        from kbedit.consulting.outcomes import recording  # it is slow to import

        document, questionnaire = self._workspace.document, self.adviser.questionnaire
        with _refusing(goal), self._workspace.placing_errors():
            command, gains = recording(document, questionnaire, self.consultation, {goal: value})
        self._workspace.commit(command.edit)
        self._draft.follow()
        return gains

    def write(self, plan: Keeping) -> None:
        with _refusing(self.name):
            command = commands.keep_case(self._workspace.document, plan.case, plan.own)
        self._workspace.commit(command.edit)
        self._draft.follow()

    def _results(self) -> CaseView:
        return self.adviser.view(self.consultation)

    def _topic(self, question: str | Question, value: object) -> Atom:
        if isinstance(question, Question):
            return question.topic
        questionnaire, consultation = self.adviser.questionnaire, self.consultation
        for topic in consultation.answers(questionnaire) if value is None else ():
            # An answer can be taken back even after its input has left the base.
            is_named = str(question).strip() in (topic.predicate, str(topic))
            if is_named and questionnaire.vocabulary.of(topic) is None:
                return topic
        return topic_named(questionnaire, str(question), consultation.subject)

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
