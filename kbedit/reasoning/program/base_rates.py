"""Whom a base rate holds of: each individual that is mentioned where some rule would look."""

from collections.abc import Iterable, Iterator

from kbedit.language.syntax.statements import Fact, Subject
from kbedit.language.syntax.terms import Atom, Term, Variable
from kbedit.reasoning.program.compiled_rules import DirectedRule, helper_atom, signature
from kbedit.reasoning.program.kinds import BaseRate, Constraint, population

MentionKey = tuple[Atom, tuple[Atom, ...]]  # a member of a population, and where it is mentioned

_SUBJECT = helper_atom("subject", Atom("", (Variable("0"),)))


def subject_fact(subject: Subject) -> Fact:
    return Fact(_SUBJECT._replace(args=(subject.individual,)))


def mentions(rules: Iterable[DirectedRule]) -> Iterator[tuple[MentionKey, DirectedRule]]:
    """Each way into the population of some base rate, with the rule that it comes from."""
    rules = list(rules)
    rated = {signature(rule.head) for rule in rules if isinstance(rule.compiled, BaseRate)}
    for rule in rules if rated else ():
        if signature(rule.head) not in rated or isinstance(rule.compiled, Constraint):
            continue
        wanted = set(rule.head.variables())
        if not isinstance(rule.compiled, BaseRate):
            yield from ((_key(rule.head, atoms), rule) for atoms in _places(rule, wanted))
        elif len(wanted) == 1:
            yield _key(rule.head, [_SUBJECT._replace(args=tuple(wanted))]), rule


def _places(rule: DirectedRule, wanted: set[Variable]) -> list[list[Atom]]:
    """Each atom that names all the individuals of the head, or else the atoms that do together."""
    if not wanted:
        return [[]]
    alone = [[atom] for atom in rule.reads() if wanted.issubset(atom.args)]
    together = [atom for atom in rule.joined if not wanted.isdisjoint(atom.args)]
    is_enough = wanted.issubset(arg for atom in together for arg in atom.args)
    return alone or [together] * is_enough


def _key(head: Atom, atoms: list[Atom]) -> MentionKey:
    """Any other argument may be anything: `sputum(Ann, clear)` mentions Ann to a rule on green."""
    names: dict[Term, Term] = {
        variable: Variable(str(n)) for n, variable in enumerate(dict.fromkeys(head.variables()))
    }
    general = (
        Atom(predicate, tuple(names.get(a, Variable(f"{n}.{i}")) for i, a in enumerate(args)))
        for n, (predicate, args) in enumerate(atoms)
    )
    member = Atom(head.predicate, tuple(names.get(arg, arg) for arg in head.args))
    return population(member), tuple(general)
