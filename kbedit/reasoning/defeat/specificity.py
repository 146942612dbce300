"""Whether one rule is about a narrower class than another."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from kbedit.conditions.alternatives import cases
from kbedit.conditions.domains import Domains
from kbedit.conditions.implication import Consequences, prerequisites, provisions, thresholds
from kbedit.conditions.intervals import Bound
from kbedit.conditions.situation import Situation
from kbedit.conditions.unification import Substitution, match, renaming_apart, unify
from kbedit.language.syntax.conditions import atoms_in, variables_in
from kbedit.language.syntax.substitution import substitute, substitute_all, substitute_atom
from kbedit.language.syntax.terms import (
    Atom,
    Conditions,
    Form,
    Literal,
    Signature,
    signature,
)
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.program.implicit_rules import implicit_rate
from kbedit.reasoning.program.kinds import PlainRule
from kbedit.reasoning.program.strata import Strata
from kbedit.walks import reachable

# Some of a nesting's rules, one to a bit. A thousand thresholds make half a million pairs.
RuleSet = int
EVERY_RULE: RuleSet = -1
_MOST_KEPT = 50_000  # classes of one predicate, of which some may have been edited away

# The premises that have evidence of their own, and so must follow by certain rules if at all.
Evidenced = frozenset[Signature]


@dataclass
class Nesting:
    """Which of some rules are about narrower classes than which.

    Among thresholds on one value, the strictest has the lowest bit.
    """

    rules: list[DirectedRule] = field(default_factory=list)
    bit: dict[DirectedRule, RuleSet] = field(default_factory=dict, compare=False)
    wider: dict[DirectedRule, RuleSet] = field(default_factory=dict)
    narrower: dict[DirectedRule, RuleSet] = field(default_factory=dict, compare=False)
    alike: list[RuleSet] = field(default_factory=list)  # their premises imply each other

    def add(self, rules: Iterable[DirectedRule]) -> RuleSet:
        """Give each rule a bit, and return those that had none."""
        first = len(self.rules)
        for rule in rules:
            if rule not in self.bit:
                self.bit[rule] = 1 << len(self.rules)
                self.rules.append(rule)
        return (1 << len(self.rules)) - (1 << first)

    def set_of(self, rules: Iterable[DirectedRule]) -> RuleSet:
        """Return the set of those that have a bit. None may be given twice."""
        return sum(self.bit.get(rule, 0) for rule in rules)

    def members(self, rules: RuleSet) -> Iterator[DirectedRule]:
        while rules:
            lowest = rules & -rules
            yield self.rules[lowest.bit_length() - 1]
            rules ^= lowest


def usual_conclusion(directed: DirectedRule) -> Literal | None:
    """Return what a rule concludes more often than not, if anything."""
    c, d = directed.evidence
    if not isinstance(directed.compiled, PlainRule) or max(c, d) <= 0.5 or implicit_rate(directed):
        return None
    return Literal(directed.conclusion, Form.TRUE if c > d else Form.FALSE)


class _Assumed(NamedTuple):
    cases: list[Consequences]  # what usually follows from each possible way to meet some premises
    head_values: Substitution  # what another rule's head's variables are called in them


@dataclass(eq=False)
class _Class:
    """The premises and head that some rules have in common."""

    rule: DirectedRule  # any one of them
    needs: frozenset[object]  # the predicates and constants in its premises
    may_give: frozenset[object]  # those in whatever could follow from them
    rungs: dict[int, Bound]  # its place on each ladder, by that ladder's number
    implies: dict[tuple["_Class", Evidenced], bool] = field(default_factory=dict)
    # By the other's head.
    assumed: dict[tuple[Atom, Evidenced], _Assumed | None] = field(default_factory=dict)


class _Known(NamedTuple):
    """The classes that have been met for one predicate."""

    usual: set[tuple[DirectedRule, Literal]]  # the rules by which one may imply another
    classes: dict[tuple[Atom, Conditions], _Class]  # by head and premises
    ladder_numbers: dict[Hashable, int]


def _ladders(classes: Collection[_Class]) -> list[list[_Class]]:
    """Group the classes that differ only in one threshold, from the strictest to the loosest."""
    sizes = Counter(number for each in classes for number in each.rungs)
    found: defaultdict[object, list[tuple[Bound, _Class]]] = defaultdict(list)
    for each in classes:
        number = max(each.rungs, key=sizes.__getitem__, default=-1)
        found[number if each.rungs else each].append((each.rungs.get(number, (0, False)), each))
    return [[c for _, c in sorted(ladder, key=lambda rung: rung[0])] for ladder in found.values()]


def _related(ladders: list[list[_Class]]) -> Iterator[tuple[list[_Class], list[_Class]]]:
    """Pair each ladder with those that might follow from it.

    Most have nothing in common, and an atom may have thousands. So each is filed under its rarest
    symbol, and compared only with those that may give all its symbols.
    """
    uses = Counter(symbol for ladder in ladders for symbol in ladder[0].needs)
    filed: defaultdict[object, list[list[_Class]]] = defaultdict(list)
    for ladder in ladders:
        filed[min(ladder[0].needs, key=uses.__getitem__, default=None)].append(ladder)
    for given in ladders:
        for symbol in filed.keys() & given[0].may_give:
            for other in filed[symbol]:
                if (other is not given or len(given) > 1) and other[0].needs <= given[0].may_give:
                    yield given, other


def _is_instance(narrow: Atom, wide: Atom) -> bool:
    return match(narrow, wide) is None and match(wide, narrow) is not None


class Specificity:
    """It is valid while the rules, which of them usually hold, and the domains stay the same.

    What `earlier` found of a predicate's classes is kept while the usual rules beneath it are.
    """

    def __init__(
        self,
        usual: Mapping[DirectedRule, Literal],
        strata: Strata,
        tick: Callable[[], None],
        domains: Domains,
        earlier: "Specificity | None" = None,
    ) -> None:
        self._domains = domains
        self.usual = usual
        self.concluded = {signature(literal.atom) for literal in usual.values()}
        self.strata = strata
        self._tick = tick
        # The usual rules that read each predicate, by the predicate that they conclude.
        self._readers: defaultdict[Signature, dict[Signature, list[DirectedRule]]]
        self._readers = defaultdict(dict)
        self._concluded: defaultdict[Signature, set[Atom]] = defaultdict(set)  # from a predicate
        self._usual_for: defaultdict[Signature, set[tuple[DirectedRule, Literal]]] = defaultdict(
            set
        )
        for rule in usual:
            self._usual_for[signature(rule.head)].add((rule, usual[rule]))
            for predicate in set(map(signature, atoms_in(rule.premises))):
                self._readers[predicate].setdefault(signature(rule.head), []).append(rule)
                self._concluded[predicate].add(rule.conclusion)
        self._closures: dict[tuple[Conditions, Signature, Evidenced], Consequences | None] = {}
        self._beneath: dict[Signature, set[Signature]] = {}
        self._classes: dict[DirectedRule, _Class] = {}
        self._known: dict[Signature, _Known] = {}
        self._earlier: dict[Signature, _Known] = {}
        if earlier and earlier._domains == domains:
            self._earlier = earlier._earlier | earlier._known

    def unsettled_since(self, earlier: "Specificity") -> set[Signature]:
        """Return the predicates that may now follow from other premises than they did."""
        differing = self.usual.items() ^ earlier.usual.items()
        redeclared = self._domains.changed_since(earlier._domains)
        return self._following({signature(literal.atom) for _, literal in differing} | redeclared)

    @cached_property
    def presumable(self) -> set[Signature]:
        """The predicates that may follow from others by a rule that is not certain."""
        uncertain = (r for r in self.usual if r.premises and not r.compiled.strength.is_certain)
        return self._following({signature(rule.conclusion) for rule in uncertain})

    def _following(self, predicates: set[Signature]) -> set[Signature]:
        """Return these predicates, and all that usually follow from them."""
        return set(reachable(predicates, lambda p: map(signature, self._concluded.get(p, ()))))

    def narrower_pairs(
        self, rules: Collection[DirectedRule]
    ) -> Iterator[tuple[DirectedRule, DirectedRule]]:
        """Yield each pair of a more and a less specific rule, among some for one predicate."""
        nesting = self.nesting(rules)
        for specific, wider in nesting.wider.items():
            yield from ((specific, general) for general in nesting.members(wider))

    def nesting(
        self, rules: Collection[DirectedRule], evidenced: Evidenced = frozenset()
    ) -> Nesting:
        """Return which of some rules for one predicate are about narrower classes than which."""
        alike: defaultdict[_Class, list[DirectedRule]] = defaultdict(list)
        for rule in rules:
            alike[self._classes.get(rule) or self._class_of(rule)].append(rule)
        found, ladders = Nesting(), _ladders(alike)
        own = {each: found.add(alike[each]) for ladder in ladders for each in ladder}
        implied, implying = self._implications(ladders, own, evidenced)
        for each in own:
            mutual = implied[each] & implying[each]
            wider, narrower = implied[each] ^ mutual, implying[each] ^ mutual
            for other in found.members(mutual ^ own[each]):
                wider |= found.bit[other] * _is_instance(each.rule.head, other.head)
                narrower |= found.bit[other] * _is_instance(other.head, each.rule.head)
            if mutual.bit_count() > 1:
                found.alike.append(mutual)
            found.wider |= dict.fromkeys(alike[each] if wider else (), wider)
            found.narrower |= dict.fromkeys(alike[each] if narrower else (), narrower)
        return found

    def _implications(
        self, ladders: list[list[_Class]], own: dict[_Class, RuleSet], evidenced: Evidenced
    ) -> tuple[dict[_Class, RuleSet], dict[_Class, RuleSet]]:
        """Return for each class the rules whose premises follow from its own, and the reverse.

        A looser rung implies no more than a stricter one, so two ladders are gone down together.
        """
        implied, implying = dict(own), dict(own)
        for given, other in _related(ladders):
            stricter = [0, *accumulate(map(own.__getitem__, given))]
            following, step = sum(map(own.__getitem__, other)), 0
            for rung in other:
                while step < len(given) and self._follows(given[step], rung, evidenced):
                    implied[given[step]] |= following
                    step += 1
                implying[rung] |= stricter[step]
                following ^= own[rung]
        return implied, implying

    def _known_of(self, head: Signature) -> _Known:
        if head not in self._known:
            beneath = (p for p in self.strata.beneath([head]) if self._is_beneath(p, head))
            usual = {each for predicate in beneath for each in self._usual_for.get(predicate, ())}
            known = self._earlier.get(head)
            is_valid = known and known.usual == usual and len(known.classes) < _MOST_KEPT
            self._known[head] = known if known and is_valid else _Known(usual, {}, {})
        return self._known[head]

    def _class_of(self, rule: DirectedRule) -> _Class:
        _, classes, numbers = self._known_of(signature(rule.head))
        found = classes.get((rule.head, rule.premises))
        if found is None:
            self._tick()
            top = self.strata.rank(signature(rule.head))

            def concluded_from(atom: Atom) -> Iterator[Atom]:
                heads = self._concluded.get(signature(atom), ())
                return (head for head in heads if self.strata.rank(signature(head)) <= top)

            # A constant in the head may stand in another rule's premises as a variable.
            needs = prerequisites(rule.premises, self._domains).difference(rule.head.args)
            following = reachable(atoms_in(rule.premises), concluded_from)
            may_give = {None, *rule.head.args, *provisions(rule.premises, following, self._domains)}
            places = {
                numbers.setdefault((rule.head, ladder), len(numbers)): place
                for ladder, place in thresholds(rule.premises)
            }
            found = _Class(rule, frozenset(needs), frozenset(may_give), places)
        self._classes[rule] = classes[rule.head, rule.premises] = found
        return found

    def _follows(self, given: _Class, other: _Class, evidenced: Evidenced) -> bool:
        if other is not given and (other, evidenced) not in given.implies:
            self._tick()
            given.implies[other, evidenced] = self._implies(given, other.rule, evidenced)
        return other is given or given.implies[other, evidenced]

    def _implies(self, given: _Class, other: DirectedRule, evidenced: Evidenced) -> bool:
        """Tell whether, for one conclusion, the other's premises follow from those of the class."""
        if (key := (other.head, evidenced)) not in given.assumed:
            given.assumed[key] = self._assume(given.rule, *key)
        if (assumed := given.assumed[key]) is None:
            return False
        return all(each.imply(other.premises, assumed.head_values) for each in assumed.cases)

    def _assume(self, rule: DirectedRule, head: Atom, evidenced: Evidenced) -> _Assumed | None:
        """Assume the rule's premises where its head is this one too, if it ever can be."""
        premises, unifier = rule.premises, {}
        if rule.head != head:
            apart = renaming_apart([*rule.compiled.variables, *variables_in(premises)])
            if (found := unify(substitute_atom(rule.head, apart), head)) is None:
                return None
            premises, unifier = substitute_all(substitute_all(premises, apart), found), found
        closures = (self._closure(case, signature(head), evidenced) for case in cases(premises))
        values = {each: unifier.get(each, each) for each in head.variables()}
        return _Assumed([each for each in closures if each], values)

    def _is_beneath(self, predicate: Signature, head: Signature) -> bool:
        """Tell whether the head's rules may rest on it, and so have it among their premises."""
        rank, top = self.strata.rank(predicate), self.strata.rank(head)
        if rank >= top:
            return rank == top and head in self.strata.recursive
        if head not in self._beneath:
            self._beneath[head] = self.strata.beneath([head])
        return predicate in self._beneath[head]

    def _closure(
        self, premises: Conditions, head: Signature, evidenced: Evidenced
    ) -> Consequences | None:
        """Return what usually follows from the premises, or None if they cannot hold."""
        if (key := (premises, head, evidenced)) not in self._closures:
            assumed = Consequences.of(premises, Situation(self._domains))
            if assumed is not None:
                held = atoms_in(premises)
                if evidenced:
                    self._derive(assumed, held, head, lambda r: r.compiled.strength.is_certain)
                self._derive(
                    assumed, held, head, lambda r: signature(r.conclusion) not in evidenced
                )
            self._closures[key] = assumed
        return self._closures[key]

    def _derive(
        self,
        assumed: Consequences,
        held: list[Atom],
        head: Signature,
        admits: Callable[[DirectedRule], bool],
    ) -> None:
        """Add what follows from the atoms held, by the usual rules that are admitted."""
        for atom in held:
            for concluded, readers in self._readers.get(signature(atom), {}).items():
                for reader in filter(admits, readers) if self._is_beneath(concluded, head) else ():
                    ways = assumed.ways(reader.premises, {})
                    derived = [substitute(self.usual[reader], way) for way in ways]
                    held += [literal.atom for literal in derived if assumed.add(literal)]
