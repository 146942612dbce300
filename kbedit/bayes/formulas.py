"""Building and taking apart the formulas of queries. The parser bounds how deeply they nest."""

from collections.abc import Iterable, Iterator

from kbedit.bayes.network import BayesianNetwork, variable_of
from kbedit.language.syntax.model_statements import And, Formula, Not, Query, is_boolean
from kbedit.language.syntax.terms import Atom, Form, Literal


def as_formula(literal: Literal) -> Formula:
    return Not(literal.atom) if literal.form is Form.FALSE else literal.atom


def conjuncts(formulas: Iterable[Formula]) -> Iterator[Formula]:
    for formula in formulas:
        if isinstance(formula, And):
            yield from conjuncts(formula.operands)
        else:
            yield formula


def all_of(formulas: Iterable[Formula]) -> Formula:
    """Of at least one formula."""
    parts = tuple(dict.fromkeys(conjuncts(formulas)))
    return parts[0] if len(parts) == 1 else And(parts)


def atoms_in(formulas: Iterable[Formula]) -> Iterator[Atom]:
    for formula in formulas:
        if isinstance(formula, Atom):
            yield formula
        else:
            yield from atoms_in([formula.operand] if isinstance(formula, Not) else formula.operands)


def variables_in(formulas: Iterable[Formula]) -> list[str]:
    return list(dict.fromkeys(map(variable_of, atoms_in(formulas))))


def whole_variable(network: BayesianNetwork, query: Query) -> str | None:
    """The variable whose whole distribution a query asks for, as `P(sky | wind)` does."""
    target = query.target
    if isinstance(target, Atom) and not target.args:
        return None if is_boolean(network.values_of(target.predicate)) else target.predicate
    return None
