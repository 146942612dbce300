"""Dempster's rule over the values of an attribute, in time linear in their number.

Every list here has one entry for each value.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from math import exp, expm1, fsum, inf, log, prod
from operator import add, mul
from typing import Any, NamedTuple

from kbedit.belief.dempster import ALMOST_CERTAIN, log_chances
from kbedit.belief.ranges import CONTRADICTION, ROUNDING_SLACK, UNKNOWN, Belief, Range
from kbedit.belief.rates import FLOATS


class JointBelief(Belief):
    """The beliefs in all the values of one individual's attribute.

    Taken as a plain belief it is merely uncertain, and equals no other.
    """

    values: dict[object, Belief]
    unmentioned: Belief  # in any other value
    # Whether, where no value is true, each is false independently. The ranges then say it all.
    factorises: bool

    @classmethod
    def of(
        cls, values: dict[object, Belief], unmentioned: Belief, factorises: bool
    ) -> "JointBelief":
        worst = max(values.values(), key=lambda belief: belief.error, default=UNKNOWN)
        joint = cls(0.5, 0.0, worst.conflict, worst.status, worst.error)
        joint.values, joint.unmentioned, joint.factorises = values, unmentioned, factorises
        return joint

    def __eq__(self, other: object) -> bool:
        return self is other

    def __ne__(self, other: object) -> bool:
        return self is not other

    def __hash__(self) -> int:
        return id(self)

    def mapped(self, change: Callable[[Belief], Belief]) -> "JointBelief":
        values = {value: change(belief) for value, belief in self.values.items()}
        return JointBelief.of(values, change(self.unmentioned), self.factorises)

    def cut_off(self) -> "JointBelief":
        return self.mapped(Belief.cut_off)


def value_of(joint: Belief, value: object) -> Belief:
    return joint.values.get(value, joint.unmentioned) if isinstance(joint, JointBelief) else UNKNOWN


def is_sure(belief: Belief) -> bool:
    """Say whether it is certain either way or a contradiction, in each value of an attribute."""
    values = belief.values.values() if isinstance(belief, JointBelief) else [belief]
    return all(1 in (each.c, each.d) or each.status == "contradiction" for each in values)


class Choice(NamedTuple):
    """Ranges as one source. It names a value with the chance of its low, or leaves some open."""

    lows: list[float]
    unnamed: float
    open: list[float]  # where it names none, the chance that it does not rule each value out

    @classmethod
    def of(cls, ranges: Sequence[Range], maths: Any = FLOATS) -> "Choice":
        """With numpy for `maths`, each end of a range may be an array of many cases."""
        left = 1 - maths.add.reduce([each.low for each in ranges])
        has_room = left >= ROUNDING_SLACK
        # Lows that sum past 1 must not make the worlds that have them count for more.
        lows = [each.low / maths.maximum(1 - left, 1) for each in ranges]
        shares = (has_room * each.width / maths.maximum(left, ROUNDING_SLACK) for each in ranges)
        kept = [maths.where(share > 1 - ROUNDING_SLACK, 1.0, share) for share in shares]
        return cls(lows, maths.where(has_room, left, 0.0), kept)

    def ranges(self, maths: Any = FLOATS) -> list[Range]:
        """What it gives by itself. No high is more than the other values' lows leave."""
        pairs = zip(self.lows, self.open, strict=True)
        return [Range(low, maths.minimum(low + self.unnamed * kept, 1.0)) for low, kept in pairs]


class Masses(NamedTuple):
    """The chances of each outcome with no conflict, divided by e^scale so that none underflows."""

    scale: float
    true: list[float]
    false: list[float]
    open: list[float]
    factorises: bool

    @property
    def total(self) -> float:
        return self.true[0] + self.false[0] + self.open[0]


def _of_the_others(
    numbers: list[float], join: Callable[[float, float], float], start: float
) -> list[float]:
    """For each, the sum or product of the rest. No subtraction is used, so a 0 stays exact."""
    before = accumulate(numbers[:-1], join, initial=start)
    after = reversed([*accumulate(reversed(numbers[1:]), join, initial=start)])
    return list(map(join, before, after))


