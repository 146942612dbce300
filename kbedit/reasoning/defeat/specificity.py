"""Whether one rule is about a narrower class than another."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import accumulate

from kbedit.conditions.alternatives import cases
from kbedit.conditions.unification import match, renaming_apart, unify
from kbedit.language.syntax.conditions import atoms_in, variables_in
from kbedit.language.syntax.substitution import substitute, substitute_atom
from kbedit.language.syntax.terms import (
    AtLeast,
    Atom,
    Condition,
    Form,
    Literal,
    Signature,
    Variable,
    signature,
)
from kbedit.reasoning.defeat.assumptions import Assumptions
from kbedit.reasoning.defeat.ladders import Looseness, rungs
from kbedit.reasoning.defeat.nesting import Nesting, RuleSet
from kbedit.reasoning.program.compiled_rules import DirectedRule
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
    rungs: dict[int, Looseness]  # its place on each ladder, by that ladder's number
    implies: dict["_Class", bool] = field(default_factory=dict)


def _ladders(classes: Collection[_Class]) -> list[list[_Class]]:
    """Each from the strictest to the loosest. A class with no threshold is one by itself."""
    sizes = Counter(number for each in classes for number in each.rungs)
    found: defaultdict[object, list[tuple[Looseness, _Class]]] = defaultdict(list)
    for each in classes:
        number = max(each.rungs, key=sizes.__getitem__, default=-1)
        found[number if each.rungs else each].append((each.rungs.get(number, (0, False)), each))
    return [[c for _, c in sorted(ladder, key=lambda rung: rung[0])] for ladder in found.values()]


def _related(ladders: list[list[_Class]]) -> Iterator[tuple[list[_Class], list[_Class]]]:
    """Each ladder with those that might follow from it.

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


def _symbols(atoms: Iterable[Atom]) -> set[object]:
    return {s for a in atoms for s in (signature(a), *a.args) if not isinstance(s, Variable)}


def _is_instance(narrow: Atom, wide: Atom) -> bool:
    return match(narrow, wide) is None and match(wide, narrow) is not None


