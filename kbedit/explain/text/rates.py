"""The rates in the opening of Why: where a belief starts, and how each sign moves it."""

from collections.abc import Iterator, Sequence
from math import log

from kbedit.explain.analysis.instances import defeaters_of
from kbedit.explain.text.signs import Signs
from kbedit.explain.wording import DISPUTED, Pull, Pulls, capital, listed, per_cent_range
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import Condition
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import Pool, Support, Trace, WeighedClass, Weighing

NAMED = 3  # things in one list
_NO_RULE = "where no rule applies"
_SLIGHTEST = 0.05  # a weight of evidence that is not worth a word


def is_rate(support: Support) -> bool:
    rule = support.statement
    return isinstance(rule, Rule) and len(rule.conclusions) == 1 and rule.strength.is_rate


def premises_of(support: Support) -> tuple[Condition, ...]:
    return support.statement.premises if isinstance(support.statement, Rule) else ()


def instance_of(trace: Trace, rule: Rule) -> Support | None:
    """A class's rates for an attribute are one support, under any one of its rules."""
    applying = [s for s in trace.supports if s.applies and isinstance(s.statement, Rule)]
    own = (s for s in applying if s.statement == rule)
    alike = (s for s in applying if premises_of(s) == rule.premises)
    return next(own, None) or next(alike, None)


def _leads(pool: Pool) -> bool:
    """Tell whether facts and reasons give this value its range, and the rates at most move it."""
    return bool(pool.start and pool.start.belief and not pool.start.is_outdone)


def rates_told(trace: Trace) -> list[Pool]:
    """Return what the rates give by themselves, wherever that decides the belief."""
    return [
        rates._replace(chance=pool.chance)
        for pool in trace.pools
        if not _leads(pool) and (rates := pool.start.rates if pool.start else pool)
    ]


def _pulls_from_support(trace: Trace, signs: Signs, pool: Pool) -> Pulls | None:
    if not (pool.weighing and pool.reference and pool.start and pool.start.belief):
        return None
    starts = [each for each in trace.supports if each.is_start and each.fires]
    where = listed(list(dict.fromkeys(map(signs.source, starts))), NAMED)
    found = [
        Pull(signs.source(support), weight, each.range, support.fires, each.rule)
        for each, weight in _weights(pool.weighing)
        if (support := instance_of(trace, each.rule))
    ]
    ranked = tuple(sorted(found, key=lambda pull: (-abs(pull.weight) * pull.chance, pull.sign)))
    start = pool.start.belief.range
    return Pulls(f"from {where} alone", start.middle, pool.reference.rule, ranked, start)


def _weights(weighing: Weighing) -> Iterator[tuple[WeighedClass, float]]:
    """Yield each class with its weight against the reference of the row that it is part of."""
    for row in weighing.rows:
        own = row.figures[0]
        if isinstance(row.own, WeighedClass):
            yield row.own, own.weight
        else:
            for each, _ in _weights(row.own):
                yield each, own.weight + log(each.centre / own.centre)


def pulls_of(trace: Trace, signs: Signs) -> Pulls | None:
    """Return how far each sign that may count moves the belief, strongest first."""
    if trace.pools and _leads(trace.pools[0]):
        return _pulls_from_support(trace, signs, trace.pools[0])
    pools = [pool for pool in rates_told(trace) if pool.reference and pool.classes]
    if not pools or not (reference := pools[0].reference):
        return None if trace.values or wants_base_rate(trace) else _pull_of_lone_rate(trace, signs)
    general = instance_of(trace, reference.rule)
    found: dict[Rule, Pull] = {}
    for pool in pools:
        for each in pool.classes if pool.reference == reference else ():
            if each.rule not in found and (support := instance_of(trace, each.rule)):
                sign = signs.source(support, general.premises if general else ())
                found[each.rule] = Pull(sign, each.weight, each.range, support.fires, each.rule)
    ranked = sorted(found.values(), key=lambda pull: (-abs(pull.weight) * pull.chance, pull.sign))
    where = _NO_RULE if reference.rule.is_otherwise else _reference_class(signs, general)
    return Pulls(where, reference.centre, reference.rule, tuple(ranked))


