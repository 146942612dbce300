"""Whom a base rate holds of: each individual that is mentioned where some rule would look."""

from collections.abc import Iterable, Iterator

from kbedit.language.syntax.statements import UNTRIED, Fact, Rule, Subject
from kbedit.language.syntax.terms import Atom, Literal, Signature, Term, Variable, signature
from kbedit.reasoning.program.compiled_rules import (
    DirectedRule,
    attribute_node,
    subject_atom,
)
from kbedit.reasoning.program.compounds import looked_at
from kbedit.reasoning.program.implicit_rules import implicit_rate
from kbedit.reasoning.program.kinds import Constraint, MentionKey, population


def subject_fact(subject: Subject) -> Fact:
    return Fact(subject_atom(subject.individual))


def mentions(rules: Iterable[DirectedRule]) -> Iterator[tuple[MentionKey, DirectedRule]]:
    """Each way into the population of some base rate, with the rule that it comes from."""
    rules = list(rules)
    shapes: dict[Signature, dict[str, Atom]] = {}
    for rule in filter(is_base_rate, rules):
        member = population(rule.head, rule.head)
        if member.args:
            shapes.setdefault(signature(rule.head), {})[member.predicate] = rule.head
        if len(set(member.args)) == 1:
            yield mention_key(member, [subject_atom(member.args[0])]), rule
    for rule in rules if shapes else ():
        if not (is_base_rate(rule) or isinstance(rule.compiled, Constraint) or implicit_rate(rule)):
            for base in shapes.get(signature(rule.head), {}).values():
                member = population(base, rule.head)
                for atoms in _places(rule, set(member.variables())):
                    yield mention_key(member, atoms), rule


def is_base_rate(rule: DirectedRule) -> bool:
    """Tell whether it holds of a population, as a base rate and an `otherwise` both do."""
    return rule.compiled.rule is not None and not rule.compiled.rule.premises


def _places(rule: DirectedRule, wanted: set[Variable]) -> list[list[Atom]]:
    """Each atom that names all the individuals of the head, or else the atoms that do together."""
    if not wanted:
        return [[]]
    attributes = rule.compiled.attributes
    # One holder does for all an attribute's values.
    reads = (
        attribute_node(atom)
        if signature(atom) in attributes and atom.args[-1] not in wanted
        else atom
        for atom in (*rule.reads(), *looked_at(c.condition for c in rule.compounds))
    )
    alone = [[atom] for atom in reads if wanted.issubset(atom.args)]
    together = [atom for atom in rule.joined if not wanted.isdisjoint(atom.args)]
    is_enough = wanted.issubset(arg for atom in together for arg in atom.args)
    return alone or [together] * is_enough


def mention_key(head: Atom, atoms: list[Atom]) -> MentionKey:
    """Any other argument may be anything: `sputum(Ann, clear)` mentions Ann to a rule on green."""
    names: dict[Term, Term] = {
        variable: Variable(str(n)) for n, variable in enumerate(dict.fromkeys(head.variables()))
    }
    general = (
        Atom(predicate, tuple(names.get(a, Variable(f"{n}.{i}")) for i, a in enumerate(args)))
        for n, (predicate, args) in enumerate(atoms)
    )
    member = Atom(head.predicate, tuple(names.get(arg, arg) for arg in head.args))
    return MentionKey(member, tuple(general))


def untried_base_rates(conclusion: Atom, values: Iterable[Term] = ()) -> list[Rule]:
    """To offer for a conclusion that has none: one about anyone, or one for each of its values."""
    arguments = (
        arg if isinstance(arg, Variable) else Variable(f"x{place}")
        for place, arg in enumerate(conclusion.args, 1)
    )
    anyone = Atom(conclusion.predicate, tuple(arguments))
    heads = [anyone.with_value(value) for value in values] or [anyone]
    return [Rule((), (Literal(head),), (), UNTRIED) for head in heads]
