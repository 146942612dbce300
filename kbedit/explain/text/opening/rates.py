"""Which way each sign pulls a belief from its base rate."""

from collections.abc import Iterator, Sequence
from math import log

from kbedit.explain.analysis.instances import defeaters_of
from kbedit.explain.text.opening.phrases import Phrases
from kbedit.explain.wording import Pull, Pulls, capital, listed, per_cent, per_cent_range
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import Condition
from kbedit.reasoning.trace.records import Pool, Support, Trace, WeighedClass

_SLIGHTEST = 0.05  # a weight of evidence that is not worth a word
_SIGNS_NAMED = 3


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


def pulls_of(trace: Trace, phrases: Phrases) -> Pulls | None:
    """Strongest first. Where premises are uncertain, each class that may be weighed is there."""
    pools = [pool for pool in trace.pools if pool.reference and pool.classes]
    if not pools or not (reference := pools[0].reference):
        return None if trace.values or wants_base_rate(trace) else _narrowing(trace, phrases)
    general = instance_of(trace, reference.rule)
    found: dict[Rule, Pull] = {}
    for pool in pools:
        for each in pool.classes if pool.reference == reference else ():
            if each.rule not in found and (support := instance_of(trace, each.rule)):
                sign = phrases.source(support, general.premises if general else ())
                found[each.rule] = Pull(sign, each.weight, each.range, support.fires, each.rule)
    ranked = sorted(found.values(), key=lambda pull: (-abs(pull.weight) * pull.chance, pull.sign))
    return Pulls(_where(phrases, general), reference.centre, reference.rule, tuple(ranked))


def _narrowing(trace: Trace, phrases: Phrases) -> Pulls | None:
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
    sign = phrases.source(own, general.premises)
    pull = Pull(sign, log(centre / start), own.strength, own.fires, rule)
    return Pulls(_where(phrases, general), start, general.statement, (pull,))


def _where(phrases: Phrases, general: Support | None) -> str:
    given = phrases.signs(general) if general else ""
    return f"given {given} alone" if given else "in general"


def pull_sentence(pulls: Pulls) -> str:
    return f"It is {per_cent(pulls.start)} {pulls.where}; {moves(pulls.signs)}."


def moves(pulls: Sequence[Pull]) -> str:
    """Such as "fever raises it most, then crackles; wheeze lowers it"."""
    telling = [pull for pull in pulls if abs(pull.weight) >= _SLIGHTEST]
    if not telling:
        return f"it is much the same with {listed([pull.sign for pull in pulls], _SIGNS_NAMED)}"
    sides = {
        raises: [pull.sign for pull in telling if (pull.weight > 0) == raises]
        for raises in (pull.weight > 0 for pull in telling)
    }
    # "Crackles" may be a plural or not, and the passive suits both.
    is_passive = any(_needs_passive(signs[0]) for signs in sides.values())
    clauses = []
    for raises, (first, *rest) in sides.items():
        most = " most" * bool(rest)
        then = f", then {listed(rest, _SIGNS_NAMED - 1)}" if rest else ""
        if is_passive:
            clauses.append(f"{'raised' if raises else 'lowered'}{most} by {first}{then}")
        else:
            clauses.append(f"{first} {'raises' if raises else 'lowers'} it{most}{then}")
    return "it is " + ", and ".join(clauses) if is_passive else ", while ".join(clauses)


def _needs_passive(sign: str) -> bool:
    return sign.split(" (")[0].endswith("s") or sign.startswith("not ") or " with " in sign


def rate_sentences(trace: Trace, phrases: Phrases, is_alone: bool) -> Iterator[str]:
    """For rates that are not weighed against a reference. `is_alone` if they are all there is."""
    pool = max(trace.pools, key=lambda each: len(each.classes))
    if wants_base_rate(trace):
        rates = [f"{per_cent_range(c.range)} {_given(trace, phrases, c)}" for c in pool.classes]
        yield f"The rate is {listed(rates, _SIGNS_NAMED)}."
        yield "With no base rate to tell which way each points, the answer only covers them."
        return
    own = pool.classes[0] if pool.classes else pool.reference
    if own is None:
        return
    counts = [each.strength.counts for each in own.studies]
    rate = "the base rate" if own.rule.is_base_rate else f"the rate {_given(trace, phrases, own)}"
    if not own.studies:
        rate = f"its share of what the other values leave {_given(trace, phrases, own)}"
    elif len(counts) > 1:
        rate += f", over {len(counts)} studies"
    if is_alone and pool.chance >= 1:
        yield f"That is {rate}" + _nothing_else(trace, pool) + "."
    else:
        yield f"{capital(rate)} is {per_cent_range(own.range)}."


def wants_base_rate(trace: Trace) -> bool:
    return any(pool.method == "cover" and len(pool.classes) > 1 for pool in trace.pools)


def _nothing_else(trace: Trace, pool: Pool) -> str:
    is_base = any(each.rule.is_base_rate for each in pool.classes)
    others = [s for s in trace.supports if s.applies and premises_of(s)]
    return ": nothing that is known moves it" * (is_base and not others)


def _given(trace: Trace, phrases: Phrases, own: WeighedClass) -> str:
    support = instance_of(trace, own.rule)
    return f"given {phrases.source(support)}" if support and own.rule.premises else "in general"
