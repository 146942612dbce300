"""The records of pooling, for one value of a conclusion."""

from collections.abc import Iterator
from math import exp

from kbedit.belief import rates
from kbedit.language.syntax.statements import Rule
from kbedit.reasoning.defeat import classes
from kbedit.reasoning.defeat.by_world import Pooling
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.trace.records import Dropped, Pool, TotalWeight, WeighedClass
from kbedit.reasoning.worlds.sets import Worlds

_MOST_POOLS = 16  # the likeliest sets of rates that may apply


def pools_of(pooling: Pooling, worlds: Worlds, index: int, prior_trials: float) -> tuple[Pool, ...]:
    """`index` is the value's place in the frame."""
    chances: dict[Pool, float] = {}
    for where, found in pooling.pools(worlds.always, _MOST_POOLS):
        if found:
            record = _record(found, index, prior_trials)
            chances[record] = chances.get(record, 0.0) + worlds.chance(where)
    records = (record._replace(chance=chance) for record, chance in chances.items())
    return tuple(sorted(records, key=lambda record: -record.chance))


def _rule(directed: DirectedRule) -> Rule:
    rule = directed.members[0].compiled.rule
    assert rule is not None
    return rule


def _record(found: classes.Pooled, index: int, prior_trials: float) -> Pool:
    reference, weighing = found.reference, found.weighing

    def record(own: classes.RateClass) -> WeighedClass:
        centres, ranges = own.distribution
        errors = rates.reference_errors if own is reference else rates.errors
        down, up = errors(own.distribution)
        return WeighedClass(
            _rule((own.studies[index] or own.rules)[0]),
            tuple(map(_rule, own.studies[index])),
            ranges[index],
            own.parent.distribution.centres[index] if own.parent else 1 / len(centres),
            centres[index],
            rates.weights(own.distribution, (reference or own).distribution)[index],
            (down[index], up[index]),
        )

    return Pool(
        0.0,
        found.method,
        found.ranges[index],
        record(reference) if reference else None,
        tuple(map(record, found.classes)),
        tuple(Dropped(_rule(rate), _rule(rival)) for rate, rival in found.dropped.items()),
        prior_trials,
        tuple(_totals(reference.distribution, weighing, index)) if reference and weighing else (),
        (weighing.down[index], weighing.up[index]) if weighing else (0.0, 0.0),
    )


def _totals(
    reference: rates.Distribution, weighing: rates.Weighing, index: int
) -> Iterator[TotalWeight]:
    for weights, chances, scale, ranges in weighing.independent, weighing.overlapping:
        scores = [c * exp(min(w, 700)) for c, w in zip(reference.centres, weights, strict=True)]
        others = sum(scores[:index] + scores[index + 1 :])
        yield TotalWeight(
            weights[index],
            scores[index],
            others,
            chances[index],
            scale,
            ranges[index],
            tuple(scores),
        )
