"""Ranges and beliefs that know the chance around which they were drawn.

A posterior's range is lopsided: it may reach 0 for one sign that was never seen, and stretch
towards the prior for overlap. Halfway is a poor guess, so its `middle` is the posterior itself.
"""

from kbedit.belief.ranges import Belief, Range


class PosteriorRange(Range):
    centre: float | None = None

    @classmethod
    def around(cls, centre: float | None, span: Range) -> "PosteriorRange":
        found = cls(*span)
        found.centre = centre
        return found

    @property
    def middle(self) -> float:
        if self.centre is None:
            return super().middle
        return min(max(self.centre, self.low), self.high)

    def negated(self) -> Range:
        return self.around(1 - self.middle, super().negated())


class Posterior(Belief):
    centre: float | None = None

    @classmethod
    def around(cls, centre: float, belief: Belief) -> "Posterior":
        found = cls(*belief)
        found.centre = centre
        return found

    @property
    def range(self) -> Range:
        return PosteriorRange.around(self.centre, super().range)

    def negated(self) -> Belief:
        return self.around(1 - self.range.middle, super().negated())

    def cut_off(self) -> Belief:
        return self.around(self.range.middle, super().cut_off())
