"""Adopted rules: they have no strength of their own, and speak when their parents do."""

from collections.abc import Iterable, Sequence

from kbedit.language.syntax.conditions import literals, negate
from kbedit.language.syntax.statements import Fact, Rule
from kbedit.language.syntax.substitution import substitute
from kbedit.language.syntax.terms import Form, Literal
from kbedit.reasoning.program.compiled_rules import CompiledRule, Use
from kbedit.reasoning.worlds.decision_diagram import DecisionDiagram


def connect_adopted_rules(
    rules: list[CompiledRule], named_facts: Iterable[tuple[Fact, CompiledRule]]
) -> set[CompiledRule]:
    """Point each adopted rule at its parents. Returns those that chaining should leave out."""
    facts = dict(named_facts)
    candidates = sorted([*rules, *facts.values()], key=lambda compiled: compiled.text)
    named = {
        compiled.name: compiled
        for compiled in candidates
        if compiled.name and not compiled.is_derived
    }
    for fact, compiled in facts.items():
        compiled.fact_atom = fact.atom
    for compiled in candidates:
        compiled.cited = False

    def is_in_force(cited: Literal) -> bool:
        name, values = cited.atom
        return name in named and len(values) == len(named[name].variables)

    idle = set()
    for compiled in rules:
        if compiled.rule and compiled.is_derived:
            compiled.derivations = [
                [Use(named[name], values, form is Form.TRUE) for (name, values), form in group]
                for group in compiled.rule.derivations
                if all(map(is_in_force, group))
            ]
            # Chaining takes those steps anyway, and heeds whatever opposes each on the way.
            if all(chaining_derives(compiled.rule, uses) for uses in compiled.derivations):
                idle.add(compiled)
            else:
                for use in (use for uses in compiled.derivations for use in uses):
                    use.compiled.cited = True
    return idle


def chaining_derives(rule: Rule, uses: Sequence[Use]) -> bool:
    """Whether running these instances forwards from the rule's premises gives its conclusion."""
    steps = []
    for compiled, values, says_for in uses:
        if compiled.rule is None or compiled.is_clause:
            return False
        bindings = dict(zip(compiled.variables, values, strict=True))
        premises = {substitute(premise, bindings) for premise in literals(compiled.rule.premises)}
        conclusion = substitute(compiled.rule.conclusions[0], bindings)
        steps.append((premises, conclusion if says_for else negate(conclusion)))
    held = set(literals(rule.premises))
    for _ in steps:
        held.update([conclusion for premises, conclusion in steps if premises <= held])
    return len(rule.conclusions) == 1 and rule.conclusions[0] in held


def chance_of_any(derivations: Iterable[Sequence[Use]]) -> float:
    """That the sources of some derivation all speak, where different variables differ in value."""
    diagram = DecisionDiagram(budget=10_000_000)

    def speaks(use: Use) -> int:
        return diagram.draw(*use.source())[not use.says_for]

    return diagram.chance(
        diagram.any_of([diagram.all_of(map(speaks, uses)) for uses in derivations])
    )
