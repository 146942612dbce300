"""Tells how the contributions to an atom combine into its belief."""

from collections.abc import Iterator
from itertools import combinations

from kbedit.belief.ranges import cover
from kbedit.explain.text.dempster_sums import Masses, adds_up_to, dempster_lines
from kbedit.explain.text.groups import group_lines
from kbedit.explain.text.joint_rule import joint_rule
from kbedit.explain.text.loops import loop_lines
from kbedit.explain.text.pools import pool_lines
from kbedit.explain.text.values import value_lines
from kbedit.explain.wording import Line, figure, listed, short_name
from kbedit.language.syntax.terms import Form
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import Scenario, Trace

_WIDE_COVER = 0.15
_MOST_PAIRED = 3  # counted rules; of more, only the cover of them all is given
_VALUES = {Form.TRUE: "true", Form.FALSE: "false", Form.UNKNOWN: "unknown"}


def combination_lines(reasoner: Reasoner, trace: Trace) -> Iterator[Line]:
    if trace.belief.status == "contradiction" and not trace.group:
        yield from _contradiction(trace)
        return
    methods = {pool.method for pool in trace.pools}
    has_reference = "cover" not in methods and any(pool.reference for pool in trace.pools)
    is_covered = not (trace.values or has_reference or methods & {"weights", "reference"})
    yield from _cover(trace) if is_covered else pool_lines(reasoner, trace)
    sources = _sources(trace)
    is_only_source = len(sources) == 1 and adds_up_to(sources, trace.belief)
    if trace.group:
        yield from group_lines(trace, trace.group)
    elif trace.values:
        yield from value_lines(trace)
    elif trace.loop:
        yield from loop_lines(reasoner, trace)
    elif trace.method != "independent" and not is_only_source:
        yield from _by_scenarios(trace)
    elif len(trace.supports) > 1:
        yield from (Line(0, text) for text in dempster_lines(sources))
    if trace.belief.status == "estimate":
        yield Line(
            0,
            "Too much evidence is shared to work this out exactly. It is estimated from samples,"
            f" with a standard error of {trace.belief.error:.2g}.",
            "warning",
        )


def _contradiction(trace: Trace) -> Iterator[Line]:
    for side, masses in (
        ("For", [support.c for support in trace.supports]),
        ("Against", [support.d for support in trace.supports]),
    ):
        firing = [(m, s.statement) for m, s in zip(masses, trace.supports, strict=True) if m]
        sure = [statement for mass, statement in firing if mass >= 1]
        names = dict.fromkeys(map(short_name, sure or [statement for _, statement in firing]))
        if names:
            yield Line(0, f"{side} it: {listed(list(names))}.", "warning")
    yield Line(0, "The conflict is total, so whatever depends on it takes it as unknown.")


def _cover(trace: Trace) -> Iterator[Line]:
    covered = [s for s in trace.supports if s.pooled and s.fires > 0 and not s.cut]
    if not covered:
        return
    reason = "Rates in overlapping classes are not independent witnesses"
    if trace.pooled is None:
        yield Line(0, f"{reason}: those that count give one range, their cover.")
        sizes = range(2, len(covered) + 1) if len(covered) <= _MOST_PAIRED else [len(covered)]
        for group in (each for size in sizes for each in combinations(covered, size)):
            names = listed(list(dict.fromkeys(short_name(s.statement) for s in group)))
            together = cover([s.strength for s in group])
            yield Line(1, f"Together, {names} would give {together}.")
    else:
        low, high = trace.pooled
        yield Line(0, f"{reason}, so these {len(covered):,} count as one.")
        gives = f"{figure(low)} for and 1 − {figure(high)} = {figure(1 - high)} against"
        yield Line(0, f"The range that covers them is {trace.pooled}, which gives {gives}.")
    lowest = min(covered, key=lambda support: support.strength.low)
    highest = max(covered, key=lambda support: support.strength.high)
    width = highest.strength.high - lowest.strength.low
    is_wide = width >= _WIDE_COVER and width > max(s.strength.width for s in covered) + 1e-9
    if is_wide and (rule := joint_rule(trace.atom, lowest, highest)):
        yield Line(0, "That cover is wide. A rule for both conditions would be more specific:")
        yield Line(1, f"Add {rule}", "offer", rule)


def _sources(trace: Trace) -> list[Masses]:
    alone = [(s.c, s.d) for s in trace.supports if not (s.pooled and trace.pooled)]
    as_one = [trace.pooled.evidence] if trace.pooled else []
    return [(c, d) for c, d in as_one + alone if c or d]


def _by_scenarios(trace: Trace) -> Iterator[Line]:
    scenarios = [scenario for scenario in trace.scenarios if scenario.chance > 0]
    by_cases = any(scenario.given for scenario in scenarios)
    if trace.shared:
        text = f"The evidence on {listed(trace.shared)} is shared, and must count only once."
        yield Line(0, text + " Case by case:" * by_cases)
    elif trace.method == "shared":
        yield Line(0, "These are not independent, so they are weighed together.")
    if not scenarios:
        return
    for scenario in scenarios:
        given = " and ".join(f"{each.atom} is {_VALUES[each.form]}" for each in scenario.given)
        when = f"If {given} (chance {figure(scenario.chance)})" if given else "Over all the cases"
        yield Line(1, f"{when}: {_evidence(scenario)}.")
    low, low_text = _weighted([(scenario.chance, scenario.only_for) for scenario in scenarios])
    against, against_text = _weighted(
        [(scenario.chance, scenario.only_against) for scenario in scenarios]
    )
    conflict, conflict_text = _weighted(
        [(scenario.chance, scenario.conflict) for scenario in scenarios]
    )
    if by_cases:
        totals = [f"for {low_text}", f"against {against_text}"]
        totals += [f"conflict {conflict_text}"] * (conflict > 0)
        yield Line(0, f"In all: {'; '.join(totals)}.")
    kept = 1 - conflict
    if kept > 0 and trace.belief.status != "estimate":
        rest = f" / {figure(kept)}" if conflict else ""
        low_text = f"{figure(low)}{rest} = {figure(low / kept)}" if conflict else figure(low)
        high_text = f"1 − {figure(against)}{rest} = {figure(1 - against / kept)}" if against else 1
        so = f"Setting the conflict aside leaves {figure(kept)}, so" if conflict else "So"
        yield Line(0, f"{so} low is {low_text} and high is {high_text}.")


def _evidence(scenario: Scenario) -> str:
    sides = {
        "for": scenario.only_for,
        "against": scenario.only_against,
        "conflict": scenario.conflict,
    }
    return ", ".join(f"{side} {figure(p)}" for side, p in sides.items() if p > 0) or "no evidence"


def _weighted(pairs: list[tuple[float, float]]) -> tuple[float, str]:
    total = sum(chance * fires for chance, fires in pairs)
    terms = [f"{figure(chance)} × {figure(fires)}" for chance, fires in pairs if fires > 0]
    return total, f"{' + '.join(terms)} = {figure(total)}" if terms else "0"
