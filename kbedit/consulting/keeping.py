"""What Keep would write for a case, worked out first so that the user can be shown it.

Keep marks the expectations that it writes, and renews only those. Any other is the user's.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from kbedit.belief.ranges import Belief, Range, show_probability
from kbedit.consulting.adviser import Adviser
from kbedit.consulting.consultation import Consultation
from kbedit.consulting.view import CaseView
from kbedit.explain.questions.questionnaire import VALUE
from kbedit.language.syntax.statements import (
    Case,
    CaseStatement,
    CountedOutcome,
    Expectation,
    ExpectBest,
    ExpectContradiction,
    ExpectRange,
)
from kbedit.language.syntax.terms import Atom, Literal
from kbedit.reasoning.logic.forms import belief_in
from kbedit.reasoning.reasoner import Reasoner
from kbedit.workspace.expectations import (
    expected_atom,
    failed_expectations,
    unexpected_contradictions,
)

_VALUES_EXPECTED = 5  # of an attribute, the leading ones


class Renewal(NamedTuple):
    """An expectation that no longer holds, and the one that takes its place, if any does."""

    old: CaseStatement
    new: CaseStatement | None

    def __str__(self) -> str:
        return f"`{self.old}` becomes `{self.new}`" if self.new else f"`{self.old}` is removed"


class Keeping(NamedTuple):
    case: Case
    own: list[CaseStatement]  # the expectations in `case` that are Keep's
    renewals: list[Renewal]
    failing: list[str]  # what `check` will find in it, such as a test of the user's that fails


def keeping(
    adviser: Adviser,
    consultation: Consultation,
    kept: Case | None,
    marked: Collection[CaseStatement],
    renew_all: bool = False,
) -> Keeping:
    """Plan to write the case over `kept`, of whose expectations those `marked` are Keep's.

    `renew_all` also renews the user's expected results that fail. Raises ValueError if the answers
    would bring an error.
    """
    _check_answers(adviser, consultation, kept)
    view, reasoner = adviser.view(consultation), adviser.reasoner(consultation)
    old = [each for each in (kept.statements if kept else ()) if isinstance(each, Expectation)]
    failures = {each.statement: each.cause for each in failed_expectations(reasoner, old)}
    renewed = [
        each
        for each in old
        if _matter(each) and (each in marked or (renew_all and each in failures))
    ]
    left = [each for each in old if each not in renewed]
    new = {_matter(each): each for each in _expectations(view)}
    for each in renewed:  # a result that is no longer listed is still tested
        if isinstance(each, ExpectRange | ExpectContradiction):
            new.setdefault(_matter(each), _as_now(each, reasoner))
    holding = [each for each in renewed if each not in failures]
    settled = set(map(_matter, [*left, *holding]))
    new = {matter: each for matter, each in new.items() if matter not in settled}
    own = [*holding, *new.values()]
    renewals = [Renewal(each, new.get(_matter(each))) for each in renewed if each in failures]
    outcomes = (each for each in (kept.statements if kept else ()) if type(each) is CountedOutcome)
    case = Case(consultation.name, (*consultation.findings, *outcomes, *left, *own))
    failing = [failures[each] for each in left if each in failures]
    return Keeping(case, own, renewals, failing + _contradictions(adviser, consultation, case))


def _contradictions(adviser: Adviser, consultation: Consultation, case: Case) -> list[str]:
    """Word those that the answers bring, and that no line of the case expects."""
    found = unexpected_contradictions(adviser.reasoner(consultation), case.statements)
    atoms = [each.atom for each in found if each.atom]
    if not atoms:
        return []
    blank = adviser.reasoner(replace(consultation, findings=()))
    return [f"{a} is a contradiction" for a in atoms if blank.belief(a).status != "contradiction"]


def _check_answers(adviser: Adviser, consultation: Consultation, kept: Case | None) -> None:
    written = Consultation.of(kept).findings if kept else ()
    for finding in consultation.findings:
        atom = finding.literal.atom
        if finding not in written and adviser.questionnaire.vocabulary.of(atom) is None:
            raise ValueError(f"the base no longer has an input for `{finding}`; take it back first")
    if cause := adviser.refusal(consultation, replace(consultation, findings=())):
        raise ValueError(cause)


def _expectations(view: CaseView) -> Iterator[CaseStatement]:
    for goal in view.goals:
        if goal.best:
            yield ExpectBest(goal.best.atom)
        for result in goal.results[:_VALUES_EXPECTED]:
            yield _expecting(Literal(result.atom), result.belief)


def _matter(expectation: CaseStatement) -> Atom | None:
    """Return what it is about, if it is of a kind that Keep writes."""
    if isinstance(expectation, ExpectBest):
        return expectation.atom.with_value(VALUE)
    is_of_belief = isinstance(expectation, ExpectRange | ExpectContradiction)
    return expected_atom(expectation) if is_of_belief else None


def _as_now(old: ExpectRange | ExpectContradiction, reasoner: Reasoner) -> CaseStatement:
    literal = old.literal if isinstance(old, ExpectRange) else Literal(old.atom)
    return _expecting(literal, belief_in(literal.form, reasoner.belief(literal.atom)))


def _expecting(literal: Literal, belief: Belief) -> CaseStatement:
    if belief.status == "contradiction":
        return ExpectContradiction(literal.atom)
    return ExpectRange(literal, Range(*(float(show_probability(end)) for end in belief.range)))
