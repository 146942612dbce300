"""Adopted rules: they have no strength of their own, and speak when their parents do."""

from collections.abc import Iterable

from kbedit.belief.ranges import Range
from kbedit.language.statements import Fact
from kbedit.language.terms import Form, Literal
from kbedit.reasoning.diagram import Diagram
from kbedit.reasoning.laws import Law


def connect_adopted_rules(rules: list[Law], named_facts: Iterable[tuple[Fact, Law]]) -> set[Law]:
    """Point each adopted rule at its parents. Returns those that chaining should leave out."""
    facts = dict(named_facts)
    candidates = sorted([*rules, *facts.values()], key=lambda law: law.text)
    named = {law.name: law for law in candidates if law.name and not law.is_derived}
    for fact, law in facts.items():
        law.fact_atom = fact.atom
    for law in candidates:
        law.cited = False

    idle = set()
    for law in rules:
        if not (law.rule and law.is_derived):
            continue
        cited = [literal for derivation in law.rule.derivations for literal in derivation]
        law.parents = {
            name: named[name]
            for (name, values), _ in cited
            if name in named and len(values) == len(named[name].variables)
        }
        orphaned = any(literal.atom.predicate not in law.parents for literal in cited)
        if orphaned or (_is_plain_chain(law) and all(lit.form is Form.TRUE for lit in cited)):
            idle.add(law)
        else:
            for parent in law.parents.values():
                parent.cited = True
    return idle


def _is_plain_chain(law: Law) -> bool:
    """Chaining already takes these steps, and heeds whatever opposes each of them on the way."""
    return not law.is_clause and not any(parent.is_clause for parent in law.parents.values())


def adopted_range(law: Law) -> Range:
    """The chance that its parents give it, for an instance whose variables all differ."""
    diagram = Diagram(budget=1_000_000)

    def says(literal: Literal) -> int:
        parent = law.parents.get(literal.atom.predicate)
        if parent is None:
            return diagram.never
        low, high = parent.range
        return diagram.draw(str(literal.atom), low, 1 - high)[literal.form is not Form.TRUE]

    derivations = law.rule.derivations if law.rule else ()
    given = diagram.any_of([diagram.all_of(map(says, group)) for group in derivations])
    return Range(diagram.chance(given), 1.0)
