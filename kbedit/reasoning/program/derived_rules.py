"""Adopted rules: they have no strength of their own, and speak when their parents do."""

from collections.abc import Iterable, Sequence

from kbedit.language.syntax.conditions import literals, negate
from kbedit.language.syntax.statements import Fact, Rule
from kbedit.language.syntax.substitution import substitute
from kbedit.language.syntax.terms import Form, Literal
from kbedit.reasoning.program.compiled_rules import Law, Use
from kbedit.reasoning.worlds.decision_diagram import Diagram


def connect_adopted_rules(rules: list[Law], named_facts: Iterable[tuple[Fact, Law]]) -> set[Law]:
    """Point each adopted rule at its parents. Returns those that chaining should leave out."""
    facts = dict(named_facts)
    candidates = sorted([*rules, *facts.values()], key=lambda law: law.text)
    named = {law.name: law for law in candidates if law.name and not law.is_derived}
    for fact, law in facts.items():
        law.fact_atom = fact.atom
    for law in candidates:
        law.cited = False

    def is_in_force(cited: Literal) -> bool:
        name, values = cited.atom
        return name in named and len(values) == len(named[name].variables)

    idle = set()
    for law in rules:
        if law.rule and law.is_derived:
            law.derivations = [
                [Use(named[name], values, form is Form.TRUE) for (name, values), form in group]
                for group in law.rule.derivations
                if all(map(is_in_force, group))
            ]
            # Chaining takes those steps anyway, and heeds whatever opposes each on the way.
            if all(chaining_derives(law.rule, uses) for uses in law.derivations):
                idle.add(law)
            else:
                for use in (use for uses in law.derivations for use in uses):
                    use.law.cited = True
    return idle


def chaining_derives(rule: Rule, uses: Sequence[Use]) -> bool:
    """Whether running these instances forwards from the rule's premises gives its conclusion."""
    steps = []
    for law, values, says_for in uses:
        if law.rule is None or law.is_clause:
            return False
        bindings = dict(zip(law.variables, values, strict=True))
        premises = {substitute(premise, bindings) for premise in literals(law.rule.premises)}
        conclusion = substitute(law.rule.conclusions[0], bindings)
        steps.append((premises, conclusion if says_for else negate(conclusion)))
    held = set(literals(rule.premises))
    for _ in steps:
        held.update([conclusion for premises, conclusion in steps if premises <= held])
    return len(rule.conclusions) == 1 and rule.conclusions[0] in held


def chance_of_any(derivations: Iterable[Sequence[Use]]) -> float:
    """That the sources of some derivation all speak, where different variables differ in value."""
    diagram = Diagram(budget=10_000_000)

    def speaks(use: Use) -> int:
        return diagram.draw(*use.source())[not use.says_for]

    return diagram.chance(
        diagram.any_of([diagram.all_of(map(speaks, uses)) for uses in derivations])
    )
