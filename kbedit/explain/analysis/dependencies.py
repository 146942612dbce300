"""The sources that lie beneath a conclusion."""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count

from kbedit.explain.analysis.instances import unmet_exceptions
from kbedit.language.syntax.model_statements import Observation
from kbedit.language.syntax.statements import Fact, Rule
from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.program.implicit_rules import written_lines
from kbedit.reasoning.reasoner import Reasoner

_MOST_ATOMS = 300  # walked beneath the conclusion
_COSTS = {
    "independent": 1,
    "shared": 3,
    "loop": 5,
    "group": 5,
    "network": 5,
    "sampled": 20,
}  # roughly


class Dependencies:
    """What lies beneath an atom, strongest path first, as far as a bounded walk gets."""

    def __init__(self, reasoner: Reasoner, goal: Atom) -> None:
        self.sources: dict[Fact | Rule | Observation, None] = {}
        self.size, self.difficulty = 0, 1
        self._reasoner = reasoner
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

    def _visit(self, atom: Atom) -> Iterator[tuple[Atom, float]]:
        trace = self._reasoner.trace(atom)
        for criterion in trace.score.criteria if trace.score else ():
            yield from ((other, 1.0) for other in criterion.atoms_read())
        for sign in trace.network.signs if trace.network else ():
            if sign.moves:
                yield from ((other, 1.0) for other, _ in sign.findings)
        self.size += len(trace.supports)
        self.difficulty = max(self.difficulty, _COSTS[trace.method])
        for support in trace.supports:
            if support.rival and support.pooled:
                continue  # its class is there already, by its rate for this value
            if isinstance(support.statement, Rule):
                self.sources |= dict.fromkeys(written_lines(support.statement))
            elif support.statement is not None:
                self.sources[support.statement] = None
            else:
                stated = self._reasoner.other_statements()
                self.sources |= {s: None for s in stated if isinstance(s, Observation)}
            share = max(support.strength.evidence)
            yield from ((other, share) for other in support.atoms_read())
            yield from ((e.atom, share) for e in unmet_exceptions(support) if not e.variables())
