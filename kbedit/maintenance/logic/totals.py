"""The totals that a score can come to."""

from fractions import Fraction

from kbedit.conditions.alternatives import conjunctions
from kbedit.conditions.arithmetic import exact
from kbedit.conditions.unification import renaming_apart
from kbedit.language.syntax.conditions import atoms_in, variables_in
from kbedit.language.syntax.scores import Criterion, Score
from kbedit.language.syntax.substitution import substitute_all
from kbedit.language.syntax.terms import Atom, Conditions
from kbedit.maintenance.logic.alternatives import kept_apart, refutation
from kbedit.maintenance.logic.inequalities import Undecided
from kbedit.maintenance.logic.situation import Situation
from kbedit.reasoning.pacing import Tick

_MOST_TOTALS = 5_000
_MOST_SITUATIONS = 2_000


def points_of(criterion: Criterion) -> Fraction:
    return Fraction(exact(criterion.points))


def met_and_refuted(
    score: Score, criterion: Criterion, atom: Atom, mark: object
) -> tuple[Conditions, Conditions]:
    """For the individuals of this atom. The criterion's own variables are renamed by the mark."""
    given = score.head.variables()
    met = kept_apart(criterion.conditions, given)
    names = renaming_apart(variables_in(met), mark) | dict(zip(given, atom.args, strict=True))
    return substitute_all(met, names), substitute_all((refutation(met, given),), names)


def reachable_totals(score: Score, start: Situation, tick: Tick) -> list[Fraction] | None:
    """In rising order, once every question is answered. None if they are too many to list."""
    totals = {Fraction(0)}
    for group in _related(score.criteria):
        try:
            own = _totals_of(score, group, start, tick)
        except Undecided:
            return None
        totals = {total + each for total in totals for each in own}
        if len(totals) > _MOST_TOTALS:
            return None
    return sorted(totals)


def _related(criteria: tuple[Criterion, ...]) -> list[list[Criterion]]:
    """Grouped by the predicates that they share, as the bands of one reading do."""
    groups: dict[frozenset[str], list[Criterion]] = {}
    for criterion in criteria:
        names = frozenset(atom.predicate for atom in atoms_in(criterion.conditions))
        joined = [other for other in groups if other & names or other == names]
        members = [each for other in joined for each in groups.pop(other)]
        groups[names.union(*joined)] = [*members, criterion]
    return list(groups.values())


def _totals_of(score: Score, group: list[Criterion], start: Situation, tick: Tick) -> set[Fraction]:
    reached = [(start, Fraction(0))]
    for number, criterion in enumerate(group):
        met, refuted = met_and_refuted(score, criterion, score.head, number)
        earlier, reached, tried = reached, [], 0
        for situation, total in earlier:
            for conditions, points in ((met, points_of(criterion)), (refuted, 0)):
                for way in conjunctions(conditions):
                    tick()
                    if (tried := tried + 1) > _MOST_SITUATIONS:
                        raise Undecided
                    if following := situation.assuming(*way):
                        reached.append((following, total + points))
    return {total for _, total in reached}
