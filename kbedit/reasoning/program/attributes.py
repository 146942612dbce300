"""The rules that give an attribute its nodes, and tables of its rates.

Every fact and rule about a value of `dx(Ann, …)` bears on one helper atom, the *holder*. The atom
for each value reads its belief from there.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

from kbedit.language.syntax.declarations import Choices, Declaration
from kbedit.language.syntax.terms import Atom, Form, Literal, Signature, Variable, signature
from kbedit.reasoning.program.compiled_rules import (
    Claim,
    CompiledRule,
    DirectedRule,
    attribute_node,
    listed,
)
from kbedit.reasoning.program.kinds import CompiledFact, MentionKey, PlainRule, ValueReading

_OPEN = Choices((), is_open=True)


def domains(statements: Iterable[object]) -> dict[Signature, Choices]:
    """A number or a date is an open list. Two declarations are an error, and the first counts."""
    declared = sorted((each for each in statements if isinstance(each, Declaration)), key=str)
    return {
        each.signature: each.domain if isinstance(each.domain, Choices) else _OPEN
        for each in reversed(declared)
        if each.domain
    }


class Attributes:
    def __init__(self, declared: Mapping[Signature, Choices]) -> None:
        self.domains = declared
        self.readings = {predicate: ValueReading(predicate) for predicate in declared}
        self.held = {
            signature(r.attribute_node): predicate for predicate, r in self.readings.items()
        }
        listing = CompiledFact(positive=True).directed
        self.claims: list[Claim] = [
            (listed(Atom(name, (value,)), arity), listing)
            for (name, arity), domain in declared.items()
            for value in domain.values
        ]
        self._listed = {(p, value) for p, domain in declared.items() for value in domain.values}

    def is_listed(self, atom: Atom) -> bool:
        """Whether the atom has a node wherever its holder has."""
        return (signature(atom), atom.args[-1]) in self._listed

    def mentions(self, rules: Iterable[DirectedRule]) -> Iterator[tuple[MentionKey, DirectedRule]]:
        """What makes a node for a value that is not listed."""
        is_open = any(domain.is_open for domain in self.domains.values())
        for rule in rules if self.domains else ():
            atom = rule.conclusion
            if rule.value is not None and not self.is_listed(atom) and atom not in rule.joined:
                others = tuple(rule.joined[len(rule.binders) :])
                yield MentionKey(atom, others, rule.conditions), rule
            for literal in rule.literals() if is_open else ():
                yield from ((key, rule) for key in self._asked_for(literal, rule))

    def _asked_for(self, literal: Literal, rule: DirectedRule) -> Iterator[MentionKey]:
        """`not colour(?x, red)` holds of something blue, though nothing says that it is not red."""
        atom = literal.atom
        domain = self.domains.get(signature(atom))
        if not domain or not domain.is_open or literal.form is Form.TRUE or self.is_listed(atom):
            return
        value = atom.args[-1]
        if not isinstance(value, Variable) or value in atom.args[:-1]:
            yield MentionKey(atom, (attribute_node(atom),))
        elif naming := [other for other in rule.joined if value in other.args and other != atom]:
            yield MentionKey(atom, (attribute_node(atom), *naming))


def rate_groups(
    rules: Iterable[CompiledRule], prioritised: Collection[str]
) -> Iterator[tuple[PlainRule, ...]]:
    """Rates that differ only in their value and strength, and that nothing singles out."""
    groups: defaultdict[object, list[PlainRule]] = defaultdict(list)
    for each in rules:
        if isinstance(each, PlainRule) and each.is_rate and not each.cited:
            [rule] = each.directed_rules
            if isinstance(rule.value, str | int | float) and each.name not in prioritised:
                groups[rule.head, rule.premises, rule.exceptions].append(each)
    return (tuple(sorted(g, key=lambda each: each.text)) for g in groups.values() if len(g) > 1)
