"""Test a base's `expect` lines against what the reasoner concludes."""

from collections.abc import Iterable
from dataclasses import replace

from kbedit.bayes.errors import ModelError
from kbedit.belief.ranges import UNKNOWN, Range, clear_best, show_probability
from kbedit.language.syntax.diagnostics import Fix, Problem
from kbedit.language.syntax.model_statements import ExpectProbability
from kbedit.language.syntax.statements import (
    Expectation,
    ExpectBest,
    ExpectContradiction,
    ExpectRange,
    ExpectTag,
    Statement,
)
from kbedit.language.syntax.terms import Atom, Variable, sorted_atoms
from kbedit.reasoning.logic.forms import belief_in
from kbedit.reasoning.reasoner import Reasoner
from kbedit.workspace.asking import probability

TOLERANCE = 0.0005
STANDARD_ERRORS = 5
FLOAT_DUST = 1e-12  # relative: 0.1 + 0.2 is not more than 0.3


def failed_expectations(reasoner: Reasoner, statements: Iterable[Statement]) -> list[Problem]:
    """An error for each expectation among the statements that does not hold."""
    failures = (
        _probability_failure(statement, reasoner)
        if isinstance(statement, ExpectProbability)
        else _best_failure(statement, reasoner)
        if isinstance(statement, ExpectBest)
        else _belief_failure(statement, reasoner)
        for statement in statements
        if isinstance(statement, Expectation)
    )
    return [failure for failure in failures if failure]


def expected_atom(statement: Statement) -> Atom | None:
    """What an expectation about a belief is about."""
    if isinstance(statement, ExpectRange | ExpectTag):
        return statement.literal.atom
    return statement.atom if isinstance(statement, ExpectContradiction | ExpectBest) else None


def unexpected_contradictions(reasoner: Reasoner, statements: Iterable[Statement]) -> list[Problem]:
    """An error for each contradiction that no `expect ... contradiction` line allows."""
    allowed = {each.atom for each in statements if isinstance(each, ExpectContradiction)}
    return [
        Problem(
            next(each.statement for each in reasoner.trace(atom).supports if each.statement),
            "error",
            f"unexpected contradiction; if it is meant, add `{ExpectContradiction(atom)}`",
            atom=atom,
        )
        for atom, belief in reasoner.beliefs().items()
        if belief.status == "contradiction" and atom not in allowed
    ]


def _best_failure(expected: ExpectBest, reasoner: Reasoner) -> Problem | None:
    def middle(atom: Atom) -> float:
        return reasoner.belief(atom).range.middle

    atom, belief = expected.atom, reasoner.belief(expected.atom)
    if belief.status == "contradiction":
        return _failure(expected, f"expected {atom} to be best, but it is {belief}")
    values = reasoner.matching(atom.with_value(Variable("value")))
    rival = max(
        sorted_atoms([value for value in values if value != atom]), key=middle, default=None
    )
    if belief == UNKNOWN:  # its middle is a half, which would beat every unlikely rival
        return _failure(expected, f"expected {atom} to be best, but nothing bears on it")
    if (
        rival is None
        or clear_best({atom: belief.range, rival: reasoner.belief(rival).range}) == atom
    ):
        return None
    cause = (
        f"expected {atom} to be best, but it is {belief} and {rival} is {reasoner.belief(rival)}"
    )
    return _failure(expected, cause)


def _belief_failure(
    expected: ExpectRange | ExpectTag | ExpectContradiction, reasoner: Reasoner
) -> Problem | None:
    if isinstance(expected, ExpectContradiction):
        belief = reasoner.belief(expected.atom)
        if belief.status == "contradiction":
            return None
        return _failure(expected, f"expected a contradiction, but {expected.atom} is {belief}")
    literal = expected.literal
    belief = belief_in(literal.form, reasoner.belief(literal.atom))
    if belief.status == "contradiction":
        return _failure(expected, f"expected a belief, but {literal.atom} is a contradiction")
    slack = STANDARD_ERRORS * belief.error
    if isinstance(expected, ExpectTag):
        value = belief.tag(expected.tag)
        if _holds(value, expected.operator, expected.value, slack):
            return None
        return _missed(expected, f"{expected.tag} of {literal}", value)
    if all(_holds(a, "=", b, slack) for a, b in zip(belief.range, expected.range, strict=True)):
        return None
    shown = Range(*(float(show_probability(end)) for end in belief.range))
    return _failure(
        expected,
        f"expected {literal} to be {expected.range}, but it is {belief}",
        Fix(f"Expect {belief} instead", str(replace(expected, range=shown))),
    )


def _probability_failure(expected: ExpectProbability, reasoner: Reasoner) -> Problem | None:
    try:
        value = probability(reasoner, expected.query)
    except ModelError as error:
        return _failure(expected, str(error))
    if isinstance(value, dict):
        return _failure(expected, f"{expected.query} is a whole distribution: name one value")
    if _holds(value, expected.operator, expected.value, slack=0):
        return None
    return _missed(expected, str(expected.query), value)


def _holds(found: float, operator: str, wanted: float, slack: float) -> bool:
    """`slack` is the doubt in an estimate, and goes in the expectation's favour."""
    equal = abs(found - wanted) <= max(TOLERANCE, slack) + FLOAT_DUST
    margin = FLOAT_DUST * min(wanted, 1 - wanted) - slack
    above, below = found - wanted > margin, wanted - found > margin
    return {
        "=": equal,
        "!=": not equal,
        ">": above,
        "<": below,
        ">=": above or equal,
        "<=": below or equal,
    }[operator]


def _missed(expected: ExpectTag | ExpectProbability, subject: str, found: float) -> Problem:
    wanted = f"{expected.operator} {show_probability(expected.value)}"
    return _failure(expected, f"expected {subject} {wanted}, but it is {show_probability(found)}")


def _failure(expected: Expectation, cause: str, *fixes: Fix) -> Problem:
    return Problem(expected, "error", cause, fixes, atom=expected_atom(expected))
