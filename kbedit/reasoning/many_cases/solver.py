"""Choose the way to find a goal's belief in many cases at once, if the base allows one."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from kbedit.bayes.network import variable_of
from kbedit.bayes.posterior import posteriors, still_possible
from kbedit.belief.ranges import FALSE, TRUE, UNKNOWN, Range
from kbedit.conditions.tags import passes_tag
from kbedit.language.syntax.conditions import atoms_in, flattened, tested_in
from kbedit.language.syntax.model_statements import is_boolean
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Fact, Rule, Statement, Subject
from kbedit.language.syntax.terms import Atom, Constant, TagTest, Variable, signature
from kbedit.progress import Progress
from kbedit.reasoning.defeat.classes import YES_NO, Frame
from kbedit.reasoning.many_cases.columns import (
    ManyBeliefs,
    Places,
    Stated,
    Way,
    findings_of,
    grouped,
    grouped_by,
)
from kbedit.reasoning.many_cases.rates import ManyRates
from kbedit.reasoning.many_cases.signs import ManySigns
from kbedit.reasoning.program.links import states_its_conclusion
from kbedit.reasoning.reasoner import Reasoner
from kbedit.walks import reachable

_FEWEST = 4  # cases that are worth a network of their own
_VALUE = Variable("value")


class ManyCases:
    """Serves a probability model by itself, or a base of rates, in which no case can be at fault.

    Beside rates there may be certain rules that state signs, as a temperature states a fever.
    Any rules may stand on top, if they read the rest only through tests of tags.
    """

    def __init__(self, statements: Sequence[Statement], subject: Constant, progress: Progress):
        rules = [each for each in statements if isinstance(each, Rule)]
        self.on_top = _joined_to_tags(rules)  # the predicates of the rules on top
        top = {rule for rule in rules if not self.on_top.isdisjoint(_predicates(rule))}
        self._tests = {t for r in top for t in _tag_tests(r) if t.atom.predicate not in self.on_top}
        statements = [each for each in statements if each not in top]
        rules = [each for each in rules if each not in top]
        certain = {each for each in rules if each.strength.is_certain}
        self._subject = subject
        self._reasoner = Reasoner((s for s in statements if s not in certain), progress=progress)
        others = (each for each in statements if not isinstance(each, Rule))
        self._stating = Reasoner([*others, *certain], progress=progress) if certain else None
        self._read: set[str] = set()
        self._causes: defaultdict[str, set[str]] = defaultdict(set)  # of what rates conclude
        self._readings: defaultdict[Atom, set[str]] = defaultdict(set)  # of what is stated
        for rule in rules:
            read = {atom.predicate for atom in atoms_in(rule.conditions())}
            for atom, _ in rule.conclusions:
                if rule in certain:
                    self._readings[self._about_the_subject(atom)] |= read
                else:
                    self._causes[atom.predicate] |= read
                    self._read |= read
        stated = {atom.predicate for atom in self._readings}
        readings = set().union(*self._readings.values())
        stating = self._stating.directed_rules() if self._stating else ()
        self._facts = {s.atom.predicate for s in statements if isinstance(s, Fact)}
        self._is_plain = (
            not self._reasoner.settings.c1
            and not any(isinstance(each, Score) for each in statements)
            and all(map(_is_simple, rules))
            and all(rule in certain or rule.strength.is_rate for rule in rules)
            and stated.isdisjoint(self._read | readings)
            and readings.isdisjoint(self._causes)
            and not ((rules or top) and self._reasoner.model)
            and all(len({atom.args[:1] for atom in rule.atoms()}) == 1 for rule in certain | top)
            and all(states_its_conclusion(rule) for _, rule in stating)
        )
        self._rates: dict[Atom, ManyRates] = {}

    def beliefs(
        self, goal: Atom, columns: Sequence[Stated], count: int, only_best: bool = False
    ) -> ManyBeliefs | None:
        """An attribute's `goal` has a variable for the value.

        With `only_best`, the ranges of all but the value with the highest middle may be left out.
        """
        if not self._is_plain or any(map(self._may_clash, columns)):
            return None
        if self._reasoner.model:
            return self._by_model(goal, columns, count)
        names = {each.name for each in columns}
        stated = {atom.predicate for atom in self._readings}
        frame = self._frame(goal)
        if frame is None or goal.predicate in stated or not stated.isdisjoint(names):
            return None
        premises = self._causes.get(goal.predicate, set())
        if goal.predicate in self._read or not premises.isdisjoint(self._causes):
            return self._by_signs(goal, frame, columns, count, only_best)
        if stated or not names.isdisjoint(self._causes):
            return None
        if goal not in self._rates:
            self._rates[goal] = ManyRates(self._reasoner, self._subject, goal, frame)
        return self._rates[goal].beliefs(columns, count)

    def kinds_on_top(self, columns: Sequence[Stated], count: int) -> tuple[Places, Places] | None:
        """Group the cases that the rules on top cannot tell apart. An unsolved one stands alone."""
        keys = [each.codes for each in columns if each.name in self.on_top]
        solve = cache(lambda atom: self.beliefs(atom, columns, count))
        for test in self._tests:
            if not (found := solve(self._about_the_subject(test.atom))):
                return None
            keys.append(np.where(found.is_solved, -1, np.arange(count)))
            value = test.atom.args[-1] if found.frame is not YES_NO else _VALUE
            for own, lows, highs in zip(found.frame, found.lows, found.highs, strict=False):
                if own == value or isinstance(value, Variable):
                    spans = map(Range, lows.tolist(), highs.tolist())
                    keys.append(np.array([passes_tag(test, span) for span in spans]))
        return grouped(keys, count) if self._is_plain else None

    def _about_the_subject(self, atom: Atom) -> Atom:
        return Atom(atom.predicate, (self._subject, _VALUE)[: len(atom.args)])

    def _may_clash(self, column: Stated) -> bool:
        """Whether it is about nobody, and the base has facts of its own."""
        atoms = (each.literal.atom for way in column.ways for each in way)
        return column.name in self._facts and any(a.args[:1] != (self._subject,) for a in atoms)

    def _frame(self, goal: Atom) -> Frame | None:
        domain = self._reasoner.rulebook.attributes.domains.get(signature(goal))
        if domain is None:
            return None if goal.variables() else YES_NO
        frame = tuple(dict.fromkeys(domain.values))
        is_fixed = not domain.is_open and len(frame) > 1 and len(goal.variables()) == 1
        return frame if is_fixed else None

    def _by_model(self, goal: Atom, columns: Sequence[Stated], count: int) -> ManyBeliefs | None:
        model, name = self._reasoner.model, variable_of(goal)
        assert model is not None
        if model.observations or self._facts or name not in model.variables:
            return None
        observed = {}
        for column in (each for each in columns if each.name in model.variables):
            ways = [[each.literal for each in way] for way in column.ways]
            allowed = still_possible(model.network, column.name, ways)
            observed[column.name] = allowed.take(column.codes, axis=1)
        if not observed:
            return None
        chances, is_solved = posteriors(model.network, name, observed, self._reasoner.progress)
        frame: Frame = model.variables[name]
        if is_boolean(model.variables[name]):
            frame, chances = YES_NO, chances[[model.network.locate(goal)[1]]]
        return ManyBeliefs(frame, chances, chances, chances, is_solved)

    def _by_signs(
        self, goal: Atom, frame: Frame, columns: Sequence[Stated], count: int, only_best: bool
    ) -> ManyBeliefs | None:
        """Each kind of case has a network of its own, but for the signs on which nothing rests."""
        signs = [c for c in columns if c.name in self._causes and c.name not in self._read]
        others = [c for c in columns if c.name in self._read]
        is_sound = np.ones(count, bool)
        for atom, readings in self._readings.items():
            sign, is_sure = self._stated(atom, [c for c in columns if c.name in readings], count)
            signs += [sign] * (sign.name in self._causes)
            is_sound &= is_sure
        found = ManyBeliefs.unsolved(frame, 1 if frame is YES_NO else len(frame), count)
        solver = ManySigns(self._reasoner, self._subject, goal, frame)
        firsts, kinds = grouped_by(others, count)
        for kind in np.flatnonzero(np.bincount(kinds) >= _FEWEST):
            cases = np.flatnonzero((kinds == kind) & is_sound)
            given, some = findings_of(others, firsts[kind]), [each.of(cases) for each in signs]
            if own := solver.beliefs(given, some, len(cases), only_best):
                found.put(cases, *own[1:])
        return found

    def _stated(
        self, pattern: Atom, columns: Sequence[Stated], count: int
    ) -> tuple[Stated, np.ndarray]:
        """Return what certain rules state of a sign, and the cases where that is all or nothing."""
        reasoner, (firsts, kinds) = self._stating, grouped_by(columns, count)
        assert reasoner is not None
        ways: list[Way] = []
        is_sure = []
        for case in firsts:
            reasoner.open_case([Subject(self._subject), *findings_of(columns, case)])
            beliefs = {atom: reasoner.belief(atom) for atom in reasoner.matching(pattern)}
            wanted = (TRUE,) if pattern.variables() else (TRUE, FALSE)
            ways.append(tuple(Fact(a, b == TRUE) for a, b in beliefs.items() if b in wanted))
            is_sure.append(len(ways[-1]) == 1 or set(beliefs.values()) <= {UNKNOWN})
        return Stated(pattern.predicate, ways, kinds), np.array(is_sure)[kinds]


def _tag_tests(rule: Rule) -> list[TagTest]:
    return [each for each in flattened(rule.conditions()) if isinstance(each, TagTest)]


def _predicates(rule: Rule) -> set[str]:
    """Return what it concludes, and what it reads other than through a tag."""
    parts = (each for each in flattened(rule.conditions()) if not isinstance(each, TagTest))
    return {atom.predicate for atom in atoms_in([*parts, *rule.conclusions])}


def _joined_to_tags(rules: list[Rule]) -> set[str]:
    """Return the predicates of the rules that test tags, and of all that share any with those."""
    first = [name for rule in filter(_tag_tests, rules) for name in _predicates(rule)]
    beside: defaultdict[str, set[str]] = defaultdict(set)
    for own in map(_predicates, rules if first else ()):
        for name in own:
            beside[name] |= own
    return set(reachable(first, beside.__getitem__))


def _is_simple(rule: Rule) -> bool:
    """Whether it has one conclusion, and waits for no other rule and for no finished belief."""
    waits = rule.derivations or rule.is_otherwise or tested_in(rule.conditions())
    return len(rule.conclusions) == 1 and not waits
