"""The certain rules that conclude the helper atoms for compound conditions and `otherwise`."""

from collections.abc import Container, Iterable, Iterator
from fractions import Fraction
from math import ceil, floor, lcm
from typing import NamedTuple

from kbedit.conditions.scores import Refutation
from kbedit.conditions.tags import needs_no_evidence
from kbedit.language.syntax.conditions import atoms_in, bound_by, literals, tests_in, variables_in
from kbedit.language.syntax.statements import CERTAIN
from kbedit.language.syntax.terms import (
    AtLeast,
    Atom,
    Conditions,
    Form,
    Literal,
    Signature,
    TagTest,
    Variable,
    signature,
)
from kbedit.reasoning.program.compiled_rules import (
    CompiledRule,
    DirectedRule,
    attribute_node,
    helper_atom,
)
from kbedit.reasoning.program.kinds import MentionKey, MentionRule, RuleWithPremises


class Conjunction(NamedTuple):
    """The head holds where the premises do."""

    head: Literal
    premises: Conditions
    mentioned: tuple[Atom, ...] = ()


class WeightedSum(NamedTuple):
    """The head holds where the weights of the terms that hold reach the threshold."""

    head: Atom
    population: Atom
    terms: tuple[Literal, ...]
    weights: tuple[int, ...]
    threshold: int


class TagReading(NamedTuple):
    """The head holds where the belief in the test's atom passes it."""

    head: Atom
    population: Atom
    test: TagTest


Definition = Conjunction | WeightedSum | TagReading | MentionKey


class HelperRule(RuleWithPremises):
    """It is no source of doubt, is ranked against nothing, and never shows."""

    directed: DirectedRule

    def __init__(
        self, definition: Conjunction | WeightedSum | TagReading, origin: CompiledRule
    ) -> None:
        super().__init__(CERTAIN, None)
        self.text = repr(definition)
        self.origin = origin
        self.tally = definition if isinstance(definition, WeightedSum) else None
        self.test = definition.test if isinstance(definition, TagReading) else None
        if not isinstance(definition, Conjunction):
            # What it reads is looked up as an `unknown` premise is, since it need not exist.
            read = definition.terms if isinstance(definition, WeightedSum) else [definition.test]
            terms = tuple(Literal(atom, Form.UNKNOWN) for atom in atoms_in(read))
            definition = Conjunction(Literal(definition.head), terms, (definition.population,))
        head, premises, mentioned = definition
        self.variables = variables_in([head])
        self.directed = DirectedRule(self, head, premises, (), mentioned)
        self.predicates = {signature(head.atom)}

    @property
    def stated(self) -> list[CompiledRule]:
        return self.origin.stated


def compile_helper(definition: Definition, origin: CompiledRule) -> HelperRule | MentionRule:
    if isinstance(definition, MentionKey):
        return MentionRule(definition, origin)
    return HelperRule(definition, origin)


def tally(
    head: Atom,
    population: Atom,
    terms: Iterable[tuple[Literal, Fraction | int]],
    threshold: Fraction | int,
    is_strict: bool = False,
) -> WeightedSum:
    weights = {term: Fraction(weight) for term, weight in terms if weight}
    scale = lcm(*(weight.denominator for weight in weights.values()))
    least = floor(threshold * scale) + 1 if is_strict else ceil(threshold * scale)
    whole = tuple(int(weight * scale) for weight in weights.values())
    return WeightedSum(head, population, tuple(weights), whole, least)


def domain_rule(head: Atom, context: Conditions) -> MentionKey:
    """Return the rule by which the head exists wherever the atoms of the context do."""
    computed = tuple(test for test in tests_in(context) if bound_by([test]))
    return MentionKey(head, tuple(literal.atom for literal in literals(context)), computed)


def conjunction_rule(head: Literal, premises: Conditions, population: Atom) -> Conjunction:
    """Return the rule that concludes the head from the premises.

    The population gives values to any variables that the premises leave without.
    """
    is_enough = bound_by(premises).issuperset(head.variables())
    is_enough &= not needs_no_evidence(premises)
    return Conjunction(head, premises, () if is_enough else (population,))


def option_atom(head: Atom, number: int) -> Atom:
    return helper_atom(f"option {number}", head)


def definitions_of_count(
    part: AtLeast, head: Atom, contexts: tuple[Conditions, ...]
) -> Iterator[Definition]:
    supplied = [bound_by(context) for context in contexts]
    given = tuple(v for v in head.variables() if all(v in each for each in supplied))
    context = helper_atom("population around", head._replace(args=given))
    yield from (domain_rule(context, each) for each in contexts)
    options = [option_atom(head, number) for number in range(len(part.options))]
    for atom, option in zip(options, part.options, strict=True):
        yield conjunction_rule(Literal(atom), option, context)
    yield from at_least(head, part.count, options)


def definitions_of_tag(
    test: TagTest, head: Atom, contexts: tuple[Conditions, ...], attributes: Container[Signature]
) -> Iterator[Definition]:
    population, atom = helper_atom("population", head), test.atom
    for context in contexts:
        yield domain_rule(population, context)
        is_named = signature(atom) in attributes and not isinstance(atom.args[-1], Variable)
        if is_named and context == (Literal(atom),):  # any other value tells of this one
            yield MentionKey(population, (attribute_node(atom),))
    yield TagReading(head, population, test)


def at_least(head: Atom, count: int, options: list[Atom]) -> Iterator[Definition]:
    if count == 1:
        yield from (Conjunction(Literal(head), (Literal(option),)) for option in options)
        return
    population = helper_atom("population", head)
    yield from (MentionKey(population, (option,)) for option in options)
    yield tally(head, population, ((Literal(option), 1) for option in options), count)


def refuting_rules(head: Literal, refutation: Refutation, population: Atom) -> Iterator[Definition]:
    """Yield a rule that concludes the head for each way of refuting."""
    for premises in refutation.ways:
        yield conjunction_rule(head, premises, population)
    for number, (count, options) in enumerate(refutation.counts):
        refuted = helper_atom(f"refuted {number}", head.atom)
        atoms = [option_atom(refuted, n) for n in range(len(options))]
        for atom, option in zip(atoms, options, strict=True):
            yield from refuting_rules(Literal(atom), option, population)
        yield from at_least(refuted, count, atoms)
        yield conjunction_rule(head, (Literal(refuted),), population)
