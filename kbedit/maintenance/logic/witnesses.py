"""Turning an explanation into cases that can be run, with names and numbers for its variables."""

from collections.abc import Iterable, Iterator
from itertools import chain, count, pairwise

from kbedit.conditions.constraints import Constraints
from kbedit.conditions.domains import ANY_VALUE, Values, domain_of
from kbedit.conditions.situation import Situation
from kbedit.conditions.unification import Substitution
from kbedit.language.syntax.conditions import variables_in
from kbedit.language.syntax.model_statements import Observation
from kbedit.language.syntax.statements import Fact
from kbedit.language.syntax.substitution import substitute, substitute_atom
from kbedit.language.syntax.terms import Atom, Comparison, Conditions, Form, Literal, Variable
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.maintenance.logic.abduction import Hypothesis
from kbedit.maintenance.logic.theory import Theory

CaseFacts = tuple[Fact | Observation, ...]


def witnesses(
    theory: Theory, explanation: Hypothesis, concluded: Iterable[Atom], names: Iterator[str]
) -> Iterator[tuple[CaseFacts, Substitution]]:
    """Yield what each case states, and the value of every variable in it.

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
    tested: Conditions = (*situation.scores, *situation.tags)
    unknowns = variables_in((*situation.literals, *tested, *map(Literal, atoms)))
    # Individuals are named first, so that a case is called after its subject.
    named: Substitution = dict(zip(sorted(unknowns, key=valued.__contains__), names, strict=False))
    numbers = [(v, each) for v, each in valued.items() if each.kind != "choice"]
    for narrowed in chain([situation], _narrowed(situation, numbers)):
        if (values := _values(narrowed, valued, named)) is not None:
            stated = (substitute(each, values) for each in explanation.stated)
            yield tuple(dict.fromkeys(_statement(theory, each) for each in stated)), values


def _with_stated_values(theory: Theory, situation: Situation) -> Situation | None:
    """Take the values that the base itself gives, such as a limit or today's date."""
    for atom, form in situation.literals:
        facts = theory.vocabulary.usage.of(atom).facts if situation.domains(atom) else []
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
    scope = dict(situation.constraints.scope)
    for variable, predicate in valued.items():
        if predicate.kind != "choice":
            scope[variable] = scope.get(variable, ANY_VALUE) & Values.of(domain_of(predicate))
    constraints = Constraints(situation.constraints.tests, scope)
    if (example := constraints.example()) is None:
        return None
    values = named | {
        variable: value
        for variable, value in example.items()
        if constraints.scope[variable].listed or "name" not in constraints.scope[variable].sorts
    }
    return values | {
        old: values.get(new, new) if isinstance(new, Variable) else new
        for old, new in situation.bindings.items()
    }


def _statement(theory: Theory, literal: Literal) -> Fact | Observation:
    predicate = theory.vocabulary.of(literal.atom)
    if predicate and predicate.is_model_variable:
        return Observation(literal)
    return Fact(literal.atom, literal.form is Form.TRUE)


def made_up_names(taken: set[object]) -> Iterator[str]:
    candidates = chain(["Example", "Other"], (f"Other{number}" for number in count(2)))
    return (name for name in candidates if name not in taken)
