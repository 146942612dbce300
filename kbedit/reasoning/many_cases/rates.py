"""Pooling for many cases at once, where each rate surely applies to a case or surely does not.

Cases differ far more often than the few columns that one rate reads, so the reasoner is asked only
which rates apply to each kind of cell. Defeat is then worked out once, with a bit for each case.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from kbedit.belief.ranges import Belief, Range
from kbedit.belief.rates import as_sums, spanned, weigh
from kbedit.belief.values import Choice
from kbedit.language.syntax.conditions import atoms_in
from kbedit.language.syntax.diagnostics import errors_among
from kbedit.language.syntax.statements import Subject
from kbedit.language.syntax.terms import Atom, Constant, signature
from kbedit.reasoning.defeat.by_world import Overriding, Pooling
from kbedit.reasoning.defeat.classes import YES_NO, Frame
from kbedit.reasoning.defeat.precedence import Ranking
from kbedit.reasoning.defeat.weighing import Hierarchy, pool
from kbedit.reasoning.many_cases.columns import (
    ManyBeliefs,
    Stated,
    Way,
    findings_of,
    grouped,
    grouped_by,
)
from kbedit.reasoning.program.compiled_rules import DirectedRule, attribute_node
from kbedit.reasoning.program.kinds import PlainRule
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.worlds.sets import Sides, Worlds

Flags = NDArray[np.bool_]
_ENDLESS = 1e290  # stands for an error with no bound, since 0 times infinity is not a number
_FEW_KINDS = 100
_OVERHEAD = 10  # to open any case costs about as much as this many findings
_MOST_KEPT = 20_000


class _Cases(Worlds):
    def __init__(self, count: int) -> None:
        self.count, self.never, self.always = count, 0, (1 << count) - 1

    def both(self, a: int, b: int) -> int:
        return a & b

    def outside(self, a: int) -> int:
        return a ^ self.always

    def chance(self, a: int) -> float:
        return a.bit_count() / self.count

    def draw(self, name: str, c: float, d: float) -> Sides:
        raise TypeError("nothing in these cases is left to chance")

    def normalised(self, evidence: Sides) -> Belief:
        raise TypeError("each of these cases has a belief of its own")

    def packed(self, flags: Flags) -> int:
        return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")

    def unpacked(self, sets: Iterable[int]) -> Flags:
        """Return a row of flags for each set."""
        size = self.count // 8 + 1
        data = np.frombuffer(b"".join(each.to_bytes(size, "little") for each in sets), np.uint8)
        return np.unpackbits(data.reshape(-1, size), 1, self.count, "little").view(bool)


class ManyRates:
    """Pools the rates for a goal that they alone decide, from premises that nothing concludes."""

    def __init__(self, reasoner: Reasoner, subject: Constant, goal: Atom, frame: Frame) -> None:
        self._reasoner, self._subject, self._frame = reasoner, subject, frame
        self._head = goal if frame is YES_NO else attribute_node(goal)
        self._rules = reasoner.rulebook.strata.concluding.get(signature(self._head), [])
        self._applying: dict[Way, set[DirectedRule] | None] = {}

    def beliefs(self, columns: Sequence[Stated], count: int) -> ManyBeliefs | None:
        """Return None if the ranking depends on the rules that meet, as a cycle of them does."""
        cases = _Cases(count)
        is_sure = np.ones(count, bool)
        if not (applies := self._where_each_applies(columns, cases, is_sure)):
            return None
        ranking = self._reasoner.precedence.ranking(frozenset(applies))
        if ranking.dropped or ranking.presumed:
            return None
        tick = self._reasoner.tick
        sets = Pooling(Overriding(ranking, cases, applies), self._frame, tick).stages()
        rates = list(sets[0])
        stages = np.array([cases.unpacked(map(each.__getitem__, rates)) for each in sets])
        ends = np.zeros((2, len(self._frame), count))
        ends[1] = 1
        others = np.flatnonzero(~self._weigh_siblings(ranking, rates, stages, ends))
        if len(others):
            firsts, kinds = grouped(
                [np.packbits(stages.reshape(-1, count)[:, others].T, 1)], len(others)
            )
            found = ends[..., others[firsts]]
            for kind, case in enumerate(others[firsts].tolist()):
                tick()
                own = ([*compress(rates, flags)] for flags in stages[..., case].tolist())
                if pooled := pool(ranking, self._frame, *own):
                    found[..., kind] = np.transpose(pooled.ranges)
            ends[..., others] = found[..., kinds]
        ranges = list(map(Range, *ends))
        ranges = ranges[:1] if self._frame is YES_NO else Choice.of(ranges, np).ranges(np)
        lows, highs = np.array(ranges).swapaxes(0, 1)
        return ManyBeliefs(self._frame, lows, (lows + highs) / 2, highs, is_sure)

    def _where_each_applies(
        self, columns: Sequence[Stated], cases: _Cases, is_sure: Flags
    ) -> dict[DirectedRule, int] | None:
        """Return a bit for each rate and case. Cases that leave any in doubt lose `is_sure`."""
        readers: defaultdict[frozenset[str], list[DirectedRule]] = defaultdict(list)
        for rate in self._rules:
            own = rate.compiled
            if not (isinstance(own, PlainRule) and own.is_rate and own.rule):
                return None
            if self._frame is not YES_NO and not rate.values.issubset(self._frame):
                return None
            readers[frozenset(a.predicate for a in atoms_in(own.rule.conditions()))].append(rate)
        read = [[each for each in columns if each.name in names] for names in readers]
        groups = [grouped_by(each, cases.count) for each in read]
        sizes = [len(some) + _OVERHEAD for some in read]
        work = np.dot(sizes, [len(firsts) for firsts, _ in groups])
        if work > max(cases.count, _FEW_KINDS) * (len(columns) + _OVERHEAD):
            return None  # it would be no quicker
        applies = {}
        for rates, some, (firsts, kinds) in zip(readers.values(), read, groups, strict=True):
            found = [self._applying_in(findings_of(some, case)) for case in firsts]
            is_sure &= np.array([each is not None for each in found])[kinds]
            for rate in rates:
                if any(flags := [rate in (each or ()) for each in found]):
                    applies[rate] = cases.packed(np.array(flags)[kinds])
        return applies

    def _applying_in(self, findings: Way) -> set[DirectedRule] | None:
        """Return the rates that apply given these findings, or None if any is in doubt."""
        if findings not in self._applying:
            if len(self._applying) > _MOST_KEPT:
                self._applying.clear()
            self._reasoner.open_case([Subject(self._subject), *findings])
            chainer = self._reasoner.forward()
            node = chainer.find(self._head)
            rules = chainer.evaluator.evaluation(node).active.all_rules if node else []
            live = [simple for ground in rules if (simple := ground.simplified())]
            is_sure = not any(ground.inputs() for ground in live)
            is_sound = is_sure and not errors_among(self._reasoner.problems())
            self._applying[findings] = {ground.directed for ground in live} if is_sound else None
        return self._applying[findings]

    def _weigh_siblings(
        self, ranking: Ranking, rates: list[DirectedRule], stages: Flags, ends: NDArray[np.float64]
    ) -> Flags:
        """Weigh the cases whose classes all lie directly under one reference, and flag them.

        They are too various to pool one by one. Their lows and highs go into `ends`.
        """
        applies, _, left = stages
        members: defaultdict[DirectedRule, list[int]] = defaultdict(list)
        for place, rate in enumerate(rates):
            members[ranking.rates[rate]].append(place)
        present, count = ranking.nesting.set_of(members), applies.shape[1]
        above = {key: ranking.superclasses.get(key, 0) & present for key in members}
        tops = [key for key in members if not above[key]]
        if len(tops) != 1 or len(members) < 3:
            return np.zeros(count, bool)
        top, general = tops[0], members.pop(tops[0])
        reference = [rates[place] for place in general]
        is_flat: Flags = applies[general].all(axis=0) & ~left[general].any(axis=0)
        start = Hierarchy(ranking, self._frame, reference, []).built(top)
        terms, counts_in = [], []
        for key, places in members.items():
            is_left = left[places].any(axis=0)
            # A class has the same figures wherever all its rates apply and are left.
            is_usual = left[places].all(axis=0) & (above[key] == ranking.nesting.bit[top])
            is_flat &= is_usual | ~is_left
            if is_usual.any():
                own = [rates[place] for place in places]
                classes = Hierarchy(ranking, self._frame, [*reference, *own], own)
                if term := classes.built(key).against(start):
                    terms.append(np.minimum(term.summands[0], _ENDLESS))
                    counts_in.append(is_usual)
        is_flat &= np.sum(counts_in, axis=0) > 1
        if is_flat.any():
            counted = np.array(counts_in)[:, is_flat]
            totals = np.transpose(terms) @ counted
            sums = as_sums(counted.sum(axis=0), totals, [start.distribution], np)
            apart, together = (
                weigh(start.distribution, sums, overlaps, np).result.ranges
                for overlaps in (False, ranking.may_overlap)
            )
            ends[..., is_flat] = np.array(spanned(apart, together, np)).swapaxes(0, 1)
        return is_flat
