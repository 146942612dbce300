"""The records of pooling, for one value of a conclusion."""

from math import exp

from kbedit.belief import rates
from kbedit.language.syntax.statements import Rule
from kbedit.reasoning.defeat import classes
from kbedit.reasoning.defeat.by_world import Pooling
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.trace.records import (
    Dropped,
    Figures,
    Pool,
    Row,
    Start,
    TotalWeight,
    WeighedClass,
    Weighing,
)
from kbedit.reasoning.worlds.sets import Worlds

_MOST_POOLS = 16  # the likeliest sets of rates that may apply


def pools_of(pooling: Pooling, worlds: Worlds, index: int, prior_trials: float) -> tuple[Pool, ...]:
    """`index` is the value's place in the frame."""
    chances: dict[Pool, float] = {}
    for where, found in pooling.pools(worlds.always, _MOST_POOLS):
        if found:
            record = _Recorder(found, index).pool(prior_trials)
            chances[record] = chances.get(record, 0.0) + worlds.chance(where)
    records = (record._replace(chance=chance) for record, chance in chances.items())
    return tuple(sorted(records, key=lambda record: -record.chance))


def _rule(directed: DirectedRule) -> Rule:
    rule = directed.members[0].compiled.rule
    assert rule is not None
    return rule


class _Recorder:
    def __init__(self, found: classes.Pooled, index: int) -> None:
        self._found, self._index = found, index

    def pool(self, prior_trials: float) -> Pool:
        found = self._found
        return Pool(
            0.0,
            found.method,
            found.ranges[self._index],
            self._class(found.reference) if found.reference else None,
            tuple(map(self._class, found.classes)),
            tuple(Dropped(_rule(rate), _rule(rival)) for rate, rival in found.dropped.items()),
            prior_trials,
            self._weighing(found.group) if found.group else None,
            self._start(found.start, prior_trials) if found.start else None,
        )

    def _start(self, start: classes.Start, prior_trials: float) -> Start:
        return Start(
            start.beliefs.get(self._index),
            tuple(map(tuple, start.reasons)),
            tuple(start.stated or ()),
            tuple(r if n in start.beliefs else None for n, r in enumerate(self._found.ranges)),
            _Recorder(start.rates, self._index).pool(prior_trials) if start.rates else None,
            start.is_outdone,
        )

    def _class(self, own: classes.RateClass) -> WeighedClass:
        index, (centres, ranges) = self._index, own.distribution
        return WeighedClass(
            _rule((own.studies[index] or own.rules)[0]),
            tuple(map(_rule, own.studies[index])),
            ranges[index],
            own.parent.distribution.centres[index] if own.parent else 1 / len(centres),
            centres[index],
            rates.weights(own.distribution, (self._found.reference or own).distribution)[index],
        )

    def _part(self, part: classes.Part) -> WeighedClass | Weighing:
        return self._weighing(part) if isinstance(part, classes.Group) else self._class(part)

    def _weighing(self, group: classes.Group) -> Weighing:
        return Weighing(
            tuple(self._row(reference, None) for reference in group.references),
            tuple(self._row(term.own, term.reference) for term in group.terms),
            tuple(map(self._total, group.start, group.totals)),
            group.ranges[self._index],
        )

    def _row(self, own: classes.Part, reference: classes.Part | None) -> Row:
        index, errors = self._index, rates.errors if reference else rates.reference_errors
        figures = []
        for estimate, usual in zip(own.estimates, (reference or own).estimates, strict=True):
            (down, up), weights = errors(estimate), rates.weights(estimate, usual)
            error = down[index], up[index]
            figures.append(Figures(estimate.centres[index], error, weights[index], weights[-1]))
        return Row(self._part(own), self._part(reference) if reference else None, tuple(figures))

    def _total(self, start: rates.Distribution, total: rates.Total) -> TotalWeight:
        index = self._index
        scores = [c * exp(min(w, 700)) for c, w in zip(start.centres, total.weights, strict=True)]
        return TotalWeight(
            total.weights[index],
            scores[index],
            sum(scores[:index] + scores[index + 1 :]),
            total.result.centres[index],
            total.error_scale,
            total.result.ranges[index],
            tuple(scores),
            start.centres[index],
            (total.down[index], total.up[index]),
        )