class Specificity:
    """Valid while the rules, and which of them usually hold, stay the same."""

    def __init__(
        self, usual: Mapping[DirectedRule, Literal], strata: Strata, tick: Callable[[], None]
    ) -> None:
        self.usual = usual
        self.strata = strata
        self._tick = tick
        # The usual rules that read each predicate, by the predicate that they conclude.
        self._readers: defaultdict[Signature, dict[Signature, list[DirectedRule]]]
        self._readers = defaultdict(dict)
        self._concluded: defaultdict[Signature, set[Atom]] = defaultdict(set)  # from a predicate
        for rule in usual:
            for predicate in set(map(signature, atoms_in(rule.premises))):
                self._readers[predicate].setdefault(signature(rule.head), []).append(rule)
                self._concluded[predicate].add(rule.conclusion)
        self._closures: dict[tuple[tuple[Condition, ...], Signature], Assumptions] = {}
        self._beneath: dict[Signature, set[Signature]] = {}
        self._classes: dict[object, _Class] = {}  # by rule, and by head and premises
        self._ladder_numbers: dict[Hashable, int] = {}

    def unsettled_since(self, earlier: "Specificity") -> set[Signature]:
        """The predicates that may now follow from other premises than they did."""
        differing = self.usual.items() ^ earlier.usual.items()
        return set(
            reachable(
                {signature(literal.atom) for _, literal in differing},
                lambda predicate: map(signature, self._concluded.get(predicate, ())),
            )
        )

    def narrower_pairs(
        self, rules: Collection[DirectedRule]
    ) -> Iterator[tuple[DirectedRule, DirectedRule]]:
        """Each (more specific, less specific) among rules for one predicate."""
        nesting = self.nesting(rules)
        for specific, wider in nesting.wider.items():
            yield from ((specific, general) for general in nesting.members(wider))

    def nesting(self, rules: Collection[DirectedRule]) -> Nesting:
        """Of some rules for one predicate."""
        alike: defaultdict[_Class, list[DirectedRule]] = defaultdict(list)
        for rule in rules:
            alike[self._classes.get(rule) or self._class_of(rule)].append(rule)
        found, ladders = Nesting(), _ladders(alike)
        own = {each: found.add(alike[each]) for ladder in ladders for each in ladder}
        implied, implying = self._implications(ladders, own)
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
        self, ladders: list[list[_Class]], own: dict[_Class, RuleSet]
    ) -> tuple[dict[_Class, RuleSet], dict[_Class, RuleSet]]:
        """For each class, the rules whose premises follow from its own, and the reverse.

        A looser rung implies no more than a stricter one, so two ladders are gone down together.
        """
        implied, implying = dict(own), dict(own)
        for given, other in _related(ladders):
            stricter = [0, *accumulate(map(own.__getitem__, given))]
            following, step = sum(map(own.__getitem__, other)), 0
            for rung in other:
                while step < len(given) and self._follows(given[step], rung):
                    implied[given[step]] |= following
                    step += 1
                implying[rung] |= stricter[step]
                following ^= own[rung]
        return implied, implying

    def _class_of(self, rule: DirectedRule) -> _Class:
        found = self._classes.get((rule.head, rule.premises))
        if found is None:
            self._tick()
            top = self.strata.rank(signature(rule.head))

            def concluded_from(atom: Atom) -> Iterator[Atom]:
                heads = self._concluded.get(signature(atom), ())
                return (head for head in heads if self.strata.rank(signature(head)) <= top)

            premises = atoms_in(rule.premises)
            always = atoms_in(p for p in rule.premises if not isinstance(p, AtLeast))
            # A constant in the head may stand in another rule's premises as a variable.
            needs = _symbols(always).difference(rule.head.args)
            may_give = {None, *rule.head.args, *_symbols(reachable(premises, concluded_from))}
            numbers = self._ladder_numbers
            places = {numbers.setdefault(key, len(numbers)): place for key, place in rungs(rule)}
            found = _Class(rule, frozenset(needs), frozenset(may_give), places)
        self._classes[rule] = self._classes[rule.head, rule.premises] = found
        return found

    def _follows(self, given: _Class, other: _Class) -> bool:
        if other not in given.implies:
            self._tick()
            given.implies[other] = self._implies(given.rule, other.rule)
        return given.implies[other]

    def _implies(self, rule: DirectedRule, other: DirectedRule) -> bool:
        """Whether, for one conclusion, the other's premises follow from the rule's."""
        apart = renaming_apart([*rule.compiled.variables, *variables_in(rule.premises)])
        unifier = unify(substitute_atom(rule.head, apart), other.head)
        if unifier is None:
            return False
        premises = tuple(substitute(substitute(p, apart), unifier) for p in rule.premises)
        start = {v: unifier.get(v, v) for v in other.head.variables()}
        head = signature(rule.head)
        return all(self._closure(c, head).ways(other.premises, start) for c in cases(premises))

    def _is_beneath(self, predicate: Signature, head: Signature) -> bool:
        """Whether the head's rules may rest on it. Nothing else can be among their premises."""
        rank, top = self.strata.rank(predicate), self.strata.rank(head)
        if rank >= top:
            return rank == top and head in self.strata.recursive
        if head not in self._beneath:
            self._beneath[head] = self.strata.beneath([head])
        return predicate in self._beneath[head]

    def _closure(self, premises: tuple[Condition, ...], head: Signature) -> Assumptions:
        if (premises, head) not in self._closures:
            assumed = self._closures[premises, head] = Assumptions(premises)
            news = atoms_in(premises)
            for atom in news:
                for concluded, readers in self._readers.get(signature(atom), {}).items():
                    for reader in readers if self._is_beneath(concluded, head) else ():
                        ways = assumed.ways(reader.premises, {})
                        derived = [substitute(self.usual[reader], way) for way in ways]
                        news += [literal.atom for literal in derived if assumed.add(literal)]
        return self._closures[premises, head]
