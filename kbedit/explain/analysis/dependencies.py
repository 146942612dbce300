"""The sources and the open questions that lie beneath a conclusion."""

from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from itertools import count

from kbedit.belief.ranges import UNKNOWN
from kbedit.explain.analysis.instances import unmet_exceptions
from kbedit.explain.analysis.near_misses import near_misses
from kbedit.explain.analysis.open_premises import examples
from kbedit.language.syntax.conditions import comparisons, flattened, literals
from kbedit.language.syntax.model_statements import Observation
from kbedit.language.syntax.statements import Fact, Rule
from kbedit.language.syntax.terms import Atom, Comparison, Literal
from kbedit.reasoning.logic.unification import match
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import Option

_MOST_ATOMS = 300  # walked beneath the conclusion
_ENOUGH_UNKNOWNS = 60  # past these, rules that do not apply are not searched for more
_COSTS = {"independent": 1, "shared": 3, "loop": 5, "group": 5, "sampled": 20}  # roughly


class Dependencies:
    """What lies beneath an atom, strongest path first, as far as a bounded walk gets."""

    def __init__(self, reasoner: Reasoner, goal: Atom) -> None:
        self.sources: dict[Fact | Rule | Observation, None] = {}
        self._unknowns: dict[Atom, bool] = {}  # whether rules speak of it
        self.other_readings: dict[Atom, Atom] = {}  # what to suppose if a reading is not so
        self.size, self.difficulty = 0, 1
        self._reasoner, self._goal = reasoner, goal
        order = count()
        waiting, seen = [(-1.0, next(order), goal)], set[Atom]()
        while waiting and len(seen) < _MOST_ATOMS:
            weight, _, atom = heappop(waiting)
            if atom not in seen:
                seen.add(atom)
                reasoner.progress("Finding what it rests on", len(seen), 0)
                for other, share in self._visit(atom):
                    heappush(waiting, (weight * share, next(order), other))
        self.is_partial = any(atom not in seen for *_, atom in waiting)

    def worth_asking(self) -> list[Atom]:
        """What the rules infer is seldom there to be looked at, so it is only a last resort."""
        direct = [atom for atom, is_inferred in self._unknowns.items() if not is_inferred]
        return direct or list(self._unknowns)

    def _visit(self, atom: Atom) -> Iterator[tuple[Atom, float]]:
        trace = self._reasoner.trace(atom)
        if trace.score:
            yield from self._beneath(trace.score.criteria, 1.0)
            return
        self.size += len(trace.supports)
        self.difficulty = max(self.difficulty, _COSTS[trace.method])
        belief = trace.belief
        is_open = 0 < max(belief.c, belief.d) < 1 or belief == UNKNOWN
        if is_open and atom != self._goal:
            firing = (s.statement for s in trace.supports if s.fires)
            self._unknowns[atom] = any(isinstance(speaker, Rule) for speaker in firing)
        for support in trace.supports:
            if support.statement is not None:
                self.sources[support.statement] = None
            else:
                stated = self._reasoner.rulebook.others
                self.sources |= {s: None for s in stated if isinstance(s, Observation)}
            share = max(support.strength.evidence)
            yield from ((other, share) for other in support.atoms_read())
            for compound in support.compounds:
                yield from self._beneath(compound.options, share)
            yield from ((e.atom, share) for e in unmet_exceptions(support) if not e.variables())
        if max(belief.c, belief.d) < 1 and len(self._unknowns) < _ENOUGH_UNKNOWNS:
            for miss in near_misses(self._reasoner, atom):
                # With two premises lacking, finding out either alone would change nothing.
                lack, *others = miss.lacks()
                if others:
                    continue
                share = max(miss.strength.evidence)
                if isinstance(lack, Literal):
                    yield from self._supplying(lack, miss.tests_on(lack), share)
                for compound in miss.compounds.values():
                    yield from ((other, share) for other in compound.atoms_read())
                    yield from self._beneath(compound.options, share)

    def _beneath(self, options: Iterable[Option], share: float) -> Iterator[tuple[Atom, float]]:
        for option in options:
            yield from ((atom, share) for atom in option.atoms_read())
            parts, read = flattened(option.conditions), option.atoms_read()
            for lack in literals(parts) if max(option.met, option.refuted) < 1 else ():
                if all(match(lack.atom, atom) is None for atom in read):
                    own = set(lack.variables())
                    tests = [t for t in comparisons(parts) if own.intersection(t.variables())]
                    yield from self._supplying(lack, tests, share)

    def _supplying(
        self, lack: Literal, tests: list[Comparison], share: float
    ) -> Iterator[tuple[Atom, float]]:
        if not lack.variables():
            yield lack.atom, share
            return
        for passing, failing in examples(self._reasoner, lack, tests):
            if failing:
                self.other_readings.setdefault(passing, failing)
            yield passing, share
