"""What the answers to one question would tell about the goals, in bits and in words."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from math import log2
from typing import NamedTuple

from kbedit.belief.ranges import UNKNOWN, Belief
from kbedit.explain.questions.chances import Answer
from kbedit.explain.questions.questionnaire import VALUE, Questionnaire, has_value
from kbedit.explain.wording import listed
from kbedit.language.syntax.terms import Atom, Constant, sorted_atoms

_GOALS_NAMED = 2
# The weight of a goal that nothing points to yet. Its middle is a half only for want of evidence,
# and an interview should follow its leads first.
_UNSUSPECTED = 0.25
# An answer that moves a goal alike whichever way it goes has no mutual information, but is of use.
_WORTH_OF_ANY_MOVE = 0.01
_NO_EFFECT = 1e-9


class AnswerEffect(NamedTuple):
    value: Answer
    chance: float
    beliefs: Mapping[Atom, Belief]  # of the goals that it moves


class Judge:
    def __init__(
        self, questionnaire: Questionnaire, now: dict[Atom, Belief], about: Constant | None
    ) -> None:
        self._questionnaire, self._now, self._about = questionnaire, now, about
        self._rivals: defaultdict[Atom, dict[Atom, None]] = defaultdict(dict)
        self._groups: dict[Atom, Atom] = {}
        for atom in now:
            self._group(atom)

    def of(self, topic: Atom, outcomes: Sequence[AnswerEffect]) -> tuple[float, str]:
        """Return the question's worth and what it tells, or nothing if it moves no other goal."""
        new = {atom for each in outcomes for atom in each.beliefs if atom not in self._now}
        for atom in sorted_atoms(new):
            self._group(atom)  # in a fixed order, which settles ties between rivals
        moves: defaultdict[Atom, float] = defaultdict(float)
        for _, chance, beliefs in outcomes:
            for group, move in self._moves(beliefs):
                if group != topic:
                    moves[group] += chance * move
        told = sorted(
            ((*self._told(group, outcomes, move), group) for group, move in moves.items()),
            key=lambda each: (-round(each[0], 9), str(each[2])),
        )
        if not told:
            return 0.0, ""
        return sum(each[0] for each in told), self._words(topic, told, outcomes)

    def moves_another(self, topics: Container[Atom], beliefs: Mapping[Atom, Belief]) -> bool:
        """Whether these beliefs move any goal but the very topics that were answered."""
        return any(group not in topics for group, _ in self._moves(beliefs))

    def _moves(self, beliefs: Mapping[Atom, Belief]) -> Iterator[tuple[Atom, float]]:
        for atom, belief in beliefs.items():
            was = self._now.get(atom, UNKNOWN)
            clash = (belief.status == "contradiction") != (was.status == "contradiction")
            if move := distance(belief, was) or clash:
                yield self._group(atom), move

    def _group(self, atom: Atom) -> Atom:
        if atom not in self._groups:
            is_attribute = self._questionnaire.vocabulary.is_attribute(atom)
            self._groups[atom] = atom.with_value(VALUE) if is_attribute else atom
            self._rivals[self._groups[atom]][atom] = None
        return self._groups[atom]

    def _told(
        self, group: Atom, outcomes: Sequence[AnswerEffect], move: float
    ) -> tuple[float, tuple[Atom, ...]]:
        """Return the worth for one goal, and the two rivals that it best tells apart."""
        atoms, predicate = list(self._rivals[group]), self._questionnaire.vocabulary.of(group)
        is_closed = bool(has_value(group) and predicate and predicate.is_closed)
        is_closed &= bool(predicate and len(atoms) == len(predicate.values))
        guesses = [
            _best_guess([o.beliefs.get(a) or self._now.get(a, UNKNOWN) for a in atoms], is_closed)
            for o in outcomes
        ]
        shares = _information([each.chance for each in outcomes], guesses)
        bits = _worth(sum(shares), move)
        if all(self._now.get(atom, UNKNOWN) == UNKNOWN for atom in atoms):
            bits *= _UNSUSPECTED
        # A computed number comes from an answer that was only tried, so it is not worth naming.
        is_figure = bool(predicate and predicate.kind in ("number", "date"))
        if len(atoms) < 2 or len(guesses) < 2 or is_figure:
            return bits, ()
        first = max(range(len(atoms)), key=shares.__getitem__)
        best, worst = (pick(guesses, key=lambda guess: guess[first]) for pick in (max, min))
        second = max(range(len(atoms)), key=lambda place: worst[place] - best[place])
        return bits, (atoms[first], atoms[second]) * (second != first)

    def _words(
        self,
        topic: Atom,
        told: list[tuple[float, tuple[Atom, ...], Atom]],
        outcomes: Sequence[AnswerEffect],
    ) -> str:
        _, pair, group = told[0]
        if pair:
            return f"would tell {pair[0].args[-1]} from {pair[1].args[-1]}"
        settled = [
            {self._group(atom) for atom, b in each.beliefs.items() if max(b.c, b.d) >= 1} - {topic}
            for each in outcomes
        ]
        if all(settled) and not all(group in each for each in settled):
            told = [each for each in told if any(each[2] in groups for groups in settled)]
            either = (self._questionnaire.wording(each[2], self._about) for each in told)
            return f"would settle {' or '.join(list(either)[:_GOALS_NAMED])}"
        settling = [group in each for each in settled]
        names = [self._questionnaire.wording(each[2], self._about) for each in told]
        if any(settling):
            return f"{'would' if all(settling) else 'could'} settle {names[0]}"
        more = [f"{len(names) - _GOALS_NAMED} more"] * (len(names) > _GOALS_NAMED)
        return f"would bear on {listed(names[:_GOALS_NAMED] + more)}"


def distance(one: Belief, other: Belief) -> float:
    """Return the mean of how far low and high move, unless that may be the noise of an estimate."""
    apart = (abs(one.c - other.c) + abs(one.d - other.d)) / 2
    return apart if apart > max(_NO_EFFECT, 3 * (one.error + other.error)) else 0.0


def _best_guess(beliefs: Sequence[Belief], is_closed: bool) -> list[float]:
    """Return the chances of rival values, from their middles. Unless closed, "none" comes last."""
    middles = [belief.range.middle for belief in beliefs]
    if not is_closed:
        middles.append(max(1 - sum(middles), 0.0))
    total = sum(middles)
    return [middle / total if total else 1 / len(middles) for middle in middles]


def _information(chances: Sequence[float], outcomes: Sequence[Sequence[float]]) -> list[float]:
    """Return each value's share of the mutual information between the answer and the goal."""
    shares = []
    for after in zip(*outcomes, strict=True):
        pairs = [(chance, p) for chance, p in zip(chances, after, strict=True) if chance * p]
        mean = sum(chance * p for chance, p in pairs)
        shares.append(max(sum(chance * p * log2(p / mean) for chance, p in pairs), 0.0))
    return shares


def _worth(bits: float, expected_move: float) -> float:
    return bits if bits > _NO_EFFECT else _WORTH_OF_ANY_MOVE * expected_move