def _pull_of_lone_rate(trace: Trace, signs: Signs) -> Pulls | None:
    """A lone rate needs no pool, but it still moves the belief from the rate that it overrides."""
    rates = [s for s in trace.supports if is_rate(s) and s.applies and not s.cut]
    beaten = [s for s in rates if any(d.cause == "specific" for d in defeaters_of(s))]
    winners = {s.statement: s for s in rates if s.fires and s not in beaten}
    if len(winners) != 1 or not beaten:
        return None
    ((rule, own),) = winners.items()
    general = min(beaten, key=lambda s: (len(s.defeaters), -len(premises_of(s))))
    if not (isinstance(rule, Rule) and isinstance(general.statement, Rule)):
        return None
    start, centre = general.strength.middle, own.strength.middle
    sign = signs.source(own, general.premises)
    pull = Pull(sign, log(centre / start), own.strength, own.fires, rule)
    return Pulls(_reference_class(signs, general), start, general.statement, (pull,))


def _reference_class(signs: Signs, general: Support | None) -> str:
    given = signs.premises(general) if general else ""
    return f"given {given} alone" if given else "in general"


def pull_sentence(pulls: Pulls) -> str:
    return f"It is {pulls.figure} {pulls.where}; {moves(pulls.signs)}."


def moves(pulls: Sequence[Pull]) -> str:
    """Return a clause such as: “fever” raises it most, then “cough”, while “wheeze” lowers it."""
    telling = [pull for pull in pulls if abs(pull.weight) >= _SLIGHTEST]
    if not telling:
        return f"it is much the same with {listed([pull.sign for pull in pulls], NAMED)}"
    sides = {
        raises: [pull.sign for pull in telling if (pull.weight > 0) == raises]
        for raises in (pull.weight > 0 for pull in telling)
    }
    clauses = []
    for raises, (first, *rest) in sides.items():
        most = f" most, then {listed(rest, NAMED - 1)}" if rest else ""
        clauses.append(f"{first} {'raises' if raises else 'lowers'} it{most}")
    return ", while ".join(clauses)


def rate_sentences(trace: Trace, signs: Signs, is_alone: bool) -> Iterator[str]:
    """Tell of rates that have no reference class. `is_alone` says that nothing else counts."""
    pool = max(rates_told(trace), key=lambda each: len(each.classes), default=None)
    if pool is None:
        return
    if wants_base_rate(trace):
        rates = [f"{per_cent_range(c.range)} {_given(trace, signs, c)}" for c in pool.classes]
        yield f"The rate is {listed(rates, NAMED)}."
        yield "With no base rate to tell which way each points, the answer only covers them."
        return
    own = pool.classes[0] if pool.classes else pool.reference
    if own is None:
        return
    counts = [each.strength.counts for each in own.studies]
    rate = "the base rate" if own.rule.is_base_rate else f"the rate {_given(trace, signs, own)}"
    if not own.studies:
        rate = f"its share of what the other values leave {_given(trace, signs, own)}"
    elif len(counts) > 1:
        rate += f", over {len(counts)} studies"
    if is_alone and pool.chance >= 1:
        yield f"That is {rate}" + _nothing_else(trace, pool) + "."
    else:
        yield f"{capital(rate)} is {per_cent_range(own.range)}."


def wants_base_rate(trace: Trace) -> bool:
    return any(pool.method == "cover" and len(pool.classes) > 1 for pool in trace.pools)


def rate_lacking_a_base(reasoner: Reasoner, trace: Trace) -> Rule | None:
    """Return a rate that is only covered, or clashes with a reason, for want of a base rate."""
    for pool in trace.pools:
        if pool.method == "cover" and len(pool.classes) > 1:
            return pool.classes[0].rule
    rules = [
        (s, s.statement) for s in trace.supports if s.applies and isinstance(s.statement, Rule)
    ]
    if trace.belief.conflict < DISPUTED or reasoner.settings.combine != "classes":
        return None
    if any(rule.is_base_rate and support.strength != (0, 1) for support, rule in rules):
        return None
    rates = [rule for support, rule in rules if support.fires and is_rate(support)]
    has_reason = any(
        support.fires
        and len(rule.conclusions) == 1
        and not (rule.strength.is_certain or is_rate(support) or support.is_start)
        for support, rule in rules
    )
    return rates[0] if rates and has_reason else None


def _nothing_else(trace: Trace, pool: Pool) -> str:
    is_base = any(each.rule.is_base_rate for each in pool.classes)
    others = [s for s in trace.supports if s.applies and premises_of(s)]
    return ": nothing that is known moves it" * (is_base and not others)


def _given(trace: Trace, signs: Signs, own: WeighedClass) -> str:
    support = instance_of(trace, own.rule)
    if own.rule.is_otherwise:
        return _NO_RULE
    return f"given {signs.source(support)}" if support and own.rule.premises else "in general"
