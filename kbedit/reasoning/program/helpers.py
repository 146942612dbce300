"""The helper rules in force, for the rules and scores in force."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator
from typing import assert_never

from kbedit.conditions.domains import Domains
from kbedit.conditions.unification import renaming_apart, unify
from kbedit.language.syntax.conditions import computes_a_value
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Statement
from kbedit.language.syntax.substitution import substitute_atom
from kbedit.language.syntax.terms import (
    AtLeast,
    ScoreTest,
    ScoreTotal,
    Signature,
    TagTest,
    signature,
)
from kbedit.reasoning.program.compiled_rules import CompiledRule, DirectedRule
from kbedit.reasoning.program.helper_rules import (
    Definition,
    HelperRule,
    compile_helper,
    definitions_of_count,
    definitions_of_tag,
)
from kbedit.reasoning.program.kinds import Constraint, MentionRule
from kbedit.reasoning.program.otherwise import RulingOut
from kbedit.reasoning.program.scores import CompiledScore
from kbedit.walks import components


class Helpers:
    """The helper rules. One that `earlier` had stays the same object, and is not grounded again."""

    def __init__(
        self,
        rules: Iterable[DirectedRule] = (),
        statements: Collection[Statement] = (),
        attributes: Container[Signature] = (),
        refused: Container[CompiledRule] = (),
        earlier: "Helpers | None" = None,
    ) -> None:
        self._attributes, domains = attributes, Domains(statements)
        if earlier and earlier._attributes is not attributes:
            earlier = None
        compiled = earlier.scores.values() if earlier else ()
        kept = {each.score: each for each in compiled if each.domains == domains}
        # Two scores of one name are an error, and the first counts.
        stated = sorted((s for s in statements if isinstance(s, Score)), key=str, reverse=True)
        self.scores: dict[Signature, CompiledScore] = {
            signature(score.head): kept.get(score) or CompiledScore(score, domains)
            for score in stated
        }
        self._compiled: dict[Definition, HelperRule | MentionRule] = {}
        self._earlier: dict[Definition, HelperRule | MentionRule] = (
            earlier._compiled if earlier else {}
        )
        rules = list(rules)
        self._due = sorted((rule for rule in rules if rule.compounds), key=lambda rule: rule.order)
        for score in self.scores.values():
            if score not in refused:
                self._define(score.definitions, score)
        self.ruling_out = RulingOut(rules, statements, domains)
        for definition, origin in self.ruling_out.definitions:
            self._define([definition], origin)
        defined = set()
        for rule in self._due:
            for condition, atom, contexts in rule.compounds:
                match condition:
                    case ScoreTest() | ScoreTotal():
                        read = self.scores.get(signature(condition.atom))
                        if read and read not in refused:
                            self._define(read.readings(condition, contexts), read)
                    case AtLeast():
                        if atom.predicate not in defined:
                            defined.add(atom.predicate)
                            self._define(
                                definitions_of_count(condition, atom, contexts), rule.compiled
                            )
                    case TagTest():
                        if atom.predicate not in defined:
                            defined.add(atom.predicate)
                            found = definitions_of_tag(condition, atom, contexts, attributes)
                            self._define(found, rule.compiled)
                    case _:
                        assert_never(condition)
        self._earlier = {}
        self.directed_rules = [each.directed for each in self._compiled.values()]

    def _define(self, definitions: Iterable[Definition], origin: CompiledRule) -> None:
        for definition in definitions:
            if definition not in self._compiled:
                helper = self._compiled[definition] = self._earlier.get(
                    definition
                ) or compile_helper(definition, origin)
                helper.origin = origin
                self._due.append(helper.directed)


def recursive_arithmetic_rules(rules: list[DirectedRule]) -> Iterator[DirectedRule]:
    """Yield the rules that compute a value from their own conclusion, which the checks report."""
    computing = [r for r in rules if r.tests and computes_a_value(r.tests)]
    concluding = defaultdict(list)
    for rule in rules if computing else ():
        if not isinstance(rule.compiled, Constraint | MentionRule):
            concluding[signature(rule.conclusion)].append(rule)

    def feeders(rule: DirectedRule) -> Iterator[DirectedRule]:
        for atom, _ in rule.binders:
            apart = substitute_atom(atom, renaming_apart(atom.variables()))
            others = concluding[signature(atom)]
            yield from (other for other in others if unify(apart, other.conclusion) is not None)

    for members in components(computing, feeders):
        if len(members) > 1 or members[0] in feeders(members[0]):
            yield from (rule for rule in members if rule in computing)
