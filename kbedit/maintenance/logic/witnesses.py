"""Turning an explanation into cases that can be run, with names and numbers for its variables."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain, count, pairwise

from kbedit.conditions.unification import Substitution
from kbedit.language.syntax.conditions import variables_in
from kbedit.language.syntax.model_statements import Observation
from kbedit.language.syntax.statements import Fact
from kbedit.language.syntax.substitution import substitute, substitute_atom
from kbedit.language.syntax.terms import Atom, Comparison, Form, Literal, Variable
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.maintenance.logic.abduction import Hypothesis
from kbedit.maintenance.logic.inequalities import Undecided, as_constant, solution
from kbedit.maintenance.logic.situation import Situation
from kbedit.maintenance.logic.theory import Theory

Findings = tuple[Fact | Observation, ...]


def witnesses(
    theory: Theory, explanation: Hypothesis, concluded: Iterable[Atom], names: Iterator[str]
) -> Iterator[tuple[Findings, Substitution]]:
    """What each case states, and the value of every variable in it.

    Each number is tried between each two of its thresholds, since an exception may hang on one.
    `names` are for the individuals.
    """
    situation = _with_stated_values(theory, explanation.situation)
    if situation is None:
        return
    atoms = [substitute_atom(each, situation.bindings) for each in concluded]
    valued = {
        value: predicate
        for atom in (*atoms, *(each.atom for each in situation.literals))
        if (predicate := theory.vocabulary.of(atom)) and predicate.has_value and atom.args
        if isinstance(value := atom.args[-1], Variable)
    }
    unknowns = variables_in((*situation.literals, *situation.scores))
    named: Substitution = dict(zip(unknowns, names, strict=False))
    numbers = [(v, each) for v, each in valued.items() if each.kind != "choice"]
    with suppress(Undecided):
        for narrowed in chain([situation], _narrowed(situation, numbers)):
            if (values := _values(narrowed, valued, named)) is not None:
                stated = (substitute(each, values) for each in explanation.stated)
                yield tuple(dict.fromkeys(_finding(theory, each) for each in stated)), values


def _with_stated_values(theory: Theory, situation: Situation) -> Situation | None:
    """A value that the base itself gives, such as a limit or today's date, is not made up."""
    for atom, form in situation.literals:
        facts = theory.vocabulary.usage.of(atom).facts if situation.attribute(atom) else []
        for fact in facts if form is Form.TRUE and not Atom("", atom.args[:-1]).variables() else ():
            if fact.positive and fact.strength.is_certain and fact.atom.args[:-1] == atom.args[:-1]:
                if (fitted := situation.equating(atom, fact.atom)) is None:
                    return None
                situation = fitted
    return situation


def _narrowed(
    situation: Situation, numbers: list[tuple[Variable, Predicate]]
) -> Iterator[Situation]:
    if not numbers:
        yield situation
        return
    (variable, predicate), *others = numbers
    cuts = predicate.thresholds
    cells = [
        *([Comparison("<", variable, each)] for each in cuts[:1]),
        *([Comparison(">", variable, a), Comparison("<", variable, b)] for a, b in pairwise(cuts)),
        *([Comparison(">", variable, each)] for each in cuts[-1:]),
        *([Comparison(">=", variable, each), Comparison("<=", variable, each)] for each in cuts),
    ]
    for cell in cells or [[]]:
        if within := situation.assuming(*cell):
            yield from _narrowed(within, others)


def _values(
    situation: Situation, valued: dict[Variable, Predicate], named: Substitution
) -> Substitution | None:
    numbers = {v for v, each in valued.items() if each.kind != "choice"}
    apart = (test for test in situation.tests if numbers.issuperset(test.variables()))
    tests = [*situation.numeric_tests(), *(t for t in apart if not isinstance(t.right, str))]
    if (solved := solution(tests)) is None:
        return None
    values = named.copy()
    for variable in numbers.union(*(test.variables() for test in tests)):
        is_date = variable in valued and valued[variable].kind == "date"
        values[variable] = as_constant(solved.get(variable, Fraction(1)), is_date)
    return values | {
        old: values.get(new, new) if isinstance(new, Variable) else new
        for old, new in situation.bindings.items()
    }


def _finding(theory: Theory, literal: Literal) -> Fact | Observation:
    predicate = theory.vocabulary.of(literal.atom)
    if predicate and predicate.is_model_variable:
        return Observation(literal)
    return Fact(literal.atom, literal.form is Form.TRUE)


def made_up_names(taken: set[object]) -> Iterator[str]:
    candidates = chain(["Example", "Other"], (f"Other{number}" for number in count(2)))
    return (name for name in candidates if name not in taken)
