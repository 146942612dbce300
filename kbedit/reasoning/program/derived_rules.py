"""Adopted rules: they have no strength of their own, and hold where their parents do."""

from collections.abc import Iterable, Sequence

from kbedit.conditions.alternatives import cases
from kbedit.conditions.unification import match, renaming_apart
from kbedit.language.syntax.conditions import literals, negate, variables_in
from kbedit.language.syntax.statements import Fact, Rule
from kbedit.language.syntax.substitution import substitute, substitute_all
from kbedit.language.syntax.terms import Form, Literal, Term
from kbedit.reasoning.program.compiled_rules import CompiledRule, Use
from kbedit.reasoning.program.kinds import AdoptedRule, CompiledFact, PlainRule, StatedRule
from kbedit.reasoning.worlds.decision_diagram import DecisionDiagram


def connect_adopted_rules(
    rules: list[StatedRule], named_facts: Iterable[tuple[Fact, CompiledFact]]
) -> set[CompiledRule]:
    """Point each adopted rule at its parents. Returns those that chaining should leave out."""
    facts = dict(named_facts)
    candidates = sorted([*rules, *facts.values()], key=lambda compiled: compiled.text)
    named = {c.name: c for c in candidates if c.name and not isinstance(c, AdoptedRule)}
    for fact, stated in facts.items():
        stated.cited_atom = fact.atom
    for candidate in candidates:
        candidate.cited = False

    def is_in_force(cited: Literal) -> bool:
        name, values = cited.atom
        return name in named and len(values) == len(named[name].variables)

    idle: set[CompiledRule] = set()
    for compiled in rules:
        if isinstance(compiled, AdoptedRule):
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
    own: set[Term] = set()
    for compiled, values, says_for in uses:
        if not isinstance(compiled, PlainRule):
            return False
        bindings = dict(zip(compiled.variables, values, strict=True))
        conclusion = substitute(compiled.rule.conclusions[0], bindings)
        apart = renaming_apart(set(variables_in(compiled.rule.premises)).difference(bindings))
        own.update(apart.values())
        for way in cases(substitute_all(compiled.rule.premises, bindings | apart)):
            steps.append((literals(way), conclusion if says_for else negate(conclusion)))
    held = set(literals(rule.premises))
    for _ in uses:
        held.update(
            [conclusion for premises, conclusion in steps if _are_among(premises, held, own)]
        )
    return len(rule.conclusions) == 1 and rule.conclusions[0] in held


def _are_among(premises: list[Literal], held: set[Literal], own: set[Term]) -> bool:
    """A variable that is one alternative's own may stand for anything."""
    fixed = {v: v for literal in premises for v in literal.variables() if v not in own}
    return all(
        any(form is other.form and match(atom, other.atom, fixed) is not None for other in held)
        for atom, form in premises
    )


def chance_of_any(derivations: Iterable[Sequence[Use]]) -> float:
    """That the sources of some derivation all agree, where different variables differ in value."""
    diagram = DecisionDiagram(budget=10_000_000)

    def agrees(use: Use) -> int:
        return diagram.draw(*use.source())[not use.says_for]

    return diagram.chance(
        diagram.any_of([diagram.all_of(map(agrees, uses)) for uses in derivations])
    )
