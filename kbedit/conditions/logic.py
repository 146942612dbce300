"""The questions that can be asked of whole premises, given a base's declarations and scores.

No rule plays a part. An answer of True or False is proved, and None means undecided.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from enum import Enum
from fractions import Fraction
from itertools import islice

from kbedit.conditions.alternatives import cases, conjunctions, kept_apart, normal_form
from kbedit.conditions.domains import Domains, is_total
from kbedit.conditions.implication import Consequences
from kbedit.conditions.inequalities import Undecided
from kbedit.conditions.scores import reachable_totals
from kbedit.conditions.situation import Situation
from kbedit.conditions.unification import renaming_apart
from kbedit.language.syntax.conditions import atoms_in, scores_in, variables_in
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.substitution import substitute_all
from kbedit.language.syntax.terms import (
    AtLeast,
    Atom,
    Comparison,
    Conditions,
    Literal,
    Signature,
    Variable,
    any_atom,
    signature,
)

_MOST_WAYS = 512
_MOST_PARTS_WEIGHED = 20
_NEVER = (Comparison("<", 0, 0),)


class Status(Enum):
    MET = "met"
    REFUTED = "refuted"
    OPEN = "open"


class ConditionLogic:
    """In each question, `subjects` are the variables that all sides share, such as a head's.

    Any other variable is its side's own, and means "for some".
    """

    def __init__(self, statements: Iterable[object] = ()) -> None:
        statements = list(statements)
        self.domains = Domains(statements)
        # Two scores of one name are an error, and the first counts.
        scores = sorted((s for s in statements if isinstance(s, Score)), key=str, reverse=True)
        self._scores = {signature(score.head): score for score in scores}
        self._totals: dict[Signature, list[Fraction] | None] = {}
        self._start = Situation(self.domains, self.totals)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, ConditionLogic)
            and self.domains == other.domains
            and self._scores == other._scores
        )

    def can_hold(self, conditions: Conditions) -> bool | None:
        """Tell whether some case meets the conditions."""
        ways = list(islice(conjunctions(kept_apart(conditions)), _MOST_WAYS + 1))
        answer = False if len(ways) <= _MOST_WAYS else None
        for way in ways:
            if (situation := self._start.assuming(*way)) and self._fits_scores(situation):
                if self._is_real(situation):
                    return True
                answer = None
        return answer

    def exclude(
        self, first: Conditions, second: Conditions, subjects: Collection[Variable] = ()
    ) -> bool | None:
        """Tell whether they never hold together."""
        both = self.can_hold((*_apart(first, subjects, 1), *_apart(second, subjects, 2)))
        return None if both is None else not both

    def implies(
        self, given: Conditions, wanted: Conditions, subjects: Collection[Variable] = ()
    ) -> bool:
        """Tell whether the wanted conditions are proved to hold wherever the given ones do."""
        start = {variable: variable for variable in subjects}
        assumed = (Consequences.of(c, self._start) for c in cases(_apart(given, subjects, 1)))
        return all(each.imply(wanted, start) for each in assumed if each)

    def cover(
        self,
        premises: Sequence[Conditions],
        subjects: Collection[Variable] = (),
        given: Conditions = (),
    ) -> bool | None:
        """Tell whether, where `given` holds, some premise does once every question is answered.

        Each attribute of the subjects then has a value, and each atom about them is true or false.
        """
        own = tuple(_apart(each, subjects, number) for number, each in enumerate(premises))
        wanted, start = (AtLeast(1, own or (_NEVER,)),), {each: each for each in subjects}
        questions = {
            atom.with_value("")
            for atom in atoms_in(wanted)
            if self.domains(atom) and set(atom.with_value("").variables()) <= set(subjects)
        }
        answers = (Literal(q.with_value(Variable(str(q)))) for q in sorted(questions, key=str))
        answer: bool | None = True
        try:
            for case in cases((*answers, *_apart(given, subjects, "given"))):
                assumed = Consequences.of(case, self._start)
                for gap in assumed.counterexamples(wanted, start, True) if assumed else ():
                    if self._fits_scores(gap):
                        if not normal_form(case).alternatives and self._escapes(gap, wanted, start):
                            return False
                        answer = None
        except Undecided:
            return None
        return answer

    def status(self, premise: Conditions, facts: Collection[Literal]) -> Status:
        """Tell whether these ground facts meet the premise, leave no way to meet it, or neither."""
        if self.exclude(tuple(facts), premise):
            return Status.REFUTED
        return Status.MET if self.implies(tuple(facts), premise) else Status.OPEN

    def totals(self, score: Atom, facts: Collection[Literal] = ()) -> list[Fraction] | None:
        """Return what a score can come to once every question is answered, in rising order.

        Return None if it is no score, or if its totals are too many to list.
        """
        key = signature(score)
        if key not in self._scores:
            return None
        if facts:
            start = self._start.assuming(*facts)
            return reachable_totals(self._scores[key], score, start) if start else []
        if key not in self._totals:
            self._totals[key] = None  # in case it rests on itself
            self._totals[key] = reachable_totals(self._scores[key], any_atom(*key), self._start)
        return self._totals[key]

    def _fits_scores(self, situation: Situation) -> bool:
        """Tell whether each score may pass its tests, given the rest of the situation."""
        for atom in dict.fromkeys(test.atom for test in situation.scores):
            if score := self._scores.get(signature(atom)):
                totals, passing = reachable_totals(score, atom, situation), situation.total_of(atom)
                if totals is not None and not any(each in passing for each in totals):
                    return False
        return True

    def _is_real(self, situation: Situation) -> bool:
        """Tell whether some case is known to be like it. Scores and tags are not so checked."""
        has_totals = situation.scores or any(is_total(atom) for atom, _ in situation.literals)
        return not (has_totals or situation.tags) and situation.example() is not None

    def _escapes(self, gap: Situation, wanted: Conditions, start: dict[Variable, Variable]) -> bool:
        """Tell whether a case is found in the gap, and the conditions are seen to fail there."""
        if not self._is_real(gap) or scores_in(wanted):
            return False
        values = gap.example() or {}
        ground = gap.equating(Atom("", tuple(values)), Atom("", tuple(values.values())))
        return ground is not None and any(Consequences(ground).counterexamples(wanted, start, True))


def clashing_parts(parts: Conditions, is_impossible: Callable[[Conditions], bool]) -> Conditions:
    """Return some of these impossible conditions, from which none can be left out."""
    for part in parts if len(parts) <= _MOST_PARTS_WEIGHED else ():
        if is_impossible(fewer := tuple(each for each in parts if each is not part)):
            parts = fewer
    return parts


def _apart(conditions: Conditions, subjects: Collection[Variable], mark: object) -> Conditions:
    conditions = kept_apart(conditions, subjects)
    own = (each for each in variables_in(conditions) if each not in subjects)
    return substitute_all(conditions, renaming_apart(own, mark))
