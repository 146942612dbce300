"""How much an answer is expected to tell about one goal: their mutual information, in bits."""

from collections.abc import Sequence
from math import log2

from kbedit.belief.ranges import Belief

# An answer that moves a goal alike whichever way it goes has no mutual information, but is of use.
_WORTH_OF_ANY_MOVE = 0.01
_NO_EFFECT = 1e-9


def distance(one: Belief, other: Belief) -> float:
    """The mean of how far low and high move, unless that may be the noise of an estimate."""
    apart = (abs(one.c - other.c) + abs(one.d - other.d)) / 2
    return apart if apart > max(_NO_EFFECT, 3 * (one.error + other.error)) else 0.0


def best_guess(beliefs: Sequence[Belief], is_closed: bool) -> list[float]:
    """A distribution over rival values, from their middles. Unless closed, "none" comes last."""
    middles = [belief.range.middle for belief in beliefs]
    if not is_closed:
        middles.append(max(1 - sum(middles), 0.0))
    total = sum(middles)
    return [middle / total if total else 1 / len(middles) for middle in middles]


def information(chances: Sequence[float], outcomes: Sequence[Sequence[float]]) -> list[float]:
    """Each value's share of it, from the goal's distribution after each answer."""
    shares = []
    for after in zip(*outcomes, strict=True):
        pairs = [(chance, p) for chance, p in zip(chances, after, strict=True) if chance * p]
        mean = sum(chance * p for chance, p in pairs)
        shares.append(max(sum(chance * p * log2(p / mean) for chance, p in pairs), 0.0))
    return shares


def worth(bits: float, expected_move: float) -> float:
    return bits if bits > _NO_EFFECT else _WORTH_OF_ANY_MOVE * expected_move
