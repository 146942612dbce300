"""Sampled sets of worlds: one bit of a big integer for each world."""

from collections.abc import Collection, Iterable, Sequence
from hashlib import blake2b
from math import log1p, sqrt

import numpy as np
from numpy.typing import NDArray

from kbedit.belief.dempster import ALMOST_CERTAIN, ignorance
from kbedit.belief.ranges import Belief
from kbedit.reasoning.worlds.sets import Sides, Worlds

COUNT = 10_000  # gives a standard error of at most 0.005
PLAIN_ERROR = 0.5 / sqrt(COUNT)
_NO_IDEA = Belief(0.0, 0.0, ALMOST_CERTAIN, "estimate", 0.5)
_LOG_OF_NOTHING = -1e12  # stands for minus infinity, and can be multiplied by 0


def pack(flags: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def unpack(worlds: int) -> NDArray[np.uint8]:
    packed = np.frombuffer(worlds.to_bytes(COUNT // 8, "little"), np.uint8)
    return np.unpackbits(packed, bitorder="little")


def seeded(name: str) -> np.random.Generator:
    """Return the random numbers that belong to a name."""
    seed = blake2b(name.encode(errors="surrogatepass"), digest_size=16).digest()
    return np.random.Generator(np.random.PCG64(int.from_bytes(seed)))


def _uniform(name: str) -> NDArray[np.uint32]:
    raw = seeded(name).bit_generator.random_raw(COUNT // 2)
    return np.asarray(raw, "<u8").view("<u4")


class Samples(Worlds):
    """Each source is seeded by its name, so that no order or history moves an estimate."""

    never, always = 0, (1 << COUNT) - 1

    def both(self, a: int, b: int) -> int:
        return a & b

    def either(self, a: int, b: int) -> int:
        return a | b

    def outside(self, a: int) -> int:
        return a ^ self.always

    def draw(self, name: str, c: float, d: float) -> Sides:
        if c in (0, 1) and d in (0, 1):
            return self.always * int(c), self.always * int(d)
        uniform = _uniform(name)
        low, high = (round(end * 2**32) for end in (c, max(c, 1 - d)))
        return pack(uniform < low), pack(uniform >= high) if d else 0

    def below(self, name: str, points: Collection[float]) -> dict[float, int]:
        uniform = _uniform(name)
        return {point: pack(uniform < round(point * 2**32)) for point in points}

    def below_by_case(
        self, name: str, cases: Sequence[int], points: Sequence[Sequence[float]]
    ) -> list[int]:
        case_of = np.zeros(COUNT, np.intp)  # counted from 1, with 0 for none
        for number, where in enumerate(cases, 1):
            case_of[unpack(where).view(np.bool_)] = number
        uniform = _uniform(name) / 2**32
        return [pack(uniform < np.array([0.0, *point])[case_of]) for point in points]

    def drawn_from(self, name: str, sets: Sequence[int], within: int) -> list[int]:
        if within == self.never:
            return [self.never] * len(sets)
        pool = np.flatnonzero(unpack(within))
        like = pool[_uniform(name) % len(pool)]
        return [pack(unpack(each)[like].view(np.bool_)) for each in sets]

    def chance(self, a: int) -> float:
        return a.bit_count() / COUNT

    def normalised(self, evidence: Sides) -> Belief:
        clash = evidence[0] & evidence[1]
        agreeing = COUNT - clash.bit_count()
        if not agreeing:
            return _NO_IDEA
        c, d = ((side ^ clash).bit_count() / agreeing for side in evidence)
        # Two imagined worlds on each side keep the error honest near 0 and 1.
        smoothed = ((p * agreeing + 2) / (agreeing + 4) for p in (c, d))
        error = max(sqrt(p * (1 - p) / agreeing) for p in smoothed)
        return _estimate(c, d, self.chance(clash), error)

    def weighed(self, arguments: Iterable[tuple[Sides, float, float]]) -> Belief:
        """Like normalised, for independent sources (c, d) that may fire in the given worlds.

        Applying Dempster's rule within each world, rather than drawing what the sources say,
        wastes no world on a conflict among them.
        """
        logs = np.zeros((3, COUNT))
        none_for, none_against, none_at_all = logs
        for (may_favour, may_oppose), c, d in arguments:
            for worlds, rates in (
                (may_favour & may_oppose, (c, d)),
                (self.without(may_favour, may_oppose), (c, 0.0)),
                (self.without(may_oppose, may_favour), (0.0, d)),
            ):
                if worlds and any(rates):
                    chances = (*rates, 1 - ignorance(*rates))
                    terms = [log1p(-p) if p < 1 else _LOG_OF_NOTHING for p in chances]
                    logs += np.outer(terms, unpack(worlds))
        scale = max(none_for.max(), none_against.max())
        if scale <= _LOG_OF_NOTHING:
            return _NO_IDEA
        neither = np.exp(none_at_all - scale)
        only = [np.maximum(np.exp(log - scale) - neither, 0) for log in (none_against, none_for)]
        agreeing = only[0] + only[1] + neither
        total = agreeing.sum()
        shares = [side.sum() / total for side in only]
        spread = max(np.linalg.norm(s - p * agreeing) for s, p in zip(only, shares, strict=True))
        # One world's worth of doubt, for a kind of world too rare to have been drawn.
        unseen = (agreeing**2).sum() / total**2
        error = min(float(np.hypot(spread / total, unseen)), 0.5)
        conflict = max(float(1 - total / COUNT * np.exp(scale)), 0.0)
        opposed = none_for.any() and none_against.any()
        return _estimate(float(shares[0]), float(shares[1]), conflict if opposed else 0.0, error)


def _estimate(c: float, d: float, conflict: float, error: float) -> Belief:
    """Samples never prove certainty."""
    most = 1 - 0.5 / COUNT
    return Belief(min(c, most), min(d, most), min(conflict, ALMOST_CERTAIN), "estimate", error)
