"""Pooling for many cases at once, where each rate surely applies to a case or surely does not.

Such cases differ only as worlds do, so defeat is worked out once, with one bit for each case.
"""

from collections.abc import Iterator, Mapping
from itertools import compress, repeat

from kbedit.belief.ranges import Belief, Range
from kbedit.belief.values import Choice
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import Atom, signature
from kbedit.reasoning.defeat.by_world import Overriding, Pooling
from kbedit.reasoning.defeat.classes import YES_NO, Frame, Pooled
from kbedit.reasoning.defeat.weighing import pool
from kbedit.reasoning.pacing import no_tick
from kbedit.reasoning.program.compiled_rules import DirectedRule, attribute_node
from kbedit.reasoning.program.kinds import PlainRule
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.worlds.sets import Sides, Worlds

_DIGITS = bytes.maketrans(b"01", b"\0\1")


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

    def transposed(self, sets: Mapping[DirectedRule, int]) -> Iterator[list[DirectedRule]]:
        """For each case, the rules whose sets it is in."""
        flags = (f"{s:0{self.count}b}".encode().translate(_DIGITS)[::-1] for s in sets.values())
        rows = zip(*flags, strict=True) if sets else repeat((), self.count)
        return (list(compress(sets, row)) for row in rows)


class ManyCases:
    """Pools the rates for one atom, or for all the values of an attribute, in many cases at once.

    `rates` is empty unless rates alone decide it, and decide among the same values in every case.
    """

    def __init__(self, reasoner: Reasoner, atom: Atom) -> None:
        self._reasoner, rulebook = reasoner, reasoner.rulebook
        domain = rulebook.attributes.domains.get(signature(atom))
        self._head = attribute_node(atom) if domain else atom
        self.frame: Frame = tuple(dict.fromkeys(domain.values)) if domain else YES_NO
        rules = rulebook.strata.concluding.get(signature(self._head), [])
        are_rates = all(isinstance(r.compiled, PlainRule) and r.compiled.is_rate for r in rules)
        is_fixed = domain is None or (
            not domain.is_open
            and len(self.frame) > 1
            and all(rule.values.issubset(self.frame) for rule in rules)
        )
        is_plain = are_rates and is_fixed and not reasoner.settings.c1
        self._directed = {r.compiled.rule: r for r in rules if r.compiled.rule and is_plain}
        self.rates = list(self._directed)

    def applying(self) -> list[Rule] | None:
        """Return the rates that apply in the open case, or None if any is in doubt."""
        chainer = self._reasoner.forward()
        node = chainer.find(self._head)
        rules = chainer.evaluator.evaluation(node).active.all_rules if node else []
        live = [simple for ground in rules if (simple := ground.simplified())]
        if any(ground.inputs() for ground in live):
            return None
        return [rule for ground in live if (rule := ground.directed.compiled.rule)]

    def ranges(self, applies: Mapping[Rule, int], count: int) -> Iterator[list[Range]] | None:
        """Return each case's range for each value. Bit n says whether a rate applies to case n.

        The result is None if the ranking depends on the rules that meet, as it does where
        priorities form a cycle, or where one class only usually lies within another.
        """
        directed = {self._directed[rate]: cases for rate, cases in applies.items()}
        ranking = self._reasoner.precedence.ranking(frozenset(directed))
        if ranking.dropped or ranking.presumed:
            return None
        cases = _Cases(count)
        stages = Pooling(Overriding(ranking, cases, directed), self.frame, no_tick).stages()
        rates = zip(*map(cases.transposed, stages), strict=True)
        return (self._ranges(pool(ranking, self.frame, *each)) for each in rates)

    def _ranges(self, pooled: Pooled | None) -> list[Range]:
        ranges = pooled.ranges if pooled else []
        return ranges if self.frame is YES_NO else Choice.of(ranges).ranges()