def masses(
    reasons: Sequence[Sequence[tuple[float, float]]], choices: Sequence[Choice], is_closed: bool
) -> Masses | None:
    """From each value's independent (c, d), and sources for them all. None for a contradiction."""
    logs = list(map(log_chances, reasons))
    no_for = [each[0] for each in logs]
    # Everything is divided by the chance that no value but the best supported has evidence for it.
    best = no_for.index(min(no_for))
    divisor = fsum(no_for[:best] + no_for[best + 1 :])
    if divisor == -inf:
        return None
    offsets = [0.0 if n == best else no_for[best] - own for n, own in enumerate(no_for)]
    shift = max(no_for[best], *(offset + own[1] for offset, own in zip(offsets, logs, strict=True)))
    if shift == -inf:
        return None
    no_choice = prod(choice.unnamed for choice in choices)
    unnamed = exp(no_for[best] - shift) * no_choice

    true, free, kept = [], [], []  # where none is named: no reason is against it; nor any choice
    for n, (offset, (none_for, none_against, nothing)) in enumerate(
        zip(offsets, logs, strict=True)
    ):
        allowed = left_open = 1.0
        for choice in choices:
            left_open *= choice.open[n]
            allowed *= choice.lows[n] + choice.unnamed * choice.open[n]
        argued = -expm1(nothing - none_against) if none_against > nothing else 0.0
        chosen = max(allowed - no_choice * left_open, 0.0)
        true.append(exp(offset + none_against - shift) * (argued * allowed + (1 - argued) * chosen))
        free.append(min(exp(nothing - none_for), 1.0) if none_for > -inf else 0.0)
        kept.append(left_open)

    several, alone = 1.0, [0.0] * len(free)
    if is_closed:
        # Reasons against all the others make a value true, and against every value are conflict.
        alone = _of_the_others([1 - each for each in free], mul, 1.0)
        none, one, several = 1.0, 0.0, 0.0
        for p in free:
            none, one, several = none * (1 - p), one * (1 - p) + none * p, several + one * p
        true = [t + unnamed * p * q * k for t, p, q, k in zip(true, free, alone, kept, strict=True)]
    opens = [p * (1 - q) * k for p, q, k in zip(free, alone, kept, strict=True)]
    false = [
        others + (0.0 if p == k == 1 else unnamed * max(several - own, 0.0))
        for others, own, p, k in zip(_of_the_others(true, add, 0.0), opens, free, kept, strict=True)
    ]
    factorises = not unnamed or not any(alone)
    found = Masses(divisor + shift, true, false, [unnamed * each for each in opens], factorises)
    return found if found.total else None


def mixture(parts: Iterable[tuple[float, Masses | None]]) -> Masses | None:
    """Of cases that exclude each other, each with its chance."""
    scaled = [(log(chance) + each.scale, each) for chance, each in parts if each and chance]
    if not scaled:
        return None
    top = max(scale for scale, _ in scaled)
    weights = [exp(scale - top) for scale, _ in scaled]
    true, false, unknown = (
        [sum(map(mul, weights, column)) for column in zip(*rows, strict=True)]
        for rows in zip(*((each.true, each.false, each.open) for _, each in scaled), strict=True)
    )
    return Masses(top, true, false, unknown, len(scaled) == 1 and scaled[0][1].factorises)


def beliefs(found: Masses | None, size: int) -> list[Belief]:
    if found is None:
        return [CONTRADICTION] * size
    conflict = 1 - exp(found.scale) * found.total
    conflict = min(conflict, ALMOST_CERTAIN) if conflict > ROUNDING_SLACK else 0.0
    return [
        Belief(_share(true, false + unknown), _share(false, true + unknown), conflict)
        for true, false, unknown in zip(found.true, found.false, found.open, strict=True)
    ]


def _share(part: float, rest: float) -> float:
    return min(part / (part + rest), ALMOST_CERTAIN) if rest else 1.0
