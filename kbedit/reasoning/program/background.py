"""What the other rules of a base say of a class's premises: their chances and consequences."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, cached_property, partial

from kbedit.conditions.implication import Consequences
from kbedit.conditions.logic import ConditionLogic
from kbedit.conditions.situation import Situation
from kbedit.conditions.unification import match
from kbedit.language.syntax.conditions import atoms_in
from kbedit.language.syntax.substitution import substitute
from kbedit.language.syntax.terms import (
    Atom,
    Conditions,
    Form,
    Literal,
    Signature,
    Variable,
    signature,
)
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.program.scales import Cells, ListScale, Scale, Topic, Ways, read_test

_Reader = Callable[[Conditions, frozenset[Variable]], tuple[Topic, Ways]]


class Background:
    """What `earlier` worked out is kept, unless the certain rules or declarations differ."""

    def __init__(
        self, rules: Iterable[DirectedRule], logic: ConditionLogic, earlier: "Background | None"
    ) -> None:
        self._base_rates: defaultdict[Signature, list[DirectedRule]] = defaultdict(list)
        certain = []
        for rule in rules:
            if not (rule.premises or rule.exceptions):
                self._base_rates[signature(rule.conclusion)].append(rule)
            elif rule.compiled.strength.is_certain:
                certain.append(rule)
        self.logic: ConditionLogic = logic
        self.read_test: _Reader = cache(partial(read_test, logic=logic))
        self.implications: Implications = Implications(frozenset(certain), logic)
        if earlier and earlier.logic == logic:
            self.logic, self.read_test = earlier.logic, earlier.read_test
            if earlier.implications.rules == self.implications.rules:
                self.implications = earlier.implications

    def base_rate(self, atom: Atom) -> DirectedRule | None:
        """Return the narrowest that is written, which is the one with the most trials."""
        rules = self._base_rates.get(signature(atom), ())
        fitting = (rule for rule in rules if match(rule.conclusion, atom) is not None)
        return min(fitting, key=_written_width, default=None)

    def is_variable(self, scale: Scale) -> bool:
        """Tell whether a base rate gives the topic's answers their chances."""
        atoms = scale.topic.atoms
        is_simple = len(atoms) == 1 and not scale.topic.conditions
        return is_simple and signature(atoms[0]) in self._base_rates

    def shares(self, scale: Scale, cells: Cells) -> list[tuple[DirectedRule, bool]]:
        """Return the base rates that add up to the cells, or with False, that of all the others."""
        if not self.is_variable(scale):
            return []
        [atom] = scale.topic.atoms
        sides = [(atom, cells == 2)] if scale.topic.kind == "atom" else []
        for side, is_inside in (cells, True), (scale.every ^ cells, False):
            values = (scale.values_in(side) or []) if isinstance(scale, ListScale) else []
            rated = all(self.base_rate(atom.with_value(value)) for value in values)
            if not sides and rated and (is_inside or len(values) == 1):
                sides = [(atom.with_value(value), is_inside) for value in values]
        return [(rule, is_inside) for each, is_inside in sides if (rule := self.base_rate(each))]


class Implications:
    """What follows from some premises by certain rules."""

    def __init__(self, rules: frozenset[DirectedRule], logic: ConditionLogic) -> None:
        self.rules, self._logic = rules, logic
        self.consequences = cache(self._consequences)
        self.implies = cache(self._implies)

    @cached_property
    def _readers(self) -> dict[Signature, list[DirectedRule]]:
        found: defaultdict[Signature, list[DirectedRule]] = defaultdict(list)
        for rule in sorted(self.rules, key=lambda rule: rule.order):
            for predicate in set(map(signature, atoms_in(rule.premises))):
                found[predicate].append(rule)
        return dict(found)

    def leads_on(self, scale: Scale) -> bool:
        return any(signature(atom) in self._readers for atom in scale.topic.atoms)

    def _implies(
        self, given: Conditions, wanted: Conditions, subjects: frozenset[Variable]
    ) -> bool:
        known, concluded = self.consequences(given)
        held = {*map(signature, atoms_in(given)), *concluded}
        if known is None or held.isdisjoint(map(signature, atoms_in(wanted))):
            return False
        return known.imply(wanted, {each: each for each in subjects})

    def _consequences(self, premises: Conditions) -> tuple[Consequences | None, set[Signature]]:
        """Return what follows by certain rules, and the predicates that those conclude."""
        known, concluded = Consequences.of(premises, Situation(self._logic.domains)), set()
        news = atoms_in(premises)
        for atom in news:
            for rule in self._readers.get(signature(atom), ()) if known else ():
                head = Literal(rule.conclusion, Form.TRUE if rule.evidence[0] else Form.FALSE)
                for way in known.ways(rule.premises, {}) if known else ():
                    if known and known.add(literal := substitute(head, way)):
                        news.append(literal.atom)
                        concluded.add(signature(literal.atom))
        return known, concluded


def _written_width(rule: DirectedRule) -> tuple[float, int, object]:
    stated, counts = rule.compiled.strength
    return (stated.width if stated else 1.0), -(counts.trials if counts else 0), rule.order
