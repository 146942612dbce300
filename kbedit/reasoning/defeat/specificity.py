"""Whether one rule is about a narrower class than another."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import product

from kbedit.language.syntax.conditions import comparisons, literals
from kbedit.language.syntax.substitution import substitute, substitute_atom
from kbedit.language.syntax.terms import Comparison, Condition, Form, Literal
from kbedit.reasoning.logic.comparisons import follows
from kbedit.reasoning.logic.unification import Substitution, match, renaming_apart, unify
from kbedit.reasoning.program.compiled_rules import DirectedRule, Signature, signature
from kbedit.reasoning.program.strata import Strata
from kbedit.walks import reachable


def usual_conclusion(directed: DirectedRule) -> Literal | None:
    """What a rule concludes more often than not, if anything."""
    c, d = directed.rates
    if not directed.compiled.is_ranked or max(c, d) <= 0.5:
        return None
    return Literal(directed.head, Form.TRUE if c > d else Form.FALSE)


class _Assumptions:
    """Some premises, with their variables standing for fixed individuals, and what follows."""

    def __init__(self, premises: Iterable[Condition]) -> None:
        self.comparisons = comparisons(premises)
        self.literals: defaultdict[Signature, dict[Literal, None]] = defaultdict(dict)

    def add(self, literal: Literal) -> bool:
        held = self.literals[signature(literal.atom)]
        if literal in held:
            return False
        held[literal] = None
        if literal.form in (Form.TRUE, Form.FALSE):
            held[Literal(literal.atom, Form.KNOWN)] = None
        return True

    def ways(self, premises: Sequence[Condition], start: Substitution) -> list[Substitution]:
        found = [start]
        for pattern, form in literals(premises):
            held = [
                lit.atom for lit in self.literals.get(signature(pattern), ()) if lit.form is form
            ]
            matches = (match(pattern, atom, way) for way in found for atom in held)
            found = [way for way in matches if way is not None]
        tests: list[Comparison] = comparisons(premises)
        return [
            way
            for way in found
            if all(follows(substitute(test, way), self.comparisons) for test in tests)
        ]


class Specificity:
    """Valid while the rules, and which of them usually hold, stay the same."""

    def __init__(
        self, usual: Mapping[DirectedRule, Literal], strata: Strata, tick: Callable[[], None]
    ) -> None:
        self.usual = usual
        self.strata = strata
        self._tick = tick
        self._readers: defaultdict[Signature, list[DirectedRule]] = defaultdict(list)
        for directed in usual:
            for predicate in {signature(lit.atom) for lit in literals(directed.premises)}:
                self._readers[predicate].append(directed)
        self._closures: dict[tuple[tuple[Condition, ...], int], _Assumptions] = {}
        self._verdicts: dict[tuple[DirectedRule, DirectedRule], bool] = {}

    def narrower_pairs(
        self, rules: Collection[DirectedRule]
    ) -> Iterator[tuple[DirectedRule, DirectedRule]]:
        """Each (more specific, less specific) among rules for one predicate."""
        # Most rules have nothing in common, and an atom may have thousands: compare only those
        # whose predicates follow.
        alike: defaultdict[object, list[DirectedRule]] = defaultdict(list)
        for rule in rules:
            alike[rule.head, rule.premises].append(rule)
        by_first_premise: defaultdict[Signature, list[list[DirectedRule]]] = defaultdict(list)
        for group in alike.values():
            by_first_premise[signature(literals(group[0].premises)[0].atom)].append(group)
        for specific in alike.values():
            may_follow = dict.fromkeys(self._predicates_that_may_follow(specific[0]))
            for predicate in may_follow:
                for general in by_first_premise.get(predicate, ()):
                    self._tick()
                    needed = (signature(each.atom) for each in literals(general[0].premises))
                    if general is specific or not all(each in may_follow for each in needed):
                        continue
                    if self._is_narrower(specific[0], general[0]):
                        yield from product(specific, general)

    def _predicates_that_may_follow(self, rule: DirectedRule) -> list[Signature]:
        top = self.strata.rank(signature(rule.head))

        def concluded_from(predicate: Signature) -> Iterator[Signature]:
            heads = (signature(reader.head) for reader in self._readers.get(predicate, ()))
            return (head for head in heads if self.strata.rank(head) <= top)

        return reachable((signature(lit.atom) for lit in literals(rule.premises)), concluded_from)

    def _is_narrower(self, specific: DirectedRule, general: DirectedRule) -> bool:
        pair = specific, general
        if pair not in self._verdicts:
            self._verdicts[pair] = self._implies(specific, general) and (
                not self._implies(general, specific)
                or (
                    match(specific.head, general.head) is None
                    and match(general.head, specific.head) is not None
                )
            )
        return self._verdicts[pair]

    def _implies(self, rule: DirectedRule, other: DirectedRule) -> bool:
        """Whether, for one conclusion, the other's premises follow from the rule's."""
        apart = renaming_apart(rule.compiled.variables)
        unifier = unify(substitute_atom(rule.head, apart), other.head)
        if unifier is None:
            return False
        premises = tuple(substitute(substitute(p, apart), unifier) for p in rule.premises)
        start = {v: unifier.get(v, v) for v in other.head.variables()}
        top = self.strata.rank(signature(rule.head))
        return bool(self._closure(premises, top).ways(other.premises, start))

    def _closure(self, premises: tuple[Condition, ...], top: int) -> _Assumptions:
        if (premises, top) not in self._closures:
            assumed = self._closures[premises, top] = _Assumptions(premises)
            news = [literal for literal in literals(premises) if assumed.add(literal)]
            for literal in news:
                for reader in self._readers.get(signature(literal.atom), ()):
                    if self.strata.rank(signature(reader.head)) <= top:
                        ways = assumed.ways(reader.premises, {})
                        derived = [substitute(self.usual[reader], way) for way in ways]
                        news += filter(assumed.add, derived)
        return self._closures[premises, top]
