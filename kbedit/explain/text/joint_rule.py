"""The rule for the cases that two overlapping classes have in common."""

from itertools import count

from kbedit.language.syntax.statements import UNTRIED, Rule
from kbedit.language.syntax.substitution import substitute_rule
from kbedit.language.syntax.terms import Atom, Term, Variable
from kbedit.reasoning.trace.records import Support


def joint_rule(atom: Atom, one: Support, other: Support) -> Rule | None:
    """Both rules' premises and exceptions, with no trials yet; None if that adds nothing."""
    first, second = one.statement, other.statement
    if not (isinstance(first, Rule) and isinstance(second, Rule)) or first == second:
        return None
    if not first.conclusions or not second.conclusions:
        return None
    second = _apart_from(first, second)
    for position, value in enumerate(atom.args):
        ours, theirs = (rule.conclusions[0].atom.args[position] for rule in (first, second))
        if ours != theirs:
            merged = ours if isinstance(ours, Variable) and isinstance(theirs, Variable) else value
            same = {term: merged for term in (ours, theirs) if isinstance(term, Variable)}
            first, second = substitute_rule(first, same), substitute_rule(second, same)
    premises = tuple(dict.fromkeys(first.premises + second.premises))
    if len(premises) == max(len(first.premises), len(second.premises)):
        return None
    exceptions = tuple(dict.fromkeys(first.exceptions + second.exceptions))
    return Rule(premises, first.conclusions, exceptions, UNTRIED)


def _all_variables(rule: Rule) -> list[Variable]:
    own = (variable for part in rule.conditions() for variable in part.variables())
    return list(dict.fromkeys([*rule.variables(), *own]))


def _apart_from(first: Rule, second: Rule) -> Rule:
    ours, theirs = _all_variables(first), _all_variables(second)
    taken = {*ours, *theirs}
    renamed: dict[Variable, Term] = {}
    for variable in theirs:
        if variable in ours:
            fresh = (Variable(f"{variable.name}{number}") for number in count(2))
            renamed[variable] = name = next(each for each in fresh if each not in taken)
            taken.add(name)
    return substitute_rule(second, renamed)
