"""Which premises have evidence of their own, beyond what usually follows from another premise.

Most smokers have a clear film, which makes smokers the narrower class only while this smoker's film
has not been seen. Only the premises of rates are judged so: a penguin that is seen to be a bird is
still an exception to the default for birds.
"""

from collections.abc import Callable, Container, Hashable, Iterator
from itertools import combinations

from kbedit.language.syntax.conditions import atoms_in
from kbedit.language.syntax.terms import Form, Signature, Term, signature
from kbedit.reasoning.defeat.precedence import Precedence, Ranking
from kbedit.reasoning.grounding.ground_rules import GroundLiteral, GroundRule
from kbedit.reasoning.grounding.relations import Instance, Node, Variant
from kbedit.reasoning.logic.forms import chance
from kbedit.reasoning.program.compiled_rules import DirectedRule, is_helper
from kbedit.reasoning.program.kinds import CompiledFact, PlainRule, ValueReading


class OwnEvidence:
    """A premise has its own if it is certain, has a fact, or two unrelated rules usually give it.

    `rules_of` gives the rules from which a node got its belief. It gives None for a variant whose
    belief was only supposed, which is judged by its original's supports and by no belief at all.
    """

    def __init__(
        self, precedence: Precedence, rules_of: Callable[[Node], list[GroundRule] | None]
    ) -> None:
        self._precedence = precedence
        self._rules_of = rules_of

    def ranking(self, plain: Ranking, rules: list[GroundRule], looping: Container[Node]) -> Ranking:
        """Return the ranking of these rules for the individual whom they are about."""
        live = (g for g in rules if g.directed.compiled.is_rate and g.simplified(looping))
        found = {p for ground in live for p in self._evidenced(ground, plain.presumed, looping)}
        return self._precedence.ranking(plain.rules, plain.presumed.intersection(found))

    def table_key(self, rules: list[GroundRule]) -> Hashable:
        """Return all that `ranking` would ask of the premises, if their beliefs were supposed."""
        premises = dict.fromkeys(premise for ground in rules for premise in ground.premises)
        return tuple(frozenset(self._by_supports(*premise)) for premise in premises)

    def _evidenced(
        self, ground: GroundRule, wanted: Container[Signature], looping: Container[Node]
    ) -> Iterator[Signature]:
        read = {(node.signature, node.args): node for _, node in ground.premises}
        for form, joined in _premises(ground.instance):
            # A premise that the rule no longer reads was certain.
            node = read.get((joined.signature, joined.args))
            if node is None or (node not in looping and self._is_certain(form, node)):
                yield joined.signature
                for compound in ground.directed.compounds:
                    if signature(compound.atom) == joined.signature:
                        yield from map(signature, atoms_in([compound.condition]))
            elif node not in looping and (node.signature in wanted or _is_compound(node)):
                yield from self._by_rules(form, node)

    def _is_certain(self, form: Form, node: Node) -> bool:
        is_supposed = isinstance(node, Variant) and self._rules_of(node) is None
        return not is_supposed and chance(form, node.belief) == 1

    def _by_rules(self, form: Form, node: Node) -> Iterator[Signature]:
        """Yield the node's predicate if it has evidence of its own, or those within a compound."""
        rules, value = self._rules_of(node), None
        if rules and isinstance(rules[0].directed.compiled, ValueReading):
            rules, value = self._rules_of(rules[0].premises[0][1]), node.args[-1]
        if rules is None:
            yield from self._by_supports(form, node)
        elif _is_compound(node):
            parts = (part for g in rules if not g.disabled for part in g.literals())
            for own, part in parts:
                if chance(own, part.belief):
                    yield from self._by_rules(own, part)
        elif self._is_certain(form, node) or self._is_own(
            [ground.directed for ground in rules if ground.simplified()], form, value
        ):
            yield node.signature

    def _by_supports(self, form: Form, node: Node) -> Iterator[Signature]:
        node, value = node.original if isinstance(node, Variant) else node, None
        supports = node.supports
        if supports and isinstance(supports[0][0].compiled, ValueReading):
            holder, *_ = supports[0][1:]
            supports, value = holder.supports, node.args[-1]
        possible = [each for each in supports if not any(map(_is_denied, _premises(each)))]
        if _is_compound(node):
            for part in (part for each in possible for part in _premises(each)):
                yield from self._by_supports(*part)
        elif self._is_own([instance[0] for instance in possible], form, value):
            yield node.signature

    def _is_own(self, rules: list[DirectedRule], form: Form, value: Term | None) -> bool:
        usual = []
        for rule in dict.fromkeys(rules):
            strength = max(_evidence(member, form, value) for member in rule.members)
            if strength and isinstance(rule.compiled, CompiledFact):
                return True
            if strength > 0.5 and isinstance(rule.compiled, PlainRule) and rule.premises:
                usual.append(rule)
        return any(self._are_unrelated(*pair) for pair in combinations(usual, 2))

    def _are_unrelated(self, one: DirectedRule, other: DirectedRule) -> bool:
        """Tell whether two rules read nothing in common, and neither's class holds the other's."""
        first, second = ({*map(signature, atoms_in(rule.premises))} for rule in (one, other))
        if not first.isdisjoint(second):
            return False
        nesting = self._precedence.specificity.nesting([one, other])
        return not (nesting.wider or nesting.alike)


def _premises(instance: Instance) -> Iterator[GroundLiteral]:
    return zip((literal.form for literal in instance[0].binders), instance[1:], strict=False)


def _is_compound(node: Node) -> bool:
    return is_helper(node.signature[0])


def _is_denied(premise: GroundLiteral) -> bool:
    """Tell whether a certain fact says the opposite."""
    form, node = premise
    facts = (each[0] for each in node.supports if isinstance(each[0].compiled, CompiledFact))
    return any(max(fact.evidence) == 1 and not _evidence(fact, form, None) for fact in facts)


def _evidence(rule: DirectedRule, form: Form, value: Term | None) -> float:
    """Return what a fact or rule gives to a premise about this value, or about a yes/no atom."""
    c, d = rule.evidence if rule.value == value else (0.0, rule.evidence[0])
    return c if form is Form.TRUE else d if form is Form.FALSE else max(c, d)
