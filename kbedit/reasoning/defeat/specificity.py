"""Whether one rule is about a narrower class than another."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product

from kbedit.language.syntax.conditions import atoms_in
from kbedit.language.syntax.substitution import substitute, substitute_atom
from kbedit.language.syntax.terms import (
    AtLeast,
    Atom,
    Condition,
    Form,
    Literal,
    Variable,
)
from kbedit.reasoning.defeat.assumptions import Assumptions
from kbedit.reasoning.logic.alternatives import cases
from kbedit.reasoning.logic.unification import match, renaming_apart, unify
from kbedit.reasoning.program.compiled_rules import DirectedRule, Signature, signature
from kbedit.reasoning.program.compounds import variables_of
from kbedit.reasoning.program.kinds import PlainRule
from kbedit.reasoning.program.strata import Strata
from kbedit.walks import reachable


def usual_conclusion(directed: DirectedRule) -> Literal | None:
    """What a rule concludes more often than not, if anything."""
    c, d = directed.evidence
    if not isinstance(directed.compiled, PlainRule) or max(c, d) <= 0.5:
        return None
    return Literal(directed.conclusion, Form.TRUE if c > d else Form.FALSE)


@dataclass(eq=False)
class _Class:
    """The premises and head that some rules have in common."""

    rule: DirectedRule  # any one of them
    needs: frozenset[object]  # the predicates and constants in its premises
    may_give: frozenset[object]  # those in whatever could follow from them
    implies: dict["_Class", bool] = field(default_factory=dict)


def _symbols(atoms: Iterable[Atom]) -> set[object]:
    return {s for a in atoms for s in (signature(a), *a.args) if not isinstance(s, Variable)}


class Specificity:
    """Valid while the rules, and which of them usually hold, stay the same."""

    def __init__(
        self, usual: Mapping[DirectedRule, Literal], strata: Strata, tick: Callable[[], None]
    ) -> None:
        self.usual = usual
        self.strata = strata
        self._tick = tick
        self._readers: defaultdict[Signature, list[DirectedRule]] = defaultdict(list)
        self._concluded: defaultdict[Signature, set[Atom]] = defaultdict(set)  # from a predicate
        for rule in usual:
            for predicate in set(map(signature, atoms_in(rule.premises))):
                self._readers[predicate].append(rule)
                self._concluded[predicate].add(rule.conclusion)
        self._closures: dict[tuple[tuple[Condition, ...], int], Assumptions] = {}
        self._classes: dict[object, _Class] = {}  # by rule, and by head and premises

    def narrower_pairs(
        self, rules: Collection[DirectedRule]
    ) -> Iterator[tuple[DirectedRule, DirectedRule]]:
        """Each (more specific, less specific) among rules for one predicate."""
        for specific, general, is_narrower in self.implications(rules):
            yield from product(specific, general) if is_narrower else ()

    def implications(
        self, rules: Collection[DirectedRule]
    ) -> Iterator[tuple[list[DirectedRule], list[DirectedRule], bool]]:
        """Rules, others whose premises follow from theirs, and whether the first are narrower.

        If they are not, the two are about one class.
        """
        alike: defaultdict[_Class, list[DirectedRule]] = defaultdict(list)
        for rule in rules:
            alike[self._classes.get(rule) or self._class_of(rule)].append(rule)
        # Most classes have nothing in common, and an atom may have thousands. So each is filed
        # under its rarest symbol, and compared only with those that may give all its symbols.
        uses = Counter(symbol for each in alike for symbol in each.needs)
        filed: defaultdict[object, list[_Class]] = defaultdict(list)
        for each in alike:
            filed[min(each.needs, key=uses.__getitem__, default=None)].append(each)
        for specific in alike:
            self._tick()
            if len(alike[specific]) > 1:
                yield alike[specific], alike[specific], False
            for symbol in filed.keys() & specific.may_give:
                for general in filed[symbol]:
                    may_follow = general is not specific and general.needs <= specific.may_give
                    if may_follow and self._follows(specific, general):
                        yield alike[specific], alike[general], self._is_narrower(specific, general)

    def _class_of(self, rule: DirectedRule) -> _Class:
        found = self._classes.get((rule.head, rule.premises))
        if found is None:
            top = self.strata.rank(signature(rule.head))

            def concluded_from(atom: Atom) -> Iterator[Atom]:
                heads = self._concluded.get(signature(atom), ())
                return (head for head in heads if self.strata.rank(signature(head)) <= top)

            premises = atoms_in(rule.premises)
            always = atoms_in(p for p in rule.premises if not isinstance(p, AtLeast))
            # A constant in the head may stand in another rule's premises as a variable.
            needs = _symbols(always).difference(rule.head.args)
            may_give = {None, *rule.head.args, *_symbols(reachable(premises, concluded_from))}
            found = _Class(rule, frozenset(needs), frozenset(may_give))
        self._classes[rule] = self._classes[rule.head, rule.premises] = found
        return found

    def _is_narrower(self, specific: _Class, general: _Class) -> bool:
        narrow, wide = specific.rule.head, general.rule.head
        return not self._follows(general, specific) or (
            match(narrow, wide) is None and match(wide, narrow) is not None
        )

    def _follows(self, given: _Class, other: _Class) -> bool:
        if other not in given.implies:
            self._tick()
            given.implies[other] = self._implies(given.rule, other.rule)
        return given.implies[other]

    def _implies(self, rule: DirectedRule, other: DirectedRule) -> bool:
        """Whether, for one conclusion, the other's premises follow from the rule's."""
        apart = renaming_apart([*rule.compiled.variables, *variables_of(rule.premises)])
        unifier = unify(substitute_atom(rule.head, apart), other.head)
        if unifier is None:
            return False
        premises = tuple(substitute(substitute(p, apart), unifier) for p in rule.premises)
        start = {v: unifier.get(v, v) for v in other.head.variables()}
        top = self.strata.rank(signature(rule.head))
        return all(self._closure(c, top).ways(other.premises, start) for c in cases(premises))

    def _closure(self, premises: tuple[Condition, ...], top: int) -> Assumptions:
        if (premises, top) not in self._closures:
            assumed = self._closures[premises, top] = Assumptions(premises)
            news = atoms_in(premises)
            for atom in news:
                for reader in self._readers.get(signature(atom), ()):
                    if self.strata.rank(signature(reader.head)) <= top:
                        ways = assumed.ways(reader.premises, {})
                        derived = [substitute(self.usual[reader], way) for way in ways]
                        news += [literal.atom for literal in derived if assumed.add(literal)]
        return self._closures[premises, top]
